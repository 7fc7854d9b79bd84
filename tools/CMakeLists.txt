# SPDX-License-Identifier: BSD-2-Clause

file(GLOB sources CONFIGURE_DEPENDS hspv/*.c)
add_executable(hspv-tool ${sources} ${HSPV_SOC_SOURCES})
set_target_properties(hspv-tool PROPERTIES
	OUTPUT_NAME hspv
	RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# `hspv run` finds the firmware from its own place, so that an installation can move.
file(RELATIVE_PATH data_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/hspv)
target_compile_definitions(hspv-tool PRIVATE
	HSPV_DATA_FROM_BIN="${data_from_bin}"
	_GNU_SOURCE
	$<$<BOOL:${HSPV_SOC_SOURCES}>:HSPV_BSP_SOCS>)
# For the firmware's image loader, which vets what `hspv pack` writes, and its register maps.
target_include_directories(hspv-tool PRIVATE ${PROJECT_SOURCE_DIR}/libhspv)
target_link_libraries(hspv-tool PRIVATE hspv)
install(TARGETS hspv-tool)
install(FILES hspv/hspv.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
