# SPDX-License-Identifier: BSD-2-Clause
# A project that takes libhspv from a directory, a Git URL or an installation.
cmake_minimum_required(VERSION 3.22)
project(consumer C)
enable_testing()

if(FROM_DIRECTORY)
	add_subdirectory(${FROM_DIRECTORY} hspv)
elseif(FROM_GIT)
	include(FetchContent)
	FetchContent_Declare(hspv GIT_REPOSITORY ${FROM_GIT} GIT_TAG main)
	FetchContent_MakeAvailable(hspv)
else()
	find_package(hspv 0.1 REQUIRED)
endif()

add_executable(partitions partitions.c)
target_link_libraries(partitions PRIVATE hspv::hspv)

# libhspv leaves such names to the project around it.
add_custom_target(firmware)
