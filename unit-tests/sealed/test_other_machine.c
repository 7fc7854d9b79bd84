/* SPDX-License-Identifier: BSD-2-Clause */
/* A sealed plan is refused on a machine that is not the one that it was made for. */
#include "base/sha256.h"
#include "support/machine.h"
#include "support/sealed_systems.h"
#include "support/sealing.h"
#include "support/soc.h"

#define FIRST_SEGMENT 0x20005d00UL
#define SEED "[0102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f20]"

static struct planned booted;
static struct hspv_hart_facts harts[4];
static uint64_t segment, missing_ram;

static bool read_machine(void *context, uint64_t address, unsigned int width, uint64_t *value)
{
	(void)context;
	*value = address == FIRST_SEGMENT ? segment : 0;
	if (address == FIRST_SEGMENT || address >= FIRMWARE_RAM)
		return address != missing_ram;
	return machine.port.read(NULL, address, width, value);
}

static int setup(void **state)
{
	segment = missing_ram = 0;
	return soc_setup(state);
}

static struct planned *compile(const char *change, const char *more)
{
	static char source[SOURCE_SIZE];

	source[0] = '\0';
	source_add(source, TWO_PARTITIONS "%s %s", change, more);
	return trees_compile(CONTEXTS_MONITOR, source);
}

/*
 * Seals TWO_PARTITIONS with @change, as a tool that sees no machine. Returns the input of a
 * firmware on the machine that was meant, whose boot loader has added @fixups to the tree.
 */
static struct hspv_input *prepare(const char *change, const char *fixups)
{
	static uint8_t plan[0x8000];
	const struct sealed_tree *sealed = sealing_seal(&compile(change, "")->input);
	size_t size;

	assert_non_null(sealed);
	size = sealed->size;
	memcpy(plan, sealed->plan, size);
	for (unsigned int id = 0; id < HSPV_COUNT(harts); id++)
		harts[id] = (struct hspv_hart_facts){ .id = id,
						      .granule = 4,
						      .address_limit = UINT64_C(1) << 36,
						      .entries = 16,
						      .free = 16,
						      .supervisor = id > 0 };
	booted = (struct planned){
		sealing_insert(compile(change, fixups)->input.tree, plan, size)->input,
		.arena_size = 0x20000
	};
	booted.input.firmware_base = 0x80000000;
	booted.input.firmware_used = 0x80000;
	booted.input.tree_address = 0xbf000000;
	booted.input.next_address_known = true;
	booted.input.next_address = 0x80200000;
	booted.input.harts = harts;
	booted.input.hart_count = HSPV_COUNT(harts);
	booted.input.read = read_machine;
	return &booted.input;
}

static void assert_boots(void)
{
	trees_run(&booted);
	assert_outcome(&booted, HSPV_ACCEPTED);
}

static void assert_refused_as(const char *code, const char *words)
{
	trees_run(&booted);
	assert_outcome(&booted, HSPV_REFUSED);
	assert_finding(&booted, code, "", "", words);
}

static void assert_differs(const char *words)
{
	assert_refused_as("plan-mismatch", words);
}

static void the_machine_that_was_meant_boots_with_the_plans_warnings(void **state)
{
	(void)state;
	prepare("&rtc { dma-coherent; };", "");
	assert_boots();
	assert_finding(&booted, "dma-unconfined", "/soc/rtc@10020000", "", "not isolated");
	assert_finding(&booted, "sealed", "", "",
		       "nothing that a boot loader has added to the tree [");
}

static void harts_and_ram_in_the_boot_tree_are_compared(void **state)
{
	static const char *const cases[][2] = {
		{ "&cpu2 { status = \"disabled\"; };", "the sealed plan has hart 2, and the boot" },
		{ "&{/cpus} { cpu@9 { device_type = \"cpu\"; reg = <9>; }; };",
		  "the boot tree has hart 9" },
		{ "&ram { reg = <0 0x80000000 0 0x80000000>; };",
		  "the boot tree has RAM 0x80000000-0xffffffff" },
		{ "&ram { status = \"disabled\"; };",
		  "the sealed plan has RAM 0x80000000-0xbfffffff" },
		{ "&soc { memory@c0000000 { device_type = \"memory\"; reg = <0xc0000000 0x1000>; "
		  "}; };",
		  "the boot tree has RAM 0xc0000000-0xc0000fff" },
		{ "/ { reserved-memory { #address-cells = <1>; #size-cells = <1>; ranges;"
		  "log@a0000000 { reg = <0xa0000000 0x1000>; }; }; };",
		  "the boot tree has reserved RAM 0xa0000000-0xa0000fff" },
		{ "/ { compatible = \"acme,other\"; };", "another board" },
		{ "&{/cpus} { timebase-frequency = <0x123>; };", "timebase-frequency is 0x123" },
	};

	(void)state;
	hspv_for_each(each, cases, HSPV_COUNT(cases)) {
		prepare("", (*each)[0]);
		assert_differs((*each)[1]);
	}
}

