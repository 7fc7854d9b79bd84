/* SPDX-License-Identifier: BSD-2-Clause */
/* The shortcut beside the plain path. Host memory stands in for the PLIC and for page tables. */
#include <hspv/shortcut.h>

#include "core/virq.h"
#include "drivers/plic/registers.h"
#include "support/machine.h"

#define WORDS 1024
#define TABLE 0x01U
#define KERNEL_DATA 0xc7U
#define VIRTUAL UINT64_C(0x40202000) /* Index 1, 1 and 2 in the last three levels. */

static _Alignas(4096) uint32_t plic[4 * WORDS];
static _Alignas(4096) uint64_t tables[5][512];
static struct hspv_shortcut shortcut;

static void prepare(unsigned int hart)
{
	hspv_shortcut_prepare(machine_cpu(hart), &shortcut);
	shortcut.plic = (uintptr_t)plic;
	memset(plic, 0, sizeof(plic));
}

static void it_stores_exactly_what_the_plain_path_does(void **state)
{
	(void)state;
	for (unsigned int hart = LINUX_HART; hart <= RT_HART; hart += RT_HART - LINUX_HART) {
		prepare(hart);
		for (uint64_t word = 0; word < HSPV_COUNT(plic); word++) {
			uint32_t value = word < WORDS ? FAKE_PLIC_LEVELS : UINT32_MAX;
			bool done =
				hspv_shortcut_store(&shortcut, value, (uintptr_t)&plic[word], 0);

			machine_store(hart, PLIC_BASE + 4 * word, value);
			assert_int_equal(plic[word], machine_load(hart, PLIC_BASE + 4 * word));
			assert_int_equal(done, plic[word] != 0);
		}
	}
}

static uint64_t entry(const void *page, uint64_t flags)
{
	return (uintptr_t)page >> 2 | flags;
}

/* To rt's source 11. */
static bool stores_through(uint64_t levels, uint64_t leaf)
{
	static const unsigned int indices[] = { 0, 0, 1, 1, 2 };

	for (unsigned int level = 0; level < 4; level++)
		tables[level][indices[level]] = entry(tables[level + 1], TABLE);
	tables[4][indices[4]] = leaf;
	plic[11] = 0;
	return hspv_shortcut_store(&shortcut, 5, VIRTUAL + 44,
				   (levels + 5) << 60 | (uintptr_t)tables[5 - levels] >> 12) &&
	       plic[11] == 5;
}

static void only_a_kernel_mapping_in_its_own_tables_counts(void **state)
{
	static const uint64_t spoilers[] = { 0x01, 0x02, 0x04, 0x10, UINT64_C(1) << 63 };

	(void)state;
	prepare(RT_HART);
	assert_true(shortcut.ram[0].base == RT_RAM && shortcut.ram[0].size == RAM_END - RT_RAM &&
		    !shortcut.ram[1].size);
	for (uint64_t levels = 3; levels <= 5; levels++) {
		for (uint64_t foreign = 5 - levels; foreign < 5; foreign++) {
			shortcut.ram[0] =
				(struct hspv_shortcut_range){ (uintptr_t)tables, 4096 * foreign };
			shortcut.ram[3] = (struct hspv_shortcut_range){
				(uintptr_t)tables + 4096 * (foreign + 1), 4096 * (4 - foreign)
			};
			assert_false(stores_through(levels, entry(plic, KERNEL_DATA)));
		}
		shortcut.ram[3] = (struct hspv_shortcut_range){ (uintptr_t)tables, sizeof(tables) };
		assert_true(stores_through(levels, entry(plic, KERNEL_DATA)));
		assert_false(stores_through(levels, entry(plic, TABLE)));
		hspv_for_each(spoiler, spoilers, HSPV_COUNT(spoilers))
			assert_false(stores_through(levels, entry(plic, KERNEL_DATA) ^ *spoiler));
	}
}

