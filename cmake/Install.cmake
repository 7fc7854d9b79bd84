# SPDX-License-Identifier: BSD-2-Clause
# Installs and packages the library. No installed file names the prefix.

include(CMakePackageConfigHelpers)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/hspv)
install(TARGETS hspv EXPORT hspv-targets
	INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/hspv TYPE INCLUDE)
install(EXPORT hspv-targets NAMESPACE hspv:: DESTINATION ${package})
configure_package_config_file(cmake/hspv-config.cmake.in hspv-config.cmake
	INSTALL_DESTINATION ${package} PATH_VARS CMAKE_INSTALL_DATADIR)
# A release serves whatever was written for an earlier one of its major version, 0 included.
write_basic_package_version_file(hspv-config-version.cmake
	COMPATIBILITY SameMajorVersion)
install(FILES cmake/FindLibfdt.cmake
	${PROJECT_BINARY_DIR}/hspv-config.cmake
	${PROJECT_BINARY_DIR}/hspv-config-version.cmake
	DESTINATION ${package})

file(RELATIVE_PATH pc_to_include
	${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/hspv.pc.in hspv.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hspv.pc
	DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# What OpenSBI's Makefile needs to build the firmware from another tree.
install(DIRECTORY include libhspv platform-glue
	DESTINATION ${CMAKE_INSTALL_DATADIR}/hspv/src)
install(DIRECTORY schema DESTINATION ${CMAKE_INSTALL_DATADIR}/hspv)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/hspv/docs)
install(FILES CONTRIBUTING.md LICENSE README.md SECURITY.md
	DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/hspv)

if(PROJECT_IS_TOP_LEVEL)
	set(CPACK_GENERATOR TGZ DEB)
	set(CPACK_PACKAGE_CONTACT "The libhspv project")
	set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
	set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
	set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "^${PROJECT_SOURCE_DIR}/build")
	set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
	set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libfdt-dev, device-tree-compiler, cpp")
	set(CPACK_DEBIAN_PACKAGE_SUGGESTS qemu-system-riscv)
	include(CPack)
endif()
