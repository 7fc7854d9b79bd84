/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The decoder agrees with a table of the encodings. A trap on any instruction makes at most the one
 * access that the table gives, to the guest's own device, and changes only that load's register.
 */
#include "core/decode.h"
#include "fuzz.h"
#include "support/machine.h"

const char *const fuzz_goals[] = { "emulated", "denied", "not a load or store", NULL };

/* From the top bit down: b is the base, d the data register, and A to L are offset bits 0 to 11. */
static const struct encoding {
	const char *bits;
	uint8_t width;
	bool store, sign_extend;
} encodings[] = {
	{ "LKJIHGFEDCBAbbbbb000ddddd0000011", 1, false, true },
	{ "LKJIHGFEDCBAbbbbb001ddddd0000011", 2, false, true },
	{ "LKJIHGFEDCBAbbbbb010ddddd0000011", 4, false, true },
	{ "LKJIHGFEDCBAbbbbb011ddddd0000011", 8, false, true },
	{ "LKJIHGFEDCBAbbbbb100ddddd0000011", 1, false, false },
	{ "LKJIHGFEDCBAbbbbb101ddddd0000011", 2, false, false },
	{ "LKJIHGFEDCBAbbbbb110ddddd0000011", 4, false, false },
	{ "LKJIHGFdddddbbbbb000EDCBA0100011", 1, true, false },
	{ "LKJIHGFdddddbbbbb001EDCBA0100011", 2, true, false },
	{ "LKJIHGFdddddbbbbb010EDCBA0100011", 4, true, false },
	{ "LKJIHGFdddddbbbbb011EDCBA0100011", 8, true, false },
	{ "010FEDbbbCGddd00", 4, false, true },
	{ "011FEDbbbHGddd00", 8, false, true },
	{ "110FEDbbbCGddd00", 4, true, false },
	{ "111FEDbbbHGddd00", 8, true, false },
	{ "010FdddddEDCHG10", 4, false, true },
	{ "011FdddddEDIHG10", 8, false, true },
	{ "110FEDCHGddddd10", 4, true, false },
	{ "111FEDIHGddddd10", 8, true, false },
	{ "100000bbbABddd00", 1, false, false },
	{ "100001bbb0Bddd00", 2, false, false },
	{ "100001bbb1Bddd00", 2, false, true },
	{ "100010bbbABddd00", 1, true, false },
	{ "100011bbb0Bddd00", 2, true, false },
};

static bool matches(const struct encoding *encoding, uint32_t bits, struct hspv_instruction *out)
{
	size_t length = strlen(encoding->bits);

	*out = (struct hspv_instruction){ .width = encoding->width,
					  .length = (uint8_t)(length / 8),
					  .store = encoding->store,
					  .sign_extend = encoding->sign_extend };
	for (size_t i = 0; i < length; i++) {
		int letter = (unsigned char)encoding->bits[length - 1 - i],
		    bit = (int)(bits >> i & 1);

		if (letter == '0' + !bit)
			return false;
	}
	for (size_t i = 0; i < length; i++) {
		int letter = (unsigned char)encoding->bits[i];
		int bit = (int)(bits >> (length - 1 - i) & 1);

		if (letter == 'b')
			out->base = (uint8_t)(2 * out->base + bit);
		else if (letter == 'd')
			out->data = (uint8_t)(2 * out->data + bit);
		else if (letter >= 'A')
			out->offset += letter == 'L' ? -2048 * bit : bit << (letter - 'A');
	}
	if (bits % 4 == 0) {
		out->base += 8;
		out->data += 8;
	} else if (bits % 4 == 2) {
		out->base = 2;
		return out->store || out->data;
	}
	return true;
}

static struct {
	uint64_t address, value;
	unsigned int count, width;
	bool store;
} seen;

static bool device(void *state, uint64_t offset, unsigned int width, bool store, uint64_t *value)
{
	(void)state;
	if (offset - UART_BASE < 0x100) {
		*value = 0x60; /* The log has room. */
		return true;
	}
	if (!store)
		*value = UINT64_C(0x8877665584338281) & UINT64_MAX >> (64 - 8 * width);
	seen.address = offset;
	seen.value = *value;
	seen.width = width;
	seen.store = store;
	seen.count++;
	return true;
}

static void check_emulated(const struct hspv_instruction *is, struct hspv_regs *expected)
{
	uint64_t mask = UINT64_MAX >> (64 - 8 * is->width);

	require(seen.count == 1 && seen.width == is->width && seen.store == is->store);
	require(seen.address == (is->base ? expected->x[is->base] : 0) + (uint64_t)is->offset);
	require(seen.address >= LINUX_DEVICE && seen.address + is->width <= RT_DEVICE);
	if (is->store)
		require(seen.value == (is->data ? expected->x[is->data] & mask : 0));
	else if (is->data)
		expected->x[is->data] = is->sign_extend ? seen.value | ~mask : seen.value;
	expected->pc += is->length;
}

void fuzz_one(struct input *in)
{
	static const uint64_t places[] = { LINUX_DEVICE, RT_DEVICE, LINUX_RAM, RT_RAM, 0 };
	uint32_t bits = (uint32_t)take(in, 4);
	uint64_t place = take_near(in, places, HSPV_COUNT(places));
	struct hspv_regs regs = { .pc = GUEST_PC, .status = FROM_SUPERVISOR }, expected;
	struct hspv_instruction is, got;
	bool valid = false, store = take(in, 1) & 1;

	for (size_t i = 0; i < HSPV_COUNT(encodings) && !valid; i++)
		valid = matches(&encodings[i], bits, &is);
	require(hspv_decode(bits, &got) == valid);
	require(!valid || (got.offset == is.offset && got.base == is.base && got.data == is.data &&
			   got.width == is.width && got.length == is.length &&
			   got.store == is.store && got.sign_extend == is.sign_extend));

	if (!machine.runtime) {
		machine_boot(TWO_CONTEXTS_EACH);
		machine.device_count = 0;
		machine_attach(0, UINT64_MAX, device, NULL);
	}
	for (unsigned int i = 0; i < 32; i++)
		regs.x[i] = UINT64_C(0x9e3779b97f4a7c15) * (i + 1);
	/* The PLIC has checks of its own. */
	if (valid && place - PLIC_BASE >= PLIC_SIZE)
		regs.x[is.base] = place - (uint64_t)is.offset;
	expected = regs;
	seen.count = 0;
	if (machine_fault(LINUX_HART, &regs, 0, bits, store) == HSPV_RESUME) {
		require(valid && store == is.store);
		check_emulated(&is, &expected);
		fuzz_reached("emulated");
	} else {
		require(!seen.count);
		fuzz_reached(valid ? "denied" : "not a load or store");
	}
	require(!memcmp(&regs, &expected, sizeof(regs)));
}
