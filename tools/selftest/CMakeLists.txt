# SPDX-License-Identifier: BSD-2-Clause
# The self-test's probe runs on the board.

file(GLOB sources CONFIGURE_DEPENDS *.c *.S)
list(APPEND sources ${PROJECT_SOURCE_DIR}/libhspv/base/text.c)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h
	${PROJECT_SOURCE_DIR}/include/hspv/*.h ${PROJECT_SOURCE_DIR}/libhspv/*.h)

# The AIA's checks take 6 KiB, so a board with a PLIC has a probe without them.
set(names selftest selftest-aia)
set(with_aia false true)
foreach(name aia IN ZIP_LISTS names with_aia)
	hspv_program(${name} COMMENT "Building the self-test's probe ${name}.bin"
		OPTIONS -march=rv64imac_zicsr_zifencei -mstrict-align -ffunction-sections
			-Wl,--gc-sections -DCHECKS_AIA=${aia}
		SCRIPT probe.ld
		SOURCES ${sources}
		HEADERS ${headers})
endforeach()
