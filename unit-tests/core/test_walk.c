/* SPDX-License-Identifier: BSD-2-Clause */
/* The page walker. */
#include "core/walk.h"
#include "support/machine.h"

enum {
	V = 1,
	R = 2,
	W = 4,
	X = 8,
	U = 16,
	ACCESSED_DIRTY = 0xc0
};
#define ADDRESS 0xffffffd234567abcUL
#define PAGE 0x12340000UL
#define NONE UINT64_MAX

static uint64_t satp;

/* Maps @address with a leaf at @level, 0 for 4 KiB. The tables fill the first pages of RAM. */
static void map(unsigned int levels, unsigned int level, uint64_t address, uint64_t target,
		uint64_t flags)
{
	uint64_t table = LINUX_RAM;

	memset(machine_ram(table), 0, 0x5000);
	satp = (levels + 5UL) << 60 | 0xffffUL << 44 | table >> 12;
	for (unsigned int at = levels; at-- > level; table += 0x1000) {
		uint64_t entry = at == level ? target >> 2 | flags : (table + 0x1000) >> 2 | V;

		memcpy(machine_ram(table + 8 * (address >> (12 + 9 * at) & 511)), &entry, 8);
	}
}

static uint64_t walk(uint64_t address, uint64_t status, unsigned int right)
{
	uint64_t physical;

	machine.accesses = 0;
	return hspv_walk(machine_cpu(LINUX_HART), satp, status, address, right, &physical) ==
			       HSPV_WALK_OK
		       ? physical
		       : NONE;
}

static uint64_t load(uint64_t address)
{
	return walk(address, FROM_SUPERVISOR, HSPV_R);
}

static void every_page_size_of_every_mode_reads_each_entry_once(void **state)
{
	(void)state;
	for (unsigned int levels = 3; levels <= 5; levels++)
		for (unsigned int level = 0; level < levels; level++) {
			uint64_t size = 1UL << (12 + 9 * level);

			map(levels, level, ADDRESS, 3 * size, V | R | ACCESSED_DIRTY);
			assert_int_equal(load(ADDRESS), 3 * size + ADDRESS % size);
			assert_int_equal(machine.accesses, levels - level);
			assert_int_equal(load(ADDRESS ^ size), NONE);
			for (unsigned int bit = 12 + 9 * levels; bit < 64; bit++)
				assert_int_equal(load(ADDRESS ^ 1UL << bit), NONE);
			map(levels, level, ADDRESS, size + 0x1000, V | R | ACCESSED_DIRTY);
			assert_int_equal(load(ADDRESS) == NONE, level > 0);
		}
}

static void bare_is_the_identity_and_unknown_modes_map_nothing(void **state)
{
	(void)state;
	map(3, 0, ADDRESS, PAGE, V | R | ACCESSED_DIRTY);
	for (uint64_t mode = 0; mode < 16; mode++) {
		satp = mode << 60 | LINUX_RAM >> 12;
		if (mode < 8 || mode > 10)
			assert_int_equal(load(ADDRESS), mode ? NONE : ADDRESS);
	}
}

static void napot_pages_and_memory_types_translate(void **state)
{
	(void)state;
	for (uint64_t type = 0; type < 3; type++) {
		map(3, 0, ADDRESS, PAGE, type << 61 | V | R | ACCESSED_DIRTY);
		assert_int_equal(load(ADDRESS), PAGE + 0xabc);
		map(3, 0, ADDRESS, PAGE + 0x8000, 1UL << 63 | type << 61 | V | R | ACCESSED_DIRTY);
		assert_int_equal(load(ADDRESS), PAGE + 0x7abc);
	}
}

static void rights_follow_the_mode_sum_and_mxr(void **state)
{
	(void)state;
	for (unsigned int flags = 0; flags < 32; flags++)
		for (unsigned int bits = 0; bits < 8; bits++) {
			bool user = bits & 1, sum = bits & 2, mxr = bits & 4;
			uint64_t status = (user ? 0 : FROM_SUPERVISOR) | (uint64_t)sum << 18 |
					  (uint64_t)mxr << 19;
			bool valid = (flags & V) && (flags & (R | W)) != W;
			bool same = valid && user == !!(flags & U),
			     data = same || (valid && !user && sum);

			map(3, 0, ADDRESS, PAGE, flags | ACCESSED_DIRTY);
			assert_int_equal(walk(ADDRESS, status, HSPV_R) != NONE,
					 data && (flags & (mxr ? R | X : R)));
			assert_int_equal(walk(ADDRESS, status, HSPV_W) != NONE,
					 data && (flags & W));
			assert_int_equal(walk(ADDRESS, status, HSPV_X) != NONE,
					 same && (flags & X));
		}
}

static void a_table_outside_the_partitions_ram_is_never_read(void **state)
{
	static const uint64_t tables[] = { LINUX_RAM - 0x1000, RT_RAM, LINUX_DEVICE, PLIC_BASE };

	(void)state;
	hspv_for_each(table, tables, 4) {
		for (unsigned int level = 1; level < 5; level++) {
			map(5, level, 0, *table, V);
			assert_int_equal(load(0), NONE);
			assert_int_equal(machine.accesses, 5 - level);
		}
		satp = 8UL << 60 | *table >> 12;
		assert_int_equal(load(0), NONE);
		assert_int_equal(machine.accesses, 0);
	}
	map(3, 1, ADDRESS, LINUX_HOLE, V);
	assert_int_equal(load(ADDRESS), NONE);
}

static void a_trapped_access_is_judged_by_its_physical_address(void **state)
{
	struct hspv_regs regs = { .x = { [10] = 3, [11] = 0x5028 } };

	(void)state;
	map(4, 0, 0x5000, PLIC_BASE, V | R | W | ACCESSED_DIRTY);
	assert_int_equal(machine_fault(LINUX_HART, &regs, satp, SW_A0_A1, true), HSPV_RESUME);
	assert_int_equal(machine.plic.priority[10], 3);
	map(4, 0, 0x5000, RT_RAM, V | R | W | ACCESSED_DIRTY);
	assert_int_equal(machine_fault(LINUX_HART, &regs, satp, SW_A0_A1, true), HSPV_FAULT);
	assert_non_null(strstr(
		fake_uart_take(&machine.uart),
		"[hspv] linux: denied store at pc 0x80010100, address 0x80021028, owner rt\r\n"));
	map(4, 0, 0x5000, PLIC_BASE, V | R | ACCESSED_DIRTY);
	assert_int_equal(machine_fault(LINUX_HART, &regs, satp, SW_A0_A1, true), HSPV_FAULT);
	assert_console("[hspv] linux: denied store at pc 0x80010100, virtual address 0x5028\r\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		machine_test(every_page_size_of_every_mode_reads_each_entry_once),
		machine_test(bare_is_the_identity_and_unknown_modes_map_nothing),
		machine_test(napot_pages_and_memory_types_translate),
		machine_test(rights_follow_the_mode_sum_and_mxr),
		machine_test(a_table_outside_the_partitions_ram_is_never_read),
		machine_test(a_trapped_access_is_judged_by_its_physical_address),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
