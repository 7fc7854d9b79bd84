# SPDX-License-Identifier: BSD-2-Clause
# Defines Libfdt::fdt. Debian's package has no pkg-config or CMake file.

find_path(Libfdt_INCLUDE_DIR libfdt.h)
find_library(Libfdt_LIBRARY fdt)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Libfdt
	REQUIRED_VARS Libfdt_LIBRARY Libfdt_INCLUDE_DIR
	REASON_FAILURE_MESSAGE "On Debian, install libfdt-dev.")

if(Libfdt_FOUND AND NOT TARGET Libfdt::fdt)
	add_library(Libfdt::fdt UNKNOWN IMPORTED)
	set_target_properties(Libfdt::fdt PROPERTIES
		IMPORTED_LOCATION ${Libfdt_LIBRARY}
		INTERFACE_INCLUDE_DIRECTORIES ${Libfdt_INCLUDE_DIR})
endif()
