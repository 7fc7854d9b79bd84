# SPDX-License-Identifier: BSD-2-Clause
# The same objects as each release's firmware, relinked with a fake power controller.

add_custom_target(firmware-power ALL)

function(add_power_firmware target out)
	set(kit ${${target}_PLATFORM_DIR}/library-mode)
	add_custom_command(TARGET firmware-power POST_BUILD
		COMMAND ${CMAKE_COMMAND} -E make_directory ${out}
		COMMAND ${CROSS_COMPILE}gcc ${kit}/fw_dynamic.o ${CMAKE_CURRENT_SOURCE_DIR}/controller.S
			-Wl,--wrap=sbi_init,--wrap=sbi_heap_init
			-Wl,--wrap=sbi_domain_finalize,--wrap=sbi_ecall_init
			-L${kit} -T ${kit}/fw_dynamic.elf.ld @${kit}/link.flags -o ${out}/fw_dynamic.elf
		COMMAND ${CROSS_COMPILE}objcopy -S -O binary ${out}/fw_dynamic.elf ${out}/fw_dynamic.bin
		VERBATIM)
	add_dependencies(firmware-power ${target})
endfunction()

add_power_firmware(firmware ${PROJECT_BINARY_DIR}/firmware-power)
if(HSPV_OPENSBI_1_6_DIR)
	add_power_firmware(firmware-1.6 ${PROJECT_BINARY_DIR}/opensbi-1.6/firmware-power)
endif()
