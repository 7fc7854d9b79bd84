# SPDX-License-Identifier: BSD-2-Clause
# Runs OpenSBI's own Makefile, with all output outside the OpenSBI tree.

find_program(HSPV_MAKE NAMES gmake make REQUIRED)
find_program(cross_gcc ${CROSS_COMPILE}gcc NO_CACHE)
if(NOT cross_gcc)
	message(FATAL_ERROR "${CROSS_COMPILE}gcc was not found. Install "
		"gcc-riscv64-linux-gnu, or set CROSS_COMPILE.")
endif()
cmake_host_system_information(RESULT jobs QUERY NUMBER_OF_LOGICAL_CORES)

# Adds TARGET, which builds PLATFORM (hspv or generic) from TREE and leaves the
# images in DESTINATION. Sets <TARGET>_PLATFORM_DIR to the platform's objects.
# ALL builds it by default, and VARIABLES are more arguments for make.
function(hspv_add_opensbi target tree platform destination)
	cmake_parse_arguments(PARSE_ARGV 4 arg "" "" VARIABLES)
	if(NOT EXISTS ${tree}/include/sbi/sbi_version.h)
		message(FATAL_ERROR "${tree} is not an OpenSBI source tree.")
	endif()

	# OpenSBI's Makefile does not notice a change of tree or toolchain.
	string(SHA1 key "${tree} ${CROSS_COMPILE}")
	string(SUBSTRING ${key} 0 8 key)
	set(out ${PROJECT_BINARY_DIR}/opensbi-objects/${target}-${key})
	set(${target}_PLATFORM_DIR ${out}/platform/${platform} PARENT_SCOPE)

	set(variables O=${out} CROSS_COMPILE=${CROSS_COMPILE}
		PLATFORM=${platform} FW_PAYLOAD=n ${arg_VARIABLES})
	if(platform STREQUAL hspv)
		list(JOIN HSPV_SOC_SOURCES " " socs)
		list(APPEND variables "HSPV_SOC_SOURCES=${socs}"
			BEARSSL_SOURCE_DIR=${BEARSSL_SOURCE_DIR}
			PLATFORM_DIR=${PROJECT_SOURCE_DIR}/platform-glue)
	endif()
	set(images fw_dynamic.bin fw_dynamic.elf fw_jump.bin fw_jump.elf)
	list(TRANSFORM images PREPEND ${out}/platform/${platform}/firmware/)

	# The ceiling keeps "git describe" from putting the version of a
	# repository around the tree in OpenSBI's banner. The terminal pool
	# runs one parallel make at a time.
	cmake_path(GET tree PARENT_PATH ceiling)
	add_custom_target(${target} ${arg_UNPARSED_ARGUMENTS}
		COMMAND ${CMAKE_COMMAND} -E make_directory ${out} ${destination}
		COMMAND ${CMAKE_COMMAND} -E env --unset=MAKEFLAGS
			GIT_CEILING_DIRECTORIES=${ceiling}
			${HSPV_MAKE} -C ${tree} -j${jobs} ${variables}
			> ${out}/make.log
		COMMAND ${CMAKE_COMMAND} -E copy_if_different
			${images} ${destination}
		COMMENT "Building ${target} from ${tree}"
		USES_TERMINAL VERBATIM)
endfunction()

# A project around this one may well have a target named firmware.
if(PROJECT_IS_TOP_LEVEL)
	set(firmware firmware)
	if(HSPV_STOCK OR HSPV_DEBIAN_DIR)
		set(by_default ALL)
	endif()
	if(HSPV_DEBIAN_DIR)
		set(for_tests ALL)
	endif()
	hspv_add_opensbi(stock ${OPENSBI_SOURCE_DIR} generic
		${PROJECT_BINARY_DIR}/stock ${by_default})
	hspv_add_opensbi(firmware-sealed ${OPENSBI_SOURCE_DIR} hspv
		${PROJECT_BINARY_DIR}/firmware-sealed ${by_default}
		VARIABLES HSPV_WITHOUT=planner)
	# The Icicle Kit with only the PLIC, cache ways and the MPU, for each way to a plan.
	set(icicle PLATFORM_DEFCONFIG=icicle_defconfig HSPV_SOCS=polarfire CC_SUPPORT_VECTOR=n)
	set(optional "iommu images watchdog manager hints links network doorbell \
nmi pager seeds device_cache fast_paths guest_harts machine_mode hart_power")
	hspv_add_opensbi(firmware-small ${OPENSBI_SOURCE_DIR} hspv
		${PROJECT_BINARY_DIR}/firmware-small ${by_default}
		VARIABLES ${icicle} "HSPV_WITHOUT=sealed ${optional}")
	hspv_add_opensbi(firmware-small-sealed ${OPENSBI_SOURCE_DIR} hspv
		${PROJECT_BINARY_DIR}/firmware-small-sealed ${by_default}
		VARIABLES ${icicle} "HSPV_WITHOUT=planner ${optional}")
	# What the tests compare the fast paths with.
	hspv_add_opensbi(firmware-plain ${OPENSBI_SOURCE_DIR} hspv
		${PROJECT_BINARY_DIR}/firmware-plain ${for_tests}
		VARIABLES HSPV_WITHOUT=fast_paths)
else()
	set(firmware hspv-firmware)
endif()
hspv_add_opensbi(${firmware} ${OPENSBI_SOURCE_DIR} hspv
	${PROJECT_BINARY_DIR}/firmware ALL)

set(data ${CMAKE_INSTALL_DATADIR}/hspv)
install(FILES
	${PROJECT_BINARY_DIR}/firmware/fw_dynamic.bin
	${PROJECT_BINARY_DIR}/firmware/fw_jump.bin
	DESTINATION ${data})
install(DIRECTORY ${${firmware}_PLATFORM_DIR}/library-mode/
	DESTINATION ${data}/opensbi/lib)
if(BEARSSL_SOURCE_DIR)
	install(FILES ${BEARSSL_SOURCE_DIR}/LICENSE.txt DESTINATION ${data}/bearssl)
endif()
install(DIRECTORY ${OPENSBI_SOURCE_DIR}/include DESTINATION ${data}/opensbi)
install(FILES ${OPENSBI_SOURCE_DIR}/COPYING.BSD
	${OPENSBI_SOURCE_DIR}/ThirdPartyNotices.md
	DESTINATION ${data}/opensbi)

if(HSPV_OPENSBI_1_6_DIR)
	hspv_add_opensbi(stock-1.6 ${HSPV_OPENSBI_1_6_DIR} generic
		${PROJECT_BINARY_DIR}/opensbi-1.6/stock ALL)
	hspv_add_opensbi(firmware-1.6 ${HSPV_OPENSBI_1_6_DIR} hspv
		${PROJECT_BINARY_DIR}/opensbi-1.6/firmware ALL)
endif()
