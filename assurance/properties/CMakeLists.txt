# SPDX-License-Identifier: BSD-2-Clause
# Some unit tests again, at their full size, and so optimised and without sanitizers.

set(tests ${PROJECT_SOURCE_DIR}/unit-tests)
add_library(hspv-support STATIC ${HSPV_SUPPORT_SOURCES})
target_include_directories(hspv-support PUBLIC ${PROJECT_SOURCE_DIR}/libhspv ${tests})
target_compile_definitions(hspv-support PUBLIC
	_GNU_SOURCE HSPV_DTC="${DTC}" HSPV_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(hspv-support PUBLIC hspv ${CMOCKA_LIBRARY})

function(hspv_add_full_test name file setting)
	hspv_find_source(source unit-tests ${file})
	add_executable(assurance-${name} ${source})
	target_link_libraries(assurance-${name} PRIVATE hspv-support)
	add_test(NAME assurance/properties-${name} COMMAND assurance-${name})
	set_tests_properties(assurance/properties-${name} PROPERTIES
		LABELS assurance TIMEOUT 600 ENVIRONMENT ${setting})
endfunction()

hspv_add_full_test(plans test_random.c HSPV_RANDOM_CASES=100000)
hspv_add_full_test(plic test_plic_model.c HSPV_EVERY_OFFSET=1)
hspv_add_full_test(sealed test_round_trip.c HSPV_RANDOM_CASES=10000)
