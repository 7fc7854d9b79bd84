/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The walker reads only the guest's own RAM, each entry once, and agrees with the privileged
 * specification's algorithm. Every read gets a new entry, as if another hart rewrote the tables.
 */
#include "core/walk.h"
#include "fuzz.h"
#include "support/machine.h"

const char *const fuzz_goals[] = { "mapped", "unmapped", "foreign", NULL };

static const uint64_t pages[] = { LINUX_RAM >> 12,  LINUX_ROM >> 12,	   RT_RAM >> 12,
				  LINUX_HOLE >> 12, FIRMWARE_RAM >> 12,	   LINUX_DEVICE >> 12,
				  PLIC_BASE >> 12,  (LINUX_RAM >> 12) + 8, 0 };
static uint64_t entries[5], addresses[5];
static unsigned int reads;

static bool answers(uint64_t address)
{
	return address >= LINUX_RAM && address < RT_RAM;
}

static bool read_entry(void *context, uint64_t address, unsigned int width, uint64_t *value)
{
	(void)context;
	require(answers(address) || address - LINUX_HOLE < 0x1000);
	require(width == 8 && address % 8 == 0 && reads < HSPV_COUNT(entries));
	addresses[reads] = address;
	*value = entries[reads++];
	return answers(address);
}

static bool allows(uint64_t entry, uint64_t status, unsigned int right)
{
	bool r = entry & 2, w = entry & 4, x = entry & 8, user_page = entry & 16;
	bool user = !(status >> 11 & 3), sum = status >> 18 & 1, mxr = status >> 19 & 1;

	if (user ? !user_page : user_page && (!sum || right == HSPV_X))
		return false;
	return right == HSPV_X ? x : right == HSPV_W ? w : r || (mxr && x);
}

/* The hardware has judged A, D and the reserved bits before it raised an access fault. */
static enum hspv_walk_result model(uint64_t satp, uint64_t status, uint64_t address,
				   unsigned int right, uint64_t *physical)
{
	unsigned int mode = (unsigned int)(satp >> 60), levels = mode - 5;
	uint64_t table = satp << 20 >> 8, half;

	*physical = address;
	if (mode < 8 || mode > 10)
		return mode ? HSPV_WALK_UNMAPPED : HSPV_WALK_OK;
	half = UINT64_C(1) << (11 + 9 * levels);
	if (address + half >= 2 * half)
		return HSPV_WALK_UNMAPPED;
	for (unsigned int step = 0; step < levels; step++) {
		uint64_t size = UINT64_C(0x1000) << 9 * (levels - 1 - step), entry = entries[step];

		*physical = table + address / size % 512 * 8;
		if (!answers(*physical))
			return HSPV_WALK_FOREIGN;
		require(step < reads && addresses[step] == *physical);
		table = entry << 10 >> 20 << 12;
		if (!(entry & 1) || (entry & 6) == 4)
			return HSPV_WALK_UNMAPPED;
		if (!(entry & 0xa))
			continue;
		if (!allows(entry, status, right) || table % size)
			return HSPV_WALK_UNMAPPED;
		/* Svnapot, unless bit 60 shows that these are T-Head's attributes. */
		if (size == 0x1000 && entry >> 63 && !(entry >> 60 & 1) &&
		    table % 0x10000 == 0x8000)
			size = 0x10000;
		*physical = table - table % size + address % size;
		return HSPV_WALK_OK;
	}
	return HSPV_WALK_UNMAPPED;
}

void fuzz_one(struct input *in)
{
	static const uint64_t edges[] = { 0, 1UL << 38, 1UL << 47, 1UL << 56, -(1UL << 38) };
	uint64_t satp = take(in, 1) << 56, status = take(in, 2) << 8, address, got, expected;
	unsigned int right = 1U << take(in, 1) % 3;
	enum hspv_walk_result result;

	if (!machine.runtime) {
		machine_boot(TWO_CONTEXTS_EACH);
		machine.port.read = read_entry;
	}
	satp ^= take_near(in, pages, HSPV_COUNT(pages));
	address = take_near(in, edges, HSPV_COUNT(edges));
	hspv_for_each(entry, entries, HSPV_COUNT(entries)) {
		*entry = take(in, 1);
		*entry |= take_near(in, pages, HSPV_COUNT(pages)) << 10;
		*entry ^= take(in, 1) << 56;
	}
	reads = 0;
	result = hspv_walk(machine_cpu(LINUX_HART), satp, status, address, right, &got);
	require(result == model(satp, status, address, right, &expected));
	require(result == HSPV_WALK_UNMAPPED || got == expected);
	if (reads)
		fuzz_reached(result == HSPV_WALK_OK	    ? "mapped"
			     : result == HSPV_WALK_UNMAPPED ? "unmapped"
							    : "foreign");
}