static void a_new_entry_of_the_reservation_block_is_a_difference(void **state)
{
	struct hspv_input *input = prepare("", "");
	void *tree = (void *)input->tree;

	(void)state;
	input->tree_size += 16;
	assert_int_equal(fdt_open_into(tree, tree, (int)input->tree_size), 0);
	assert_int_equal(fdt_add_mem_rsv(tree, 0xa0000000, 0x2000), 0);
	assert_differs("the boot tree has reserved RAM 0xa0000000-0xa0001fff");
}

#define NESTED_4(inner) "n { n { n { n {" inner "}; }; }; };"
#define NESTED_16(inner) NESTED_4(NESTED_4(NESTED_4(NESTED_4(inner))))
#define LAST_BANK "last { device_type = \"memory\"; reg = <0 0xc0000000 0 0x1000>; };"

/* Every fact of the plan comes before the flaw, and one that the plan lacks comes after it. */
static void a_boot_tree_that_cannot_be_read_to_its_end_is_refused(void **state)
{
	uint8_t *tree;

	(void)state;
	prepare("", "/ {" NESTED_16(NESTED_16("")) LAST_BANK "};");
	assert_refused_as("bad-tree", "damaged, or nested more than 32");
	tree = (uint8_t *)prepare("", "/ {" LAST_BANK "};")->tree;
	fdt32_st(tree + fdt_off_dt_struct(tree) + fdt_path_offset(tree, "/last"), 0xbad);
	assert_refused_as("bad-tree", "damaged, or nested more than 32");
	/* With the root, these are just the 32 levels that a tree may have. */
	prepare("", "/ {" NESTED_16(NESTED_4(NESTED_4(NESTED_4("n { n { n { }; }; };")))) "};");
	assert_boots();
}

static void the_same_ram_may_be_written_another_way(void **state)
{
	(void)state;
	prepare("", "/ { memory { device_type = \"memory\";"
		    "reg = <0 0x80000000 0 0x40000000 0 0 0 0>; }; };");
	assert_boots();
}

static void ram_that_does_not_answer_is_a_difference(void **state)
{
	(void)state;
	prepare("", "");
	missing_ram = 0xbffffffc;
	assert_differs("RAM at 0xbffffffc, where nothing answers");
}

/* The plan counts on 8 entries of 4 KiB, and hart 0 is parked. */
static void each_harts_pmp_is_compared(void **state)
{
	(void)state;
#define DIFFERS(edit, words) (prepare("", ""), (edit), assert_differs(words))
	DIFFERS(booted.input.hart_count = 3, "hart 3 has not come out of reset");
	DIFFERS(harts[2].supervisor = false, "hart 2 has no S-mode");
	DIFFERS(harts[2].free = 7, "hart 2 has fewer free PMP entries; the plan was sealed for 8");
	DIFFERS(harts[1].granule = 8192, "hart 1 has a coarser PMP granule");
	DIFFERS(harts[3].address_limit = 0x80000000, "hart 3 has a PMP that does not reach");
	DIFFERS(harts[3].locked_count = 1,
		"hart 3 has PMP entries that an earlier stage has locked");
	DIFFERS(harts[3].first_free = 1, "has locked");
	DIFFERS(harts[3].lockdown = true, "has locked");
	prepare("", "");
	harts[1].granule = 4096;
	harts[2].free = 8;
	harts[0].locked_count = 1;
	assert_boots();
}

static void the_firmwares_place_and_size_are_compared(void **state)
{
	static const struct hspv_range uart = { 0x10010000, 0x10010008 };
	size_t used;

	(void)state;
	prepare("", "")->firmware_base = 0x80100000;
	assert_differs(
		"the firmware's address is 0x80100000, and the plan was sealed for 0x80000000");
	booted.input.firmware_base = 0;
	booted.input.firmware_base_known = true;
	assert_differs("the firmware's address is 0x0,");
	prepare("", "")->next_address = 0x80400000;
	assert_differs("the next stage's address is 0x80400000");
	prepare("&linux { next-addr = <0 0x80200000>; };", "")->next_address = 0;
	assert_boots();
	used = booted.arena_used + hspv_runtime_size(&booted.plan);
	booted.input.firmware_used = HSPV_DEFAULT_FIRMWARE_SIZE - used;
	assert_boots();
	booted.input.firmware_used++;
	assert_refused_as("firmware-size", "does not hold");
	booted.input.firmware_used = 0x80000;
	booted.arena_size = used - 8;
	assert_refused_as("firmware-size", "does not hold");

	/* An M-mode guest's page tables are at the top. */
	prepare(SEALED_MACHINE_MODE, "");
	assert_boots();
	booted.input.firmware_used =
		HSPV_DEFAULT_FIRMWARE_SIZE - booted.arena_used - hspv_runtime_size(&booted.plan);
	assert_refused_as("firmware-size", "does not hold");

	prepare("", "")->reserved = &uart;
	booted.input.reserved_count = 1;
	assert_differs("gives away /soc/serial@10010000");
	prepare(SEALED_NMI, "")->no_events = true;
	assert_refused_as("not-supported", "needs NMIs");
}

