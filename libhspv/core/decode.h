/* SPDX-License-Identifier: BSD-2-Clause */
/* Decodes the integer loads and stores of RV64I, C and Zcb. */
#ifndef HSPV_CORE_DECODE_H
#define HSPV_CORE_DECODE_H

#include <stdbool.h>
#include <stdint.h>

struct hspv_instruction {
	int32_t offset;
	uint8_t base, data; /* Register numbers. */
	uint8_t width;	    /* Of the access, in bytes. */
	uint8_t length;	    /* Of the instruction. */
	bool store, sign_extend;
};

/* False for anything else: floating-point, vector and atomic accesses are never emulated. */
bool hspv_decode(uint32_t bits, struct hspv_instruction *instruction);

#endif
