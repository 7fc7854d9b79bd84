# SPDX-License-Identifier: BSD-2-Clause
# hspvctl runs on the board, so it is built with the firmware's toolchain and kept beside it.

execute_process(COMMAND ${CROSS_COMPILE}gcc -E -include sys/mman.h -x c /dev/null
	RESULT_VARIABLE no_libc OUTPUT_QUIET ERROR_QUIET)
if(no_libc)
	message(STATUS "No hspvctl: ${CROSS_COMPILE}gcc has no C library for Linux")
	return()
endif()

set(program ${PROJECT_BINARY_DIR}/firmware/hspvctl)
set(library ${PROJECT_SOURCE_DIR}/libhspv)
set(sources main.c image.c inspect.c log.c page.c ../hspv/form.c
	${library}/features/images/fit.c ${library}/base/sha256.c)
file(GLOB headers CONFIGURE_DEPENDS *.h ../hspv/form.h
	${library}/features/images/*.h ${library}/base/*.h ${PROJECT_SOURCE_DIR}/include/hspv/*.h)
# The firmware's libfdt. The host's portable libfdt_env.h fits it to a C library.
set(fdt ${OPENSBI_SOURCE_DIR}/lib/utils/libfdt)
set(fdt_sources ${fdt}/fdt.c ${fdt}/fdt_ro.c ${fdt}/fdt_check.c)
set(fdt_object ${CMAKE_CURRENT_BINARY_DIR}/libfdt.o)
set(flags -O2 -ffunction-sections -isystem ${fdt} -include ${Libfdt_INCLUDE_DIR}/libfdt_env.h)
add_custom_command(OUTPUT ${program}
	COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/firmware
	COMMAND ${CROSS_COMPILE}gcc ${flags} -r -o ${fdt_object} ${fdt_sources}
	COMMAND ${CROSS_COMPILE}gcc ${HSPV_WARNINGS} ${flags} -static -s -Wl,--gc-sections
		-I${PROJECT_SOURCE_DIR}/include -I${library} -o ${program} ${sources} ${fdt_object}
	DEPENDS ${sources} ${headers} ${fdt_sources}
	BYPRODUCTS ${fdt_object}
	WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
	VERBATIM)
add_custom_target(hspvctl ALL DEPENDS ${program})
install(PROGRAMS ${program} DESTINATION ${CMAKE_INSTALL_DATADIR}/hspv)
