# SPDX-License-Identifier: BSD-2-Clause
# A host test of the PLIC emulator, built against an installed libhspv. From the top of
# the checkout, with no QEMU or cross compiler:
#   cmake -S integration/bsp/plic-test -B build-example -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build build-example && ctest --test-dir build-example
# Its port has only the operations that its stores use. To test loads, add `read`;
# integration/released/host.c has a fuller port.
cmake_minimum_required(VERSION 3.22)
project(plic_test C)
enable_testing()

find_package(hspv 0.2 REQUIRED)
find_program(DTC dtc REQUIRED)

add_custom_command(OUTPUT board.dtb
	COMMAND ${DTC} -q -o board.dtb ${PROJECT_SOURCE_DIR}/board.dts
	DEPENDS board.dts VERBATIM)
add_executable(test_plic test_plic.c board.dtb)
target_link_libraries(test_plic PRIVATE hspv::hspv)
add_test(NAME plic COMMAND test_plic board.dtb)
