/* SPDX-License-Identifier: BSD-2-Clause */
/* The decoder against an encoder that follows the ISA manual's tables. */
#include "core/decode.h"
#include "support/machine.h"

enum registers {
	SHORT,
	STACK_LOAD,
	STACK_STORE
};

static const struct form {
	/* Bits 12 to 2: the offset bit that each holds, or a dot. */
	const char *offset;
	uint16_t fixed;
	uint8_t width;
	bool store, sign_extend;
	enum registers registers;
} forms[] = {
	{ "543...26...", 0x4000, 4, false, true, SHORT },	/* c.lw */
	{ "543...76...", 0x6000, 8, false, true, SHORT },	/* c.ld */
	{ "543...26...", 0xc000, 4, true, false, SHORT },	/* c.sw */
	{ "543...76...", 0xe000, 8, true, false, SHORT },	/* c.sd */
	{ "......01...", 0x8000, 1, false, false, SHORT },	/* c.lbu */
	{ ".......1...", 0x8400, 2, false, false, SHORT },	/* c.lhu */
	{ ".......1...", 0x8440, 2, false, true, SHORT },	/* c.lh */
	{ "......01...", 0x8800, 1, true, false, SHORT },	/* c.sb */
	{ ".......1...", 0x8c00, 2, true, false, SHORT },	/* c.sh */
	{ "5.....43276", 0x4002, 4, false, true, STACK_LOAD },	/* c.lwsp */
	{ "5.....43876", 0x6002, 8, false, true, STACK_LOAD },	/* c.ldsp */
	{ "543276.....", 0xc002, 4, true, false, STACK_STORE }, /* c.swsp */
	{ "543876.....", 0xe002, 8, true, false, STACK_STORE }, /* c.sdsp */
};

static void check(uint32_t bits, struct hspv_instruction expected)
{
	struct hspv_instruction found;

	if (!hspv_decode(bits, &found) || found.offset != expected.offset ||
	    found.base != expected.base || found.data != expected.data ||
	    found.width != expected.width || found.length != expected.length ||
	    found.store != expected.store || found.sign_extend != expected.sign_extend)
		fail_msg("0x%x is decoded wrongly", bits);
}

/* 0 if the operands do not fit the form. */
static uint32_t compress(const struct form *form, uint32_t offset, uint32_t base, uint32_t data)
{
	uint32_t bits = form->fixed;

	for (unsigned int i = 0; i < 11; i++)
		if (form->offset[i] != '.') {
			bits |= (offset >> (form->offset[i] - '0') & 1) << (12 - i);
			offset &= ~(1U << (form->offset[i] - '0'));
		}
	if (offset)
		return 0;
	if (form->registers == SHORT)
		return base / 8 == 1 && data / 8 == 1 ? bits | (base - 8) << 7 | (data - 8) << 2
						      : 0;
	if (base != 2 || (form->registers == STACK_LOAD && !data))
		return 0;
	return bits | data << (form->store ? 2 : 7);
}

static void every_halfword_is_its_load_or_store_or_is_refused(void **state)
{
	static bool valid[0x10000];
	struct hspv_instruction found;

	(void)state;
	hspv_for_each(form, forms, sizeof(forms) / sizeof(*forms))
		for (uint32_t operands = 0; operands < 512 * 16 * 32; operands++) {
			uint8_t data = operands % 32, base = operands / 32 % 16;
			uint32_t offset = operands / 512, bits = compress(form, offset, base, data);
			struct hspv_instruction expected = { (int32_t)offset,  base, data,
							     form->width,      2,    form->store,
							     form->sign_extend };

			if (!bits)
				continue;
			valid[bits] = true;
			check(bits, expected);
			check(bits | 0xffff0000, expected);
		}
	for (uint32_t bits = 0; bits < 0x10000; bits++)
		if (bits % 4 != 3 && hspv_decode(bits, &found) != valid[bits])
			fail_msg("0x%x is no integer load or store", bits);
}

static void full_forms_keep_every_offset_and_register(void **state)
{
	(void)state;
	for (int32_t offset = -2048; offset < 2048; offset++)
		for (uint32_t function = 0; function < 7; function++) {
			uint32_t field = (uint32_t)offset & 0xfff;
			uint8_t base = (field + function) % 32, data = field / 32 % 32;
			uint8_t width = (uint8_t)(1 << function % 4);
			uint32_t common = (uint32_t)base << 15 | function << 12;

			check(field << 20 | common | (uint32_t)data << 7 | 0x03,
			      (struct hspv_instruction){ offset, base, data, width, 4, false,
							 function < 4 });
			if (function < 4)
				check(field / 32 << 25 | (uint32_t)data << 20 | common |
					      field % 32 << 7 | 0x23,
				      (struct hspv_instruction){ offset, base, data, width, 4, true,
								 false });
		}
}

static void other_opcodes_are_refused(void **state)
{
	struct hspv_instruction found;

	(void)state;
	for (uint32_t opcode = 3; opcode < 0x80; opcode += 4)
		for (uint32_t function = 0; function < 8; function++)
			assert_int_equal(hspv_decode(function << 12 | opcode, &found),
					 (opcode == 0x03 && function < 7) ||
						 (opcode == 0x23 && function < 4));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_halfword_is_its_load_or_store_or_is_refused),
		cmocka_unit_test(full_forms_keep_every_offset_and_register),
		cmocka_unit_test(other_opcodes_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
