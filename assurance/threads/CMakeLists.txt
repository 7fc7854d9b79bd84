# SPDX-License-Identifier: BSD-2-Clause
# Concurrent harts under ThreadSanitizer. Only the library is instrumented, so that nothing in the
# fakes orders two harts by accident.

add_library(hspv-threaded OBJECT ${HSPV_SOURCES})
target_include_directories(hspv-threaded PRIVATE
	${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/libhspv)
target_compile_options(hspv-threaded PRIVATE -fsanitize=thread -O1 -g)
target_link_libraries(hspv-threaded PRIVATE Libfdt::fdt)

add_executable(assurance-threads harts.c scheduler.c test_threads.c)
target_link_libraries(assurance-threads PRIVATE hspv-threaded hspv-support)
target_link_options(assurance-threads PRIVATE -fsanitize=thread)
foreach(operation 8_load 32_load 64_load 8_store 32_store 64_store
		32_exchange 32_fetch_add 32_fetch_sub 32_fetch_or)
	target_link_options(assurance-threads PRIVATE -Wl,--wrap=__tsan_atomic${operation})
endforeach()

add_test(NAME assurance/threads COMMAND assurance-threads)
set_tests_properties(assurance/threads PROPERTIES
	LABELS assurance TIMEOUT 300 ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)