static struct hspv_virq *prepare_with_link(void)
{
	static struct hspv_link_end ends[] = { { .owner = MACHINE_RT, .source = 11 },
					       { .owner = MACHINE_LINUX, .source = 68 } };

	machine.plan.link_ends = ends;
	machine.plan.link_end_count = 2;
	machine_reboot();
	prepare(RT_HART);
	return machine_cpu(RT_HART)->guest->virqs;
}

static void a_links_priority_stays_out_of_the_plic(void **state)
{
	(void)state;
	prepare_with_link();
	assert_true(hspv_shortcut_store(&shortcut, UINT32_MAX, (uintptr_t)&plic[11], 0));
	assert_int_equal(plic[11], 0);
	assert_int_equal(machine_load(RT_HART, PLIC_BASE + 4 * 11), FAKE_PLIC_LEVELS);
	assert_false(hspv_shortcut_store(&shortcut, 1, (uintptr_t)&plic[68], 0));
	assert_int_equal(machine_load(LINUX_HART, PLIC_BASE + 4 * 68), 0);
}

static void a_store_that_may_raise_a_links_interrupt_is_left_to_the_plain_path(void **state)
{
	struct hspv_virq *line = prepare_with_link();
	uint64_t enables = (uintptr_t)plic + hspv_plic_enable(machine.harts[RT_HART].context);

	(void)state;
	for (unsigned int level = 0; level < 2; level++) {
		line->level = level;
		assert_int_equal(hspv_shortcut_store(&shortcut, 1, (uintptr_t)&plic[11], 0),
				 !level);
		assert_int_equal(hspv_shortcut_store(&shortcut, 1 << 11, enables, 0), !level);
		assert_true(hspv_shortcut_store(&shortcut, 1, (uintptr_t)&plic[32], 0));
		assert_true(hspv_shortcut_store(&shortcut, 1, enables + 4, 0));
	}
	/* Another hart has lowered the line, and this one still shows its guest the interrupt. */
	line->level = 0;
	machine_cpu(RT_HART)->claim_closed = true;
	assert_false(hspv_shortcut_store(&shortcut, 0, enables, 0));
}

static void a_misaligned_store_is_only_located(void **state)
{
	uint64_t address = (uintptr_t)&plic[11];

	(void)state;
	prepare(RT_HART);
	for (uint64_t offset = 1; offset < 4; offset++)
		assert_int_equal(hspv_shortcut_store_or_locate(&shortcut, 5, address + offset, 0),
				 address + offset);
	assert_int_equal(plic[11], 0);
	/* A negative result would say that the store has been made. */
	assert_int_equal(hspv_shortcut_store_or_locate(&shortcut, 5, UINT64_C(1) << 63, 0), 0);
}

static void enable_words_at_the_start_of_a_page_are_left_to_the_plain_path(void **state)
{
	(void)state;
	machine.context_owners[0] = MACHINE_RT;
	prepare(RT_HART);
	assert_false(hspv_shortcut_store(&shortcut, 1, (uintptr_t)plic + hspv_plic_enable(0), 0));
}

static void a_page_counts_only_for_the_mode_that_it_is_for(void **state)
{
	uint64_t satp = UINT64_C(8) << 60 | (uintptr_t)tables[2] >> 12;

	(void)state;
	prepare(RT_HART);
	shortcut.ram[0] = (struct hspv_shortcut_range){ (uintptr_t)tables, sizeof(tables) };
	for (int user = 0; user < 2; user++) {
		assert_int_equal(stores_through(3, entry(plic, KERNEL_DATA | (user ? 0x10 : 0))),
				 !user);
		assert_int_equal(hspv_shortcut_locate(&shortcut, 0, VIRTUAL + 9, satp),
				 user ? (uintptr_t)plic + 9 : 0);
		assert_int_equal(
			hspv_shortcut_locate(&shortcut, FROM_SUPERVISOR, VIRTUAL + 9, satp),
			user ? 0 : (uintptr_t)plic + 9);
	}
}

