# SPDX-License-Identifier: BSD-2-Clause
# Concurrent harts under ThreadSanitizer. Only the library is instrumented, so that nothing in the
# fakes orders two harts by accident.
#
# A scheduler runs five harts through a sample of repeatable interleavings, with a model of OpenSBI
# and the glue. The tests cover the interrupt controllers, channels, console, fences and life cycle.

add_library(hspv-threaded OBJECT ${HSPV_SOURCES})
target_include_directories(hspv-threaded PRIVATE
	${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/libhspv)
# ThreadSanitizer ignores fences, and GCC warns of that. They order only atomics and a guest's RAM.
target_compile_options(hspv-threaded PRIVATE -fsanitize=thread -O1 -g
	$<$<C_COMPILER_ID:GNU>:-Wno-tsan>)
target_link_libraries(hspv-threaded PRIVATE Libfdt::fdt)

foreach(name threads channels)
	add_executable(assurance-${name} aia.c harts.c scheduler.c test_${name}.c)
	target_link_libraries(assurance-${name} PRIVATE hspv-threaded hspv-support)
	target_link_options(assurance-${name} PRIVATE -fsanitize=thread)
	foreach(operation 8_load 32_load 64_load 8_store 32_store 64_store
			32_exchange 32_fetch_add 32_fetch_sub 32_fetch_or 32_fetch_and)
		target_link_options(assurance-${name} PRIVATE -Wl,--wrap=__tsan_atomic${operation})
	endforeach()
	add_test(NAME assurance/${name} COMMAND assurance-${name})
	set_tests_properties(assurance/${name} PROPERTIES
		LABELS assurance TIMEOUT 300 ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)
endforeach()
