# SPDX-License-Identifier: BSD-2-Clause

add_subdirectory(guests)

add_subdirectory(linux)

add_subdirectory(bench/cache)
add_subdirectory(bench/meter)
add_subdirectory(glue-coverage)
add_subdirectory(power)
add_subdirectory(saboteur)

# What the size of firmware-small is compared with: the same objects, linked without libhspv.
set(kit ${firmware-small_PLATFORM_DIR}/library-mode)
add_custom_target(stock-small ALL
	COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/stock-small
	COMMAND sed "/--wrap\\|hspv/d" ${kit}/link.flags > stock-small.flags
	COMMAND ${CROSS_COMPILE}gcc ${kit}/fw_dynamic.o -L${kit} -T ${kit}/fw_dynamic.elf.ld
		-Wl,-u,generic_fw_platform_init,--defsym=fw_platform_init=generic_fw_platform_init
		@stock-small.flags -o ${PROJECT_BINARY_DIR}/stock-small/fw_dynamic.elf
	VERBATIM)
add_dependencies(stock-small firmware-small)

set(environment
	HSPV_BUILD_DIR=${PROJECT_BINARY_DIR}
	HSPV_DEBIAN_DIR=${HSPV_DEBIAN_DIR}
	HSPV_BACKPORT_DIR=${HSPV_BACKPORT_DIR}
	HSPV_OPENSBI_DIR=${OPENSBI_SOURCE_DIR}
	HSPV_OPENSBI_1_6_DIR=${HSPV_OPENSBI_1_6_DIR}
	HSPV_RENODE_DIR=${HSPV_RENODE_DIR}
	CROSS_COMPILE=${CROSS_COMPILE})

file(GLOB test_files CONFIGURE_DEPENDS test_*.py)
if(NOT HSPV_RENODE_DIR)
	message(STATUS "No tests on Renode: they need HSPV_RENODE_DIR")
	list(FILTER test_files EXCLUDE REGEX "/test_renode\\.py$")
endif()
foreach(file IN LISTS test_files)
	cmake_path(GET file STEM name)
	string(REGEX REPLACE "^test_" "integration/" name ${name})
	add_test(NAME ${name}
		COMMAND ${HSPV_PYTHON} -B -m pytest -p no:cacheprovider ${file}
		WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
	# A test that did not run has shown nothing.
	set_tests_properties(${name} PROPERTIES
		LABELS integration
		ENVIRONMENT "${environment}"
		FAIL_REGULAR_EXPRESSION "[0-9]+ (skipped|xfailed)"
		TIMEOUT 900)
endforeach()
# The longest start first, so that no core idles at the end.
set_tests_properties(integration/unleashed integration/linux integration/packaging
	integration/random_guest integration/linux_network PROPERTIES COST 200)

# The tests that reach most of the glue mark what they run, for integration/glue_coverage to read.
set(marking console nmi pager sbi_gate trap_entry link restart
	machine_mode guest_harts guest_hart_calls aia_power_on
	fast_paths_counters fast_paths_fences fast_paths_registers)
list(TRANSFORM marking PREPEND integration/)
add_test(NAME integration/glue_marks COMMAND ${HSPV_PYTHON} -B -m harness.coverage
	WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(integration/glue_marks PROPERTIES LABELS integration FIXTURES_SETUP no-marks)
set_tests_properties(${marking} PROPERTIES FIXTURES_REQUIRED no-marks FIXTURES_SETUP marks)
set_tests_properties(integration/glue_coverage PROPERTIES FIXTURES_REQUIRED marks)
set_tests_properties(integration/glue_marks ${marking} integration/glue_coverage PROPERTIES
	ENVIRONMENT "${environment};HSPV_COVERAGE=${CMAKE_CURRENT_BINARY_DIR}/glue-marks")

# What the demo boots, without the stock firmware that only tests use.
add_custom_target(demo-images)
add_dependencies(demo-images hspv-tool firmware guests initramfs)
