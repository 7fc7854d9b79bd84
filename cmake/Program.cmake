# SPDX-License-Identifier: BSD-2-Clause
# A position-independent program that the tool puts into a partition. The target hspv-NAME builds
# it as NAME.bin beside the firmware, where the tool looks.

function(hspv_program name)
	cmake_parse_arguments(PARSE_ARGV 1 arg "" "SCRIPT;COMMENT" "OPTIONS;SOURCES;HEADERS")
	set(elf ${CMAKE_CURRENT_BINARY_DIR}/${name}.elf)
	set(image ${PROJECT_BINARY_DIR}/firmware/${name}.bin)

	add_custom_command(OUTPUT ${image} ${elf}
		COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/firmware
		COMMAND ${CROSS_COMPILE}gcc ${HSPV_WARNINGS} -std=gnu11 -Os -g ${arg_OPTIONS}
			-mabi=lp64 -mcmodel=medany -mno-relax
			-ffreestanding -fpie -fno-stack-protector -fno-asynchronous-unwind-tables
			-nostdlib -Wl,-pie,--no-dynamic-linker,--build-id=none,-z,noexecstack
			-I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/libhspv
			-T ${arg_SCRIPT} ${arg_SOURCES} -o ${elf}
		COMMAND ${CROSS_COMPILE}objcopy -O binary -j .text ${elf} ${image}
		DEPENDS ${arg_SOURCES} ${arg_HEADERS} ${arg_SCRIPT}
		WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
		COMMENT ${arg_COMMENT}
		VERBATIM)
	add_custom_target(hspv-${name} DEPENDS ${image})
	add_dependencies(${firmware} hspv-${name})
	install(FILES ${image} DESTINATION ${CMAKE_INSTALL_DATADIR}/hspv)
endfunction()
