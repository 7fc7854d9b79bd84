# SPDX-License-Identifier: BSD-2-Clause
# Removes each isolation guard in turn, and shows that a test fails.

set(remove_guards ${HSPV_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/remove_guards.py
	--bearssl ${BEARSSL_SOURCE_DIR})

add_test(NAME assurance/guards COMMAND ${remove_guards} --cc ${CMAKE_C_COMPILER} --dtc ${DTC})
set_tests_properties(assurance/guards PROPERTIES LABELS assurance TIMEOUT 900)

# Each of these needs a firmware build and QEMU, so they are no part of the suite.
if(OPENSBI_SOURCE_DIR AND HSPV_DEBIAN_DIR)
	add_custom_target(firmware-guards
		COMMAND ${remove_guards} --firmware ${OPENSBI_SOURCE_DIR} ${HSPV_DEBIAN_DIR}
		USES_TERMINAL VERBATIM)
endif()
