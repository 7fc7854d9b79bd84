# SPDX-License-Identifier: BSD-2-Clause
# The guest of `hspv run --relay`. It is kept beside the firmware, where the tool looks.

set(elf ${CMAKE_CURRENT_BINARY_DIR}/relay.elf)
set(image ${PROJECT_BINARY_DIR}/firmware/relay.bin)

add_custom_command(OUTPUT ${image} ${elf}
	COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/firmware
	COMMAND ${CROSS_COMPILE}gcc ${HSPV_WARNINGS} -std=gnu11 -Os -g
		-march=rv64imac_zicsr -mabi=lp64 -mcmodel=medany -mno-relax
		-ffreestanding -fpie -fno-stack-protector -fno-asynchronous-unwind-tables -nostdlib
		-Wl,-pie,--no-dynamic-linker,--build-id=none,-z,noexecstack
		-I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/libhspv
		-T relay.ld start.S relay.c -o ${elf}
	COMMAND ${CROSS_COMPILE}objcopy -O binary -j .text ${elf} ${image}
	DEPENDS start.S relay.c ports.h relay.ld ${PROJECT_SOURCE_DIR}/libhspv/base/sbi.h
		${PROJECT_SOURCE_DIR}/libhspv/drivers/uart/ns16550.h
	WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
	COMMENT "Building the relay"
	VERBATIM)
add_custom_target(hspv-relay DEPENDS ${image})
add_dependencies(${firmware} hspv-relay)
install(FILES ${image} DESTINATION ${CMAKE_INSTALL_DATADIR}/hspv)
