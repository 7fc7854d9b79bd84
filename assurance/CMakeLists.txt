# SPDX-License-Identifier: BSD-2-Clause
# Checks of the library beyond its tests, a folder each. docs/assurance.md says what they show.

file(GLOB checks CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(check IN LISTS checks)
	cmake_path(GET check PARENT_PATH folder)
	add_subdirectory(${folder})
endforeach()
