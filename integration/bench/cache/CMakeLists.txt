# SPDX-License-Identifier: BSD-2-Clause
# The target "interference" makes all that the experiment needs. Its own parts go to BUILD/interference.

set(out ${PROJECT_BINARY_DIR}/interference)
add_library(interference-plugin MODULE plugin.c)
set_target_properties(interference-plugin PROPERTIES
	PREFIX "" OUTPUT_NAME plugin LIBRARY_OUTPUT_DIRECTORY ${out})
add_executable(interference-replay replay.c model.c)
set_target_properties(interference-replay PROPERTIES
	OUTPUT_NAME replay RUNTIME_OUTPUT_DIRECTORY ${out})

# The control: the same objects as the firmware, relinked without the mask writes.
set(kit ${firmware_PLATFORM_DIR}/library-mode)
add_custom_target(interference ALL
	COMMAND ${CROSS_COMPILE}gcc ${kit}/fw_dynamic.o ${CMAKE_CURRENT_SOURCE_DIR}/no_masks.S
		-Wl,--wrap=hspv_cache_module -L${kit} -T ${kit}/fw_dynamic.elf.ld
		@${kit}/link.flags -o ${out}/no-masks.elf
	COMMAND ${CROSS_COMPILE}objcopy -S -O binary ${out}/no-masks.elf ${out}/no-masks.bin
	COMMENT "Linking a firmware that writes no way masks"
	VERBATIM)
add_dependencies(interference firmware guests interference-plugin interference-replay)
