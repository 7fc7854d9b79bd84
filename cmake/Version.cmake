# SPDX-License-Identifier: BSD-2-Clause
# Sets hspv_version from hspv/version.h. The header is the source because
# OpenSBI's Makefile builds the firmware without CMake.

set(hspv_version_header ${CMAKE_CURRENT_SOURCE_DIR}/include/hspv/version.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${hspv_version_header})
file(STRINGS ${hspv_version_header} hspv_version
	REGEX "^#define HSPV_VERSION_(MAJOR|MINOR|PATCH) [0-9]+$")
list(TRANSFORM hspv_version REPLACE "[^0-9]" "")
list(JOIN hspv_version . hspv_version)
