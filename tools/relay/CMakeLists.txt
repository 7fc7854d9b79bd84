# SPDX-License-Identifier: BSD-2-Clause
# The guest of `hspv run --relay`.

hspv_program(relay COMMENT "Building the relay"
	OPTIONS -march=rv64imac_zicsr
	SCRIPT relay.ld
	SOURCES start.S relay.c
	HEADERS ports.h ${PROJECT_SOURCE_DIR}/libhspv/base/sbi.h
		${PROJECT_SOURCE_DIR}/libhspv/drivers/uart/ns16550.h)
