# SPDX-License-Identifier: BSD-2-Clause
cmake_minimum_required(VERSION 3.22)
include(cmake/Version.cmake)
project(hspv VERSION ${hspv_version} LANGUAGES C
	DESCRIPTION "Static partitioning of RISC-V SoCs on unmodified OpenSBI")

set(OPENSBI_SOURCE_DIR "" CACHE PATH
	"An unmodified OpenSBI tree. Without one, no firmware is built")
set(BEARSSL_SOURCE_DIR "" CACHE PATH
	"An unmodified BearSSL tree. Without one, hspv,key is refused")
set(CROSS_COMPILE riscv64-linux-gnu- CACHE STRING
	"Prefix of the RISC-V toolchain")
set(HSPV_SOC_SOURCES "" CACHE STRING
	"C files with a BSP's own SoC tables, for the tool and the firmware")
option(HSPV_REQUIRE_FIRMWARE "Fail if OPENSBI_SOURCE_DIR is not set" OFF)
option(HSPV_STOCK "Also build stock OpenSBI, to compare with" OFF)
option(HSPV_TESTS "Build the tests whose dependencies are there" ON)
set(HSPV_OPENSBI_1_6_DIR "" CACHE PATH
	"OpenSBI 1.6, which the integration tests also run on")
set(HSPV_BACKPORT_DIR "" CACHE PATH
	"Debian's newer riscv64 kernel, as integration/linux/fetch-backport.sh unpacks it")
set(HSPV_DEBIAN_DIR "" CACHE PATH
	"Debian's riscv64 packages, unpacked by integration/linux/fetch.sh")
set(HSPV_RENODE_DIR "" CACHE PATH
	"Renode, installed by integration/renode/fetch.sh")
option(HSPV_WERROR "Treat compiler warnings as errors" OFF)
option(HSPV_LINT "Add the linters to CTest, with the label lint" OFF)
set(HSPV_REQUIRE_TESTS "" CACHE STRING
	"Test suites (unit, integration, assurance) whose missing dependencies are an error")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
	set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
if(PROJECT_IS_TOP_LEVEL)
	set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# make and the subdirectories would each read a relative path in their own way.
list(TRANSFORM HSPV_SOC_SOURCES PREPEND ${CMAKE_SOURCE_DIR}/ REGEX "^[^/]")
foreach(source IN LISTS HSPV_SOC_SOURCES)
	if(NOT EXISTS ${source})
		message(FATAL_ERROR "HSPV_SOC_SOURCES names ${source}, which is missing.")
	endif()
endforeach()

list(PREPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(Warnings)
include(BearSSL)
find_package(Libfdt REQUIRED)

# The unit tests compile HSPV_SOURCES again, with sanitizers.
file(GLOB_RECURSE HSPV_SOURCES CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/libhspv/*.c)
add_library(hspv STATIC ${HSPV_SOURCES})
add_library(hspv::hspv ALIAS hspv)
target_include_directories(hspv
	PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE libhspv)
target_link_libraries(hspv PUBLIC Libfdt::fdt)

if(EXISTS ${PROJECT_SOURCE_DIR}/tools/CMakeLists.txt)
	add_subdirectory(tools)
endif()

if(OPENSBI_SOURCE_DIR)
	include(Firmware)
	include(Program)
	add_subdirectory(tools/hspvctl)
	add_subdirectory(tools/relay)
	add_subdirectory(tools/selftest)
elseif(HSPV_REQUIRE_FIRMWARE)
	message(FATAL_ERROR "Set OPENSBI_SOURCE_DIR to an OpenSBI source tree.")
endif()

include(Install)

if(PROJECT_IS_TOP_LEVEL)
	include(Reference)
endif()

if(PROJECT_IS_TOP_LEVEL AND HSPV_TESTS)
	enable_testing()
	include(Tests)
endif()
