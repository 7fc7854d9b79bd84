# SPDX-License-Identifier: BSD-2-Clause
# The self-test's probe runs on the board. It is kept beside the firmware, where the tool looks.

file(GLOB sources CONFIGURE_DEPENDS *.c *.S)
list(APPEND sources ${PROJECT_SOURCE_DIR}/libhspv/base/text.c)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h
	${PROJECT_SOURCE_DIR}/include/hspv/*.h ${PROJECT_SOURCE_DIR}/libhspv/*.h)
set(elf ${CMAKE_CURRENT_BINARY_DIR}/selftest.elf)
set(image ${PROJECT_BINARY_DIR}/firmware/selftest.bin)

add_custom_command(OUTPUT ${image} ${elf}
	COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/firmware
	COMMAND ${CROSS_COMPILE}gcc ${HSPV_WARNINGS} -std=gnu11 -Os -g
		-march=rv64imac_zicsr_zifencei -mabi=lp64 -mcmodel=medany -mno-relax -mstrict-align
		-ffreestanding -fpie -fno-stack-protector -fno-asynchronous-unwind-tables
		-ffunction-sections -nostdlib
		-Wl,-pie,--no-dynamic-linker,--build-id=none,--gc-sections,-z,noexecstack
		-I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/libhspv
		-T probe.ld ${sources} -o ${elf}
	COMMAND ${CROSS_COMPILE}objcopy -O binary -j .text ${elf} ${image}
	DEPENDS ${sources} ${headers} probe.ld
	WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
	COMMENT "Building the self-test's probe"
	VERBATIM)
add_custom_target(hspv-selftest DEPENDS ${image})
add_dependencies(${firmware} hspv-selftest)
install(FILES ${image} DESTINATION ${CMAKE_INSTALL_DATADIR}/hspv)