static void a_call_skips_the_gate_only_if_that_would_forward_it(void **state)
{
	static const uint64_t extensions[] = { 0, 0x10, 0x54494d45, 0x48534d, 0x53525354 };
	unsigned int count = 0;

	(void)state;
	for (int watches = 0; watches < 2; watches++) {
		machine.partitions[MACHINE_RT].watchdog = watches ? MACHINE_TIMEBASE : 0;
		machine.plan.control = (struct hspv_range){ LINUX_RAM - 0x1000, LINUX_RAM };
		machine_reboot();
		prepare(RT_HART);
		hspv_for_each(extension, extensions, HSPV_COUNT(extensions)) {
			for (uint64_t function = 0; function < 8; function++) {
				if (!hspv_shortcut_call(&shortcut, *extension, function))
					continue;
				assert_int_equal(sbi(RT_HART, *extension, function, 0).verdict,
						 HSPV_FORWARD);
				count++;
			}
		}
	}
	assert_int_equal(count, 4 + 3);
}

static void tables_are_read_only_in_whole_pages_of_private_ram(void **state)
{
	static struct hspv_area areas[] = {
		{ .range = { 0x1000, 0x2000 }, .kind = HSPV_AREA_DEVICE, .rights = HSPV_RW },
		{ .range = { 0x2000, 0x3000 }, .kind = HSPV_AREA_RAM, .rights = HSPV_X },
		{ .range = { 0x3000, 0x4000 },
		  .kind = HSPV_AREA_RAM,
		  .rights = HSPV_RW,
		  .shared = true },
		{ .range = { 0x4800, 0x6800 }, .kind = HSPV_AREA_RAM, .rights = HSPV_R },
	};

	(void)state;
	machine.partitions[MACHINE_RT].areas = areas;
	machine.partitions[MACHINE_RT].area_count = HSPV_COUNT(areas);
	prepare(RT_HART);
	assert_int_equal(shortcut.ram[0].base, 0x5000);
	assert_int_equal(shortcut.ram[0].size, 0x1000);
	assert_int_equal(shortcut.ram[1].size, 0);
}

static void a_large_page_counts_only_if_it_is_writable(void **state)
{
	uint64_t within = (uintptr_t)&plic[11] % 0x200000, page = (uintptr_t)&plic[11] - within;
	uint64_t satp = UINT64_C(8) << 60 | (uintptr_t)tables[0] >> 12;

	(void)state;
	prepare(RT_HART);
	shortcut.ram[0] = (struct hspv_shortcut_range){ (uintptr_t)tables, sizeof(tables) };
	tables[0][0] = entry(tables[1], TABLE);
	tables[1][0] = page >> 2 | (KERNEL_DATA & ~0x04U);
	assert_false(hspv_shortcut_store(&shortcut, 5, within, satp));
	tables[1][0] = page >> 2 | KERNEL_DATA;
	assert_true(hspv_shortcut_store(&shortcut, 5, within, satp));
	assert_int_equal(plic[11], 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		machine_test(it_stores_exactly_what_the_plain_path_does),
		machine_test(only_a_kernel_mapping_in_its_own_tables_counts),
		machine_test(a_links_priority_stays_out_of_the_plic),
		machine_test(a_store_that_may_raise_a_links_interrupt_is_left_to_the_plain_path),
		machine_test(a_misaligned_store_is_only_located),
		machine_test(enable_words_at_the_start_of_a_page_are_left_to_the_plain_path),
		machine_test(a_page_counts_only_for_the_mode_that_it_is_for),

		machine_test(a_call_skips_the_gate_only_if_that_would_forward_it),
		machine_test(tables_are_read_only_in_whole_pages_of_private_ram),
		machine_test(a_large_page_counts_only_if_it_is_writable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
