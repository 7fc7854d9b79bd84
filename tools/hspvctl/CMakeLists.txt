# SPDX-License-Identifier: BSD-2-Clause
# hspvctl runs on the board, so it is built with the firmware's toolchain and kept beside it.

execute_process(COMMAND ${CROSS_COMPILE}gcc -E -include sys/mman.h -x c /dev/null
	RESULT_VARIABLE no_libc OUTPUT_QUIET ERROR_QUIET)
if(no_libc)
	message(STATUS "No hspvctl: ${CROSS_COMPILE}gcc has no C library for Linux")
	return()
endif()

set(program ${PROJECT_BINARY_DIR}/firmware/hspvctl)
add_custom_command(OUTPUT ${program}
	COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/firmware
	COMMAND ${CROSS_COMPILE}gcc ${HSPV_WARNINGS} -O2 -static -s
		-I${PROJECT_SOURCE_DIR}/include -o ${program} main.c page.c
	DEPENDS main.c page.c page.h ${PROJECT_SOURCE_DIR}/include/hspv/control.h
	WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
	VERBATIM)
add_custom_target(hspvctl ALL DEPENDS ${program})
install(PROGRAMS ${program} DESTINATION ${CMAKE_INSTALL_DATADIR}/hspv)
