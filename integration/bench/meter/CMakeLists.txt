# SPDX-License-Identifier: BSD-2-Clause

add_library(meter MODULE plugin.c)
add_library(share MODULE share.c)
set_target_properties(meter share PROPERTIES PREFIX ""
	LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
