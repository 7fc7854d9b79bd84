# SPDX-License-Identifier: BSD-2-Clause
# Each public header compiles alone, in C and in C++.

find_program(CLANG clang REQUIRED)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/hspv/*.h)
set(flags -fsyntax-only -ffreestanding -Wall -Wextra -Wconversion -Werror -Wno-unused-function
	-I${PROJECT_SOURCE_DIR}/include)

add_test(NAME assurance/headers-c COMMAND ${CMAKE_C_COMPILER} ${flags} -std=c11 -xc ${headers})
add_test(NAME assurance/headers-c++ COMMAND ${CLANG} ${flags} -std=c++11 -xc++ ${headers})
set_tests_properties(assurance/headers-c assurance/headers-c++ PROPERTIES
	LABELS assurance TIMEOUT 120)
