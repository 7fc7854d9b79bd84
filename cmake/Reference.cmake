# SPDX-License-Identifier: BSD-2-Clause
# The target "reference": Doxygen's pages for the public headers, in BUILD/reference.

find_program(HSPV_DOXYGEN doxygen)
if(HSPV_DOXYGEN)
	configure_file(cmake/Doxyfile.in Doxyfile @ONLY)
	add_custom_target(reference
		COMMAND ${CMAKE_COMMAND} -E rm -rf reference
		COMMAND ${HSPV_DOXYGEN} Doxyfile
		COMMENT "Writing ${PROJECT_BINARY_DIR}/reference/index.html"
		VERBATIM)
elseif(HSPV_LINT)
	message(FATAL_ERROR "The linters need Doxygen.")
endif()
