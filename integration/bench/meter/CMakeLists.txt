# SPDX-License-Identifier: BSD-2-Clause

add_library(meter MODULE plugin.c)
set_target_properties(meter PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
