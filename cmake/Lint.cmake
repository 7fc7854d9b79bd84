# SPDX-License-Identifier: BSD-2-Clause
# One CTest test per linter. lint.sh finds the files when the test runs.

function(hspv_add_linter name)
	add_test(NAME lint/${name}
		COMMAND ${PROJECT_SOURCE_DIR}/cmake/lint.sh ${name} ${ARGN}
		WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
	set_tests_properties(lint/${name} PROPERTIES LABELS lint)
endfunction()

hspv_add_linter(clang-format)
hspv_add_linter(shellcheck)
hspv_add_linter(flake8)
hspv_add_linter(doxygen ${HSPV_DOXYGEN} ${PROJECT_BINARY_DIR}/Doxyfile)
hspv_add_linter(mypy ${PROJECT_BINARY_DIR}/mypy-cache)
hspv_add_linter(tidy-host ${PROJECT_BINARY_DIR})
hspv_add_linter(tidy-guests $<TARGET_FILE:hspv-tool> ${PROJECT_BINARY_DIR})
hspv_add_linter(tidy-glue ${OPENSBI_SOURCE_DIR} ${firmware_PLATFORM_DIR})
