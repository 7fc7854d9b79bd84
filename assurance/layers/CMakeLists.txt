# SPDX-License-Identifier: BSD-2-Clause
# The library's structure: its includes by rules.py, and its symbols by linking parts of it alone.

add_test(NAME assurance/layers COMMAND ${HSPV_PYTHON} -B -m layers.rules ${PROJECT_SOURCE_DIR}
	WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/..)
add_test(NAME assurance/layers-samples COMMAND ${HSPV_PYTHON} -B -m layers.samples
	WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/..)
set_tests_properties(assurance/layers assurance/layers-samples PROPERTIES
	LABELS assurance TIMEOUT 60)

# Links the library's sources whose paths in libhspv/ match KEEP and not DROP, with the further
# arguments. Nothing is optimised or collected away, so every reference must be satisfied.
function(hspv_link_part name keep drop)
	file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/libhspv
		${PROJECT_SOURCE_DIR}/libhspv/*.c)
	list(FILTER sources INCLUDE REGEX ${keep})
	list(FILTER sources EXCLUDE REGEX ${drop})
	set(fdt_include $<TARGET_PROPERTY:Libfdt::fdt,INTERFACE_INCLUDE_DIRECTORIES>)
	add_test(NAME assurance/layers-link-${name}
		COMMAND ${CMAKE_C_COMPILER} -std=c11 -O0 -I. -I../include -I${fdt_include} ${sources}
			${ARGN} $<TARGET_FILE:Libfdt::fdt> -o ${CMAKE_CURRENT_BINARY_DIR}/${name}
		WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/libhspv)
	set_tests_properties(assurance/layers-link-${name} PROPERTIES
		LABELS assurance TIMEOUT 300 FIXTURES_SETUP layers-${name})
endfunction()

# Neither the core nor the planner names the other, a driver or a feature.
set(alone -shared -fPIC -Wl,--no-undefined)
hspv_link_part(core "^(base|model|core)/" "^$" ${alone})
hspv_link_part(planner "^(base|model|planner)/" "^$" ${alone})

# The SoCs' tables go with the planner: they are its input, and name drivers' planning halves.
set(support ${HSPV_SUPPORT_SOURCES})
list(FILTER support INCLUDE REGEX "/(machine|fake_plic|fake_uart)\\.c$")
hspv_link_part(run-time "." "^(planner|soc)/|/plan[^/]*$"
	-I../unit-tests ${CMAKE_CURRENT_SOURCE_DIR}/run_time.c ${support} ${CMOCKA_LIBRARY})
add_test(NAME assurance/layers-run-time COMMAND ${CMAKE_CURRENT_BINARY_DIR}/run-time)
set_tests_properties(assurance/layers-run-time PROPERTIES
	LABELS assurance TIMEOUT 60 FIXTURES_REQUIRED layers-run-time)
