# SPDX-License-Identifier: BSD-2-Clause
# Line coverage of libhspv/ by the unit tests.

find_program(GCOVR gcovr REQUIRED)

add_test(NAME assurance/coverage
	COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/measure.sh ${CMAKE_CURRENT_BINARY_DIR}/tree ${GCOVR}
		${BEARSSL_SOURCE_DIR})
set_tests_properties(assurance/coverage PROPERTIES LABELS assurance TIMEOUT 900)
