# SPDX-License-Identifier: BSD-2-Clause
# Adds each test suite whose dependencies are there.

# Adds DIRECTORY if every variable named after it is set.
function(hspv_add_suite suite directory)
	foreach(variable IN LISTS ARGN)
		if(NOT ${variable})
			list(APPEND missing ${variable})
		endif()
	endforeach()
	list(JOIN missing ", " missing)

	if(NOT missing)
		add_subdirectory(${directory})
	elseif(suite IN_LIST HSPV_REQUIRE_TESTS)
		message(FATAL_ERROR "The ${suite} tests need ${missing}.")
	else()
		message(STATUS "No ${suite} tests: they need ${missing}")
	endif()
endfunction()

find_library(CMOCKA_LIBRARY cmocka)
find_program(DTC dtc)
hspv_add_suite(unit unit-tests CMOCKA_LIBRARY DTC)

# The distribution's Python comes first: its pytest package serves no other.
find_program(HSPV_PYTHON python3 HINTS /usr/bin)
find_program(QEMU qemu-system-riscv64)
find_program(CPIO cpio)
execute_process(COMMAND ${HSPV_PYTHON} -c "import pexpect, pytest; print(1)"
	OUTPUT_VARIABLE PYTEST_AND_PEXPECT ERROR_QUIET)
hspv_add_suite(integration integration
	OPENSBI_SOURCE_DIR BEARSSL_SOURCE_DIR HSPV_DEBIAN_DIR QEMU DTC CPIO PYTEST_AND_PEXPECT)

if(assurance IN_LIST HSPV_REQUIRE_TESTS)
	add_subdirectory(assurance)
endif()

if(HSPV_LINT)
	include(Lint)
endif()
