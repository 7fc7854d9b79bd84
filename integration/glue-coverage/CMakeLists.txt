# SPDX-License-Identifier: BSD-2-Clause

add_library(glue-coverage MODULE plugin.c)
set_target_properties(glue-coverage PROPERTIES
	PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