static void planning_at_boot_also_believes_a_firmware_at_address_0(void **state)
{
	struct planned *t = compile("", "");

	(void)state;
	t->input.firmware_base_known = true;
	trees_run(t);
	assert_int_equal(t->plan.firmware.base, 0);
	assert_int_equal(t->plan.firmware.end, HSPV_DEFAULT_FIRMWARE_SIZE);
}

static void dram_segments_are_compared(void **state)
{
	(void)state;
	fake_ccache_run_hss(&soc.cache);
	prepare(SEALED_POLARFIRE, "");
	assert_boots();
	segment = 0x80007f00;
	assert_differs(
		"segment register at 0x20005d00 holds 0x7f00, and the plan was sealed for 0x7f80");
	prepare(SEALED_POLARFIRE "&config { hspv,dram-segments = <0x7f00 0 0 0 0 0>; };", "");
	assert_boots();
}

static void cache_ways_are_compared(void **state)
{
	(void)state;
	prepare(SEALED_POLARFIRE, "");
	assert_boots();
	soc.cache.way_enable = 10;
	assert_differs(
		"16 ways of 0x20000 bytes with 11 enabled, and the plan was sealed for 16 of "
		"0x20000 with 12 to 12 enabled");
	soc.cache.way_enable = 12;
	assert_differs("with 13 enabled");
	fake_ccache_run_hss(&soc.cache);
	assert_boots();
	/* This HSS has a larger scratchpad. */
	hspv_for_each(mask, soc.cache.masks, soc.cache.mask_count)
		*mask &= 0x7f;
	assert_differs("cache ways 0x80, which hold an earlier stage's scratchpad");
}

static void ways_that_the_plan_enables_may_be_so_already_and_hold_no_tree(void **state)
{
	(void)state;
	prepare(CCACHE, "")->tree_address = 0x08010000;
	assert_differs("the boot tree is in LIM");
	booted.input.tree_address = 0xbf000000;
	assert_boots();
	soc.cache.way_enable = 15;
	assert_boots();
	/* The FU540's table has SiFive's boot loader, and U-Boot's SPL enables fewer ways. */
	soc.cache.way_enable = 0;
	prepare(FU540 WAYS(rt, 0xc0), "");
	assert_boots();
}

static void a_locked_dma_window_starts_nothing(void **state)
{
	(void)state;
	fake_ccache_run_hss(&soc.cache);
	prepare(SEALED_POLARFIRE, "");
	assert_boots();
	soc.t = &booted;
	assert_true(soc_apply());
	soc.mpu.entries[GEM1][3] = MPU_ALLOW_ALL | MPU_LOCK;
	assert_false(soc_apply());
	assert_non_null(strstr(soc.refusal, "no earlier stage has locked it"));
}

static void seeds_come_from_the_boot_tree_if_the_plan_has_room(void **state)
{
	uint8_t key[HSPV_SHA256_SIZE];

	(void)state;
	memcpy(key,
	       trees_plan(TWO_PARTITIONS "&{/chosen} { rng-seed = " SEED "; };")->plan.seed_key,
	       sizeof(key));
	prepare("&{/chosen} { rng-seed; };", "&{/chosen} { rng-seed = " SEED "; };");
	assert_boots();
	assert_memory_equal(booted.plan.seed_key, key, sizeof(key));
	assert_finding(&booted, "sealed", "", "", "but a seed");
	prepare("&{/chosen} { rng-seed = " SEED "; };",
		"&{/chosen} { /delete-property/ rng-seed; };");
	assert_boots();
	assert_null(booted.plan.seed_key);
	assert_null(
		memmem(booted.input.tree, booted.input.tree_size, "\x01\x02\x03\x04\x05\x06", 6));
	prepare("", "&{/chosen} { rng-seed = " SEED "; };");
	assert_boots();
	assert_null(booted.plan.seed_key);
}

static void a_partition_that_asks_for_the_boot_tree_gets_its_own_there(void **state)
{
	(void)state;
	prepare("&linux { next-arg1 = <0 0xbf000000>; };", "");
	assert_boots();
	assert_int_equal(booted.plan.partitions[LINUX].tree_slot.base, 0xbf000000);
}

#define test(function) cmocka_unit_test_setup(function, setup)

int main(void)
{
	const struct CMUnitTest tests[] = {
		test(the_machine_that_was_meant_boots_with_the_plans_warnings),
		test(harts_and_ram_in_the_boot_tree_are_compared),
		test(a_new_entry_of_the_reservation_block_is_a_difference),
		test(a_boot_tree_that_cannot_be_read_to_its_end_is_refused),
		test(the_same_ram_may_be_written_another_way),
		test(ram_that_does_not_answer_is_a_difference),
		test(each_harts_pmp_is_compared),
		test(the_firmwares_place_and_size_are_compared),
		test(planning_at_boot_also_believes_a_firmware_at_address_0),
		test(dram_segments_are_compared),
		test(cache_ways_are_compared),
		test(ways_that_the_plan_enables_may_be_so_already_and_hold_no_tree),
		test(a_locked_dma_window_starts_nothing),
		test(seeds_come_from_the_boot_tree_if_the_plan_has_room),
		test(a_partition_that_asks_for_the_boot_tree_gets_its_own_there),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
