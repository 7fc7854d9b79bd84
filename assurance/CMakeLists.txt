# SPDX-License-Identifier: BSD-2-Clause
# Checks of the library beyond its tests, a folder each. docs/assurance.md says what they show.

if(NOT BEARSSL_SOURCE_DIR)
	message(FATAL_ERROR "The assurance tests need BEARSSL_SOURCE_DIR.")
endif()

# Sets RESULT to the one file called NAME, at any depth in the project's FOLDER.
function(hspv_find_source result folder name)
	file(GLOB_RECURSE found CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/${name})
	list(LENGTH found count)
	if(NOT count EQUAL 1)
		message(FATAL_ERROR "${folder}/ has ${count} files called ${name}, not one.")
	endif()
	set(${result} ${found} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE HSPV_SUPPORT_SOURCES CONFIGURE_DEPENDS
	${PROJECT_SOURCE_DIR}/unit-tests/support/*.c)

file(GLOB checks CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(check IN LISTS checks)
	cmake_path(GET check PARENT_PATH folder)
	add_subdirectory(${folder})
endforeach()
