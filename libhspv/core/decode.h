/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Decodes the integer loads and stores of RV64I, C and Zcb. The bit positions are those of the
 * RISC-V unprivileged specification, in which each compressed form scatters its offset differently.
 * It is inline so that an emulated access keeps the result in registers.
 */
#ifndef HSPV_CORE_DECODE_H
#define HSPV_CORE_DECODE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"

struct hspv_instruction {
	int32_t offset;
	uint8_t base, data; /* Register numbers. */
	uint8_t width;	    /* Of the access, in bytes. */
	uint8_t length;	    /* Of the instruction. */
	bool store, sign_extend;
};

#define OPCODE_LOAD 0x03U
#define OPCODE_STORE 0x23U
#define STACK_POINTER 2

/* Bits @high to @low of @bits, moved to bit @to. */
HSPV_INLINE uint32_t field(uint32_t bits, unsigned int high, unsigned int low, unsigned int to)
{
	return (bits >> low & ((2U << (high - low)) - 1)) << to;
}

/* The 32-bit forms. In funct3, the two low bits give the width and the third means unsigned. */
HSPV_INLINE bool decode_full(uint32_t bits, struct hspv_instruction *out)
{
	uint32_t opcode = field(bits, 6, 0, 0), function = field(bits, 14, 12, 0);
	bool writes = opcode == OPCODE_STORE;
	uint32_t offset =
		writes ? field(bits, 31, 25, 5) | field(bits, 11, 7, 0) : field(bits, 31, 20, 0);

	*out = (struct hspv_instruction){
		.offset = (int32_t)(offset ^ 0x800) - 0x800,
		.base = (uint8_t)field(bits, 19, 15, 0),
		.data = (uint8_t)(writes ? field(bits, 24, 20, 0) : field(bits, 11, 7, 0)),
		.width = (uint8_t)(1U << (function & 3)),
		.length = 4,
		.store = writes,
		.sign_extend = !writes && function < 4,
	};
	return writes ? function < 4 : opcode == OPCODE_LOAD && function < 7;
}

/* Zcb's c.lbu, c.lhu, c.lh, c.sb and c.sh. The caller has decoded the registers. */
HSPV_INLINE bool decode_narrow(uint32_t bits, struct hspv_instruction *out)
{
	bool half = field(bits, 10, 10, 0), bit6 = field(bits, 6, 6, 0);

	out->store = field(bits, 11, 11, 0);
	out->width = half ? 2 : 1;
	out->offset = (int32_t)(field(bits, 5, 5, 1) | (!half && bit6));
	out->sign_extend = half && bit6;
	return !field(bits, 12, 12, 0) && !(out->store && out->sign_extend);
}

/* The offset of c.lwsp, c.ldsp, c.swsp or c.sdsp. */
HSPV_INLINE uint32_t stack_offset(uint32_t bits, bool writes, bool wide)
{
	if (writes)
		return wide ? field(bits, 12, 10, 3) | field(bits, 9, 7, 6)
			    : field(bits, 12, 9, 2) | field(bits, 8, 7, 6);
	return field(bits, 12, 12, 5) | (wide ? field(bits, 6, 5, 3) | field(bits, 4, 2, 6)
					      : field(bits, 6, 4, 2) | field(bits, 3, 2, 6));
}

/* False for anything else: floating-point, vector and atomic accesses are never emulated. */
HSPV_INLINE bool hspv_decode(uint32_t bits, struct hspv_instruction *instruction)
{
	uint32_t quadrant = bits & 3, function = field(bits, 15, 13, 0);
	bool writes = function & 4, wide = function & 1;

	if (quadrant == 3)
		return decode_full(bits, instruction);
	*instruction = (struct hspv_instruction){
		.offset = (int32_t)(field(bits, 12, 10, 3) |
				    (wide ? field(bits, 6, 5, 6)
					  : field(bits, 6, 6, 2) | field(bits, 5, 5, 6))),
		.base = (uint8_t)(8 + field(bits, 9, 7, 0)),
		.data = (uint8_t)(8 + field(bits, 4, 2, 0)),
		.width = wide ? 8 : 4,
		.length = 2,
		.store = writes,
		.sign_extend = !writes,
	};
	/* In quadrants 0 and 2, bit 1 of funct3 is set in the integer loads and stores. */
	if (quadrant == 0)
		return function == 4 ? decode_narrow(bits, instruction) : (function & 2) != 0;
	instruction->offset = (int32_t)stack_offset(bits, writes, wide);
	instruction->base = STACK_POINTER;
	instruction->data = (uint8_t)(writes ? field(bits, 6, 2, 0) : field(bits, 11, 7, 0));
	/* A load from the stack into x0 is reserved. */
	return quadrant == 2 && (function & 2) && (writes || instruction->data);
}

#endif
