# SPDX-License-Identifier: BSD-2-Clause
# The self-test's probe runs on the board.

file(GLOB sources CONFIGURE_DEPENDS *.c *.S)
list(APPEND sources ${PROJECT_SOURCE_DIR}/libhspv/base/text.c)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h
	${PROJECT_SOURCE_DIR}/include/hspv/*.h ${PROJECT_SOURCE_DIR}/libhspv/*.h)

hspv_program(selftest COMMENT "Building the self-test's probe"
	OPTIONS -march=rv64imac_zicsr_zifencei -mstrict-align -ffunction-sections -Wl,--gc-sections
	SCRIPT probe.ld
	SOURCES ${sources}
	HEADERS ${headers})
