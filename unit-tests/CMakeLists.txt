# SPDX-License-Identifier: BSD-2-Clause
# Host tests. Each DIR/test_NAME.c is one program, linked with support/ and a sanitized libhspv.

find_package(Threads REQUIRED)

set(HSPV_TEST_FLAGS -fsanitize=address,undefined -fno-sanitize-recover=all -O1 -g
		CACHE STRING "Compile and link options of the unit tests")

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(hspv-tested STATIC ${HSPV_SOURCES} ${support})
target_include_directories(hspv-tested PUBLIC
	${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/libhspv ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(hspv-tested PUBLIC
	_GNU_SOURCE HSPV_DTC="${DTC}" HSPV_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(hspv-tested PUBLIC ${HSPV_TEST_FLAGS})
target_link_options(hspv-tested PUBLIC ${HSPV_TEST_FLAGS})
target_link_libraries(hspv-tested PUBLIC Libfdt::fdt ${CMOCKA_LIBRARY} Threads::Threads)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
if(NOT BEARSSL_SOURCE_DIR)
	list(FILTER tests EXCLUDE REGEX ^signatures/)
endif()
foreach(source IN LISTS tests)
	string(REGEX REPLACE "(.*)/test_(.*)\\.c" "unit-\\1-\\2" name ${source})
	add_executable(${name} ${source})
	target_link_libraries(${name} PRIVATE hspv-tested)
	add_test(NAME ${name} COMMAND ${name})
	set_tests_properties(${name} PROPERTIES
		LABELS unit TIMEOUT 300 FAIL_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
endforeach()
