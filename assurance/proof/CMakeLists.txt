# SPDX-License-Identifier: BSD-2-Clause
# The decoder, the walker and the PLIC filter have no undefined behaviour, by Frama-C's Eva.

add_test(NAME assurance/proof COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prove.sh
	WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(assurance/proof PROPERTIES LABELS assurance TIMEOUT 600)
