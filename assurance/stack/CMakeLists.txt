# SPDX-License-Identifier: BSD-2-Clause
# Two checks on the call graph of the built firmware: the depth of the stack, and the lines of code
# that can run after boot.

# Runs MODULE on the firmware in the build's FOLDER, which TARGET makes.
function(hspv_check_firmware name module target folder)
	add_custom_target(assurance-${name} ALL)
	add_dependencies(assurance-${name} ${target})
	add_test(NAME assurance/${name}
		COMMAND ${HSPV_PYTHON} -B -m stack.${module} ${CROSS_COMPILE}
			${PROJECT_BINARY_DIR}/${folder}/fw_dynamic.elf
		WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/..)
	set_tests_properties(assurance/${name} PROPERTIES LABELS assurance TIMEOUT 300)
endfunction()

hspv_check_firmware(stack depth firmware firmware)
hspv_check_firmware(stack-small depth firmware-small firmware-small)
if(HSPV_OPENSBI_1_6_DIR)
	hspv_check_firmware(stack-1.6 depth firmware-1.6 opensbi-1.6/firmware)
endif()
hspv_check_firmware(stack-lines lines firmware-small firmware-small)

add_test(NAME assurance/stack-sample COMMAND ${HSPV_PYTHON} -B -m stack.sample ${CROSS_COMPILE}
	WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/..)
set_tests_properties(assurance/stack-sample PROPERTIES LABELS assurance TIMEOUT 60)
