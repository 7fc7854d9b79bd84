/* SPDX-License-Identifier: BSD-2-Clause */
/* The tree that each partition is given. */
#include <string.h>

#include "support/trees.h"

#define UART1 "/soc/serial@10010000"

static struct planned *t;

static void plan(const char *source)
{
	t = trees_plan(source);
	assert_outcome(t, HSPV_ACCEPTED);
	hspv_for_each(partition, t->plan.partitions, t->plan.partition_count)
		assert_int_equal(fdt_check_full(partition->tree, partition->tree_size), 0);
}

static bool has(unsigned int owner, const char *path)
{
	return fdt_path_offset(t->plan.partitions[owner].tree, path) >= 0;
}

static const void *get(unsigned int owner, const char *path, const char *name)
{
	const void *tree = t->plan.partitions[owner].tree;

	assert_true(has(owner, path));
	return fdt_getprop(tree, fdt_path_offset(tree, path), name, NULL);
}

static uint32_t cell(unsigned int owner, const char *path, const char *name, unsigned int index)
{
	const fdt32_t *cells = get(owner, path, name);

	assert_non_null(cells);
	return fdt32_ld(cells + index);
}

static void foreign_things_are_gone(void **state)
{
	(void)state;
	plan(TWO_PARTITIONS
	     "&cpu3 { opensbi-domain = <&rt>; }; &uart1 { status = \"disabled\"; };");
	assert_int_equal(cell(RT, "/memory", "reg", 1), 0x90000000);
	assert_int_equal(cell(RT, "/memory", "reg", 3), 0x1000000);
	assert_int_equal(cell(LINUX, "/memory@80100000", "reg", 3), 0xff00000);
	assert_int_equal(cell(LINUX, "/memory@91000000", "reg", 3), 0x2f000000);
	assert_false(has(LINUX, "/memory@80000000") || has(LINUX, "/memory@90000000"));
	assert_string_equal(get(LINUX, "/cpus/cpu@3", "status"), "disabled");
	assert_string_equal(get(RT, "/cpus/cpu@1", "status"), "disabled");
	assert_null(get(RT, "/cpus/cpu@3", "status"));
	assert_null(get(RT, "/cpus/cpu@3", "opensbi-domain"));
	assert_int_equal(fdt_boot_cpuid_phys(t->plan.partitions[RT].tree), 3);
	assert_string_equal(get(RT, UART1, "status"), "okay");
	assert_false(has(LINUX, UART1) || has(RT, "/soc/rtc"));
	assert_null(get(LINUX, "/aliases", "serial1"));
	assert_null(get(RT, "/aliases", "serial0"));
	assert_string_equal(get(RT, "/aliases", "serial1"), UART1);
	assert_string_equal(get(RT, "/chosen", "stdout-path"), UART1);
	assert_string_equal(get(LINUX, "/chosen", "stdout-path"), "serial0:115200");
	for (unsigned int owner = RT; owner <= LINUX; owner++)
		assert_false(has(owner, "/poweroff") || has(owner, "/soc/syscon") ||
			     has(owner, "/soc/clint") || has(owner, CONFIG_PATH));
}

static void contexts_keep_their_positions(void **state)
{
	(void)state;
	plan(TWO_PARTITIONS);
	for (unsigned int i = 0; i < 7; i++) {
		assert_int_equal(cell(RT, "/soc/plic", "interrupts-extended", 2 * i + 1),
				 i == 6 ? 9 : UINT32_MAX);
		assert_int_equal(cell(LINUX, "/soc/plic", "interrupts-extended", 2 * i + 1),
				 i == 2 || i == 4 ? 9 : UINT32_MAX);
	}
}

static void a_shared_region_is_no_map(void **state)
{
	(void)state;
	plan(TWO_PARTITIONS "&config {" REGION(
		"x",
		"base = <0 0xa0000000>; order = <16>; hspv,shared;") "}; &rt { regions = <&x 0x18 "
								     "&rt_ram 0x38>; }; &linux { "
								     "regions = <&x 0x08>; };");
	for (unsigned int owner = RT; owner <= LINUX; owner++) {
		assert_non_null(get(owner, "/reserved-memory/hspv-shared@a0000000", "no-map"));
		assert_false(has(owner, "/memory@a0000000"));
	}
	assert_int_equal(t->plan.partitions[RT].argument, 0x90fff000);
}

static void a_foreign_clock_of_known_rate_becomes_fixed(void **state)
{
	const void *tree;
	int clock;

	(void)state;
	plan(TWO_PARTITIONS
	     "&rtc { #clock-cells = <1>; }; &uart1 { clocks = <&rtc 5>;"
	     "assigned-clocks = <&rtc 4 &rtc 5>; assigned-clock-rates = <1 1843200>; };");
	tree = t->plan.partitions[RT].tree;
	clock = fdt_node_offset_by_phandle(tree, cell(RT, UART1, "clocks", 0));
	assert_int_equal(fdt_node_check_compatible(tree, clock, "fixed-clock"), 0);
	assert_int_equal(fdt32_ld(fdt_getprop(tree, clock, "clock-frequency", NULL)), 1843200);
	assert_null(get(RT, UART1, "assigned-clock-rates"));
	assert_string_equal(get(LINUX, "/chosen", "bootargs"), "clk_ignore_unused");
}

static void other_foreign_references_are_dropped(void **state)
{
	(void)state;
	plan(TWO_PARTITIONS
	     "&rtc { #clock-cells = <0>; #gpio-cells = <1>; };"
	     "&uart1 { clocks = <&rtc>; clock-names = \"a\"; cts-gpios = <&rtc 1>; };"
	     "/ { led { gpios = <&rtc 2>; }; };");
	assert_null(get(RT, UART1, "clocks"));
	assert_null(get(RT, UART1, "clock-names"));
	assert_null(get(RT, UART1, "cts-gpios"));
	assert_finding(t, "crossing", UART1, "clocks", "lacks the reference");
	assert_true(has(LINUX, "/led") && !has(RT, "/led"));
}

static void only_the_payloads_owner_gets_the_previous_stage_arguments(void **state)
{
	(void)state;
	plan(TWO_PARTITIONS
	     "&{/chosen} { bootargs = \"quiet\"; rng-seed = <1>;"
	     "linux,initrd-start = <0x8f000000>; linux,initrd-end = <0x90000000>; };");
	assert_string_equal(get(LINUX, "/chosen", "bootargs"), "quiet");
	assert_int_equal(cell(LINUX, "/chosen", "linux,initrd-start", 0), 0x8f000000);
	assert_null(get(RT, "/chosen", "bootargs"));
	assert_null(get(RT, "/chosen", "rng-seed"));
	assert_null(get(RT, "/chosen", "linux,initrd-start"));
	plan(TWO_PARTITIONS
	     "&{/chosen} { bootargs = \"quiet\"; }; &linux { hspv,bootargs = \"a\"; };");
	assert_string_equal(get(LINUX, "/chosen", "bootargs"), "a");
}

static void the_slot_avoids_all_that_is_known(void **state)
{
	(void)state;
	plan(TWO_PARTITIONS
	     "&{/chosen} { linux,initrd-start = <0x8f000000>; linux,initrd-end = <0x90000000>; };"
	     "/ { reserved-memory { #address-cells = <2>; #size-cells = <2>; ranges;"
	     "x { reg = <0 0x8e000000 0 0x1000000>; }; }; };");
	assert_int_equal(t->plan.partitions[LINUX].argument, 0x8dffe000);
	assert_true(has(LINUX, "/reserved-memory/x") && !has(RT, "/reserved-memory/x"));
	t->input.tree_address = 0x8dffe800;
	assert_int_equal(trees_run(t), HSPV_ACCEPTED);
	assert_int_equal(t->plan.partitions[LINUX].argument, 0x8dffc000);
}

static void the_slot_avoids_the_reservation_block(void **state)
{
	static uint64_t blob[0x1000];

	(void)state;
	plan(TWO_PARTITIONS);
	assert_int_equal(fdt_open_into(t->input.tree, blob, sizeof(blob)), 0);
	assert_int_equal(fdt_add_mem_rsv(blob, 0x8f000000, 0x1000000), 0);
	t->input = (struct hspv_input){ .tree = blob, .tree_size = sizeof(blob) };
	assert_int_equal(trees_run(t), HSPV_ACCEPTED);
	assert_int_equal(fdt_num_mem_rsv(t->plan.partitions[LINUX].tree), 1);
	assert_int_equal(fdt_num_mem_rsv(t->plan.partitions[RT].tree), 0);
	assert_int_equal(t->plan.partitions[LINUX].argument, 0x8effe000);
}

static void no_reservation_is_forgotten_however_many_there_are(void **state)
{
	static uint64_t blob[0x2000];

	(void)state;
	plan(TWO_PARTITIONS);
	assert_int_equal(fdt_open_into(t->input.tree, blob, sizeof(blob)), 0);
	/* Every second page, so that no two merge and no gap holds a tree. */
	for (uint64_t i = 0; i < 1000; i++)
		assert_int_equal(
			fdt_add_mem_rsv(blob, 0x8ffff000 - (i * 7 % 1000) * 0x2000, 0x1000), 0);
	t->input = (struct hspv_input){ .tree = blob, .tree_size = sizeof(blob) };
	assert_int_equal(trees_run(t), HSPV_ACCEPTED);
	assert_int_equal(fdt_num_mem_rsv(t->plan.partitions[LINUX].tree), 1000);
	assert_int_equal(t->plan.partitions[LINUX].tree_slot.end, 0x8ffff000 - 999 * 0x2000);
}

/* @expected lists the ranges of the partition's hspv-foreign nodes. */
static void assert_foreign(unsigned int owner, const char *expected)
{
	static char found[SOURCE_SIZE];
	const void *tree = t->plan.partitions[owner].tree;
	int parent = fdt_path_offset(tree, "/reserved-memory"), node;

	found[0] = 0;
	fdt_for_each_subnode(node, tree, parent)
	{
		const fdt32_t *reg = fdt_getprop(tree, node, "reg", NULL);
		uint64_t base = 0, size = 0;

		if (strncmp(fdt_get_name(tree, node, NULL), "hspv-foreign@", 13) != 0)
			continue;
		for (int i = 0; i < fdt_address_cells(tree, parent); i++)
			base = base << 32 | fdt32_ld(reg++);
		for (int i = 0; i < fdt_size_cells(tree, parent); i++)
			size = size << 32 | fdt32_ld(reg++);
		assert_non_null(fdt_getprop(tree, node, "no-map", NULL));
		source_add(found, "%s%lx-%lx", *found ? " " : "", base, base + size);
	}
	assert_string_equal(found, expected);
}

static void the_firmware_and_foreign_ram_are_no_map(void **state)
{
	(void)state;
	plan(TWO_PARTITIONS);
	assert_foreign(LINUX, "80000000-80100000 90000000-91000000");
	assert_foreign(RT, "80000000-90000000 91000000-c0000000");
	assert_non_null(get(LINUX, "/reserved-memory", "ranges"));

	/* An image, a region of nobody's and a shared one. Neighbours merge. */
	plan(TWO_PARTITIONS
	     "&config {" REGION("image", "base = <0 0x91000000>; order = <20>;") REGION(
		     "idle", "base = <0 0xa0000000>; order = <20>;")
		     REGION("x",
			    "base = <0 0x91100000>; order = <16>; hspv,shared;") "};"
										 "&rt { regions = "
										 "<&x 0x18 &rt_ram "
										 "0x38 &idle 0>; "
										 "hspv,image = "
										 "<&image>; };"
										 "&linux { regions "
										 "= <&x 0x18>; };");
	assert_foreign(LINUX, "80000000-80100000 90000000-91100000 a0000000-a0100000");
	assert_foreign(RT, "80000000-90000000 91000000-91100000 91110000-c0000000");

	plan(TWO_PARTITIONS);
	t->input.firmware_base = 0x8000000;
	t->input.next_address = 0x80200000;
	t->input.next_address_known = true;
	assert_int_equal(trees_run(t), HSPV_ACCEPTED);
	assert_foreign(LINUX, "8000000-8100000 90000000-91000000");
}

static void foreign_ram_overlaps_no_reservation_of_the_board(void **state)
{
	static uint64_t blob[0x1000];
	uint64_t base, size;

	(void)state;
	plan(TWO_PARTITIONS "/ { reserved-memory { #address-cells = <2>; #size-cells = <2>; ranges;"
			    "both { reg = <0 0x8ff00000 0 0x200000>; no-map; };"
			    "off { reg = <0 0x80000000 0 0x200000>; status = \"disabled\"; };"
			    "theirs { reg = <0 0x90800000 0 0x1000>; }; }; };");
	assert_foreign(LINUX, "80000000-80100000 90100000-91000000");
	assert_foreign(RT, "80000000-8ff00000 91000000-c0000000");

	plan(TWO_PARTITIONS);
	assert_int_equal(fdt_open_into(t->input.tree, blob, sizeof(blob)), 0);
	assert_int_equal(fdt_add_mem_rsv(blob, 0x80000000, 0x180000), 0);
	t->input = (struct hspv_input){ .tree = blob, .tree_size = sizeof(blob) };
	assert_int_equal(trees_run(t), HSPV_ACCEPTED);
	assert_foreign(LINUX, "80000000-80100000 90000000-91000000");
	assert_int_equal(fdt_get_mem_rsv(t->plan.partitions[LINUX].tree, 0, &base, &size), 0);
	assert_int_equal(base, 0x80100000);
	assert_int_equal(size, 0x80000);
}

#define RESERVED(body)                                                                             \
	"/ { reserved-memory { #address-cells = <2>; #size-cells = <2>; ranges;" body "}; };"
#define MAIL                                                                                       \
	"&config {" REGION(                                                                        \
		"mail",                                                                            \
		"base = <0 0xa0000000>; order = <16>; hspv,shared;") "};"                          \
								     "&rt { regions = <&rt_ram "   \
								     "0x38 &mail 0x18>; }; "       \
								     "&linux { regions = <&mail "  \
								     "0x18>; };"

static void a_shared_region_goes_round_the_boards_reservations(void **state)
{
	(void)state;
	plan(TWO_PARTITIONS MAIL RESERVED("ring { reg = <0 0xa0000000 0 0x8000>; no-map; };"));
	assert_true(has(LINUX, "/reserved-memory/ring"));
	assert_false(has(LINUX, "/reserved-memory/hspv-shared@a0000000"));
	assert_int_equal(cell(LINUX, "/reserved-memory/hspv-shared@a0008000", "reg", 3), 0x8000);
	assert_null(get(LINUX, "/reserved-memory/hspv-shared@a0008000", "label"));
	plan(TWO_PARTITIONS MAIL RESERVED("ring { reg = <0 0xa0000000 0 0x10000>; no-map; };"));
	assert_false(has(RT, "/reserved-memory/hspv-shared"));
	assert_string_equal(get(RT, "/reserved-memory/ring", "label"), "mail");
}

static void what_stands_in_for_a_no_map_node_is_no_map(void **state)
{
	(void)state;
	plan(TWO_PARTITIONS MAIL RESERVED("ring { reg = <0 0xa0000000 0 0x8000>; };"
					  "sbi { reg = <0 0x80000000 0 0x200000>; }; log { reg = "
					  "<0 0xb0000000 0 0x1000>; };"));
	assert_non_null(get(LINUX, "/reserved-memory/ring", "no-map"));
	assert_non_null(get(LINUX, "/reserved-memory/sbi", "no-map"));
	assert_null(get(LINUX, "/reserved-memory/log", "no-map"));
	/* A `ranges` that is not empty leaves `reg` as the board wrote it. */
	plan(TWO_PARTITIONS RESERVED(
		"sbi { reg = <0 0x80000000 0 0x200000>; };") "&{/reserved-memory} { ranges = <0 "
							     "0x80000000 0 0x80000000 0 "
							     "0x40000000>; };");
	assert_non_null(get(LINUX, "/reserved-memory/sbi", "no-map"));
	assert_int_equal(cell(LINUX, "/reserved-memory/sbi", "reg", 3), 0x200000);
	/* Linux would put anything into a reusable pool. */
	plan(TWO_PARTITIONS MAIL RESERVED("cma { compatible = \"shared-dma-pool\"; reusable; reg = "
					  "<0 0xa0000000 0 0x1000000>; };"));
	assert_int_equal(cell(LINUX, "/reserved-memory/cma", "reg", 1), 0xa0010000);
	assert_string_equal(get(LINUX, "/reserved-memory/hspv-shared@a0000000", "label"), "mail");
	assert_false(has(RT, "/reserved-memory/cma"));
}

static void a_pool_is_one_range(void **state)
{
	(void)state;
	plan(TWO_PARTITIONS RESERVED(
		"fixed { compatible = \"shared-dma-pool\"; reg = <0 0x8f000000 0 0x4000000>; };"
		"large { size = <0 0x30000000>; };"));
	assert_int_equal(cell(LINUX, "/reserved-memory/fixed", "reg", 1), 0x91000000);
	assert_false(has(LINUX, "/reserved-memory/large"));
}

static void pools_and_later_ranges_are_cut_to_own_ram(void **state)
{
	(void)state;
	plan(TWO_PARTITIONS RESERVED(
		"pool { compatible = \"shared-dma-pool\"; reg = <0 0x8ff00000 0 0x300000>; };"
		"two { reg = <0 0xa0000000 0 0x1000 0 0x90fff000 0 0x3000>; };"
		"far { size = <0 0x1000>; alloc-ranges = <0 0x90400000 0 0x1000>; };"
		"near { size = <0 0x1000>; alloc-ranges = <0 0x90400000 0 0x1000 0 0xb0000000 0 "
		"0x1000>; };"));
	assert_int_equal(cell(LINUX, "/reserved-memory/pool", "reg", 3), 0x100000);
	assert_int_equal(cell(RT, "/reserved-memory/pool", "reg", 1), 0x90000000);
	assert_int_equal(cell(LINUX, "/reserved-memory/two", "reg", 5), 0x91000000);
	assert_foreign(LINUX, "80000000-80100000 90000000-91000000");
	assert_true(has(LINUX, "/reserved-memory/near") && !has(LINUX, "/reserved-memory/far"));
}

#define HIGH_BANK_AND_CELLS(address, size)                                                         \
	TWO_PARTITIONS "/ { high { device_type = \"memory\"; reg = <2 0 1 0>; };"                  \
		       "reserved-memory { #address-cells = <" #address ">; #size-cells = <" #size  \
		       ">; ranges; }; };"

static void foreign_ram_is_not_cut_to_fit_a_cell(void **state)
{
	(void)state;
	plan(HIGH_BANK_AND_CELLS(2, 1));
	assert_foreign(RT, "80000000-90000000 91000000-c0000000 "
			   "200000000-280000000 280000000-300000000");
	plan(HIGH_BANK_AND_CELLS(1, 1));
	assert_foreign(RT, "80000000-90000000 91000000-c0000000");
	assert_finding(t, "reserved-memory", "/reserved-memory", "#address-cells", "0x200000000");
}

static void each_end_of_a_link_sees_a_uart_with_its_own_source(void **state)
{
	(void)state;
	plan(TWO_PARTITIONS "&config { wire { compatible = \"hspv,link\"; hspv,ends = <&rt &linux>;"
			    "hspv,console = <&rt>; }; };");
	for (unsigned int owner = RT; owner <= LINUX; owner++) {
		assert_string_equal(get(owner, "/serial@800fe000", "compatible"), "ns16550a");
		assert_string_equal(get(owner, "/serial@800fe000", "hspv,link"), "wire");
		assert_int_equal(cell(owner, "/serial@800fe000", "interrupts-extended", 1),
				 t->plan.link_ends[owner].source);
	}
	/* The first alias from 1 on that the partition does not have already. */
	assert_string_equal(get(RT, "/aliases", "serial2"), "/serial@800fe000");
	assert_string_equal(get(LINUX, "/aliases", "serial1"), "/serial@800fe000");
	assert_string_equal(get(RT, "/chosen", "stdout-path"), "/serial@800fe000");
	assert_string_equal(get(LINUX, "/chosen", "stdout-path"), "serial0:115200");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(foreign_things_are_gone),
		cmocka_unit_test(contexts_keep_their_positions),
		cmocka_unit_test(a_shared_region_is_no_map),
		cmocka_unit_test(a_foreign_clock_of_known_rate_becomes_fixed),
		cmocka_unit_test(other_foreign_references_are_dropped),
		cmocka_unit_test(only_the_payloads_owner_gets_the_previous_stage_arguments),
		cmocka_unit_test(the_slot_avoids_all_that_is_known),
		cmocka_unit_test(the_slot_avoids_the_reservation_block),
		cmocka_unit_test(no_reservation_is_forgotten_however_many_there_are),
		cmocka_unit_test(the_firmware_and_foreign_ram_are_no_map),
		cmocka_unit_test(foreign_ram_overlaps_no_reservation_of_the_board),
		cmocka_unit_test(a_shared_region_goes_round_the_boards_reservations),
		cmocka_unit_test(what_stands_in_for_a_no_map_node_is_no_map),
		cmocka_unit_test(a_pool_is_one_range),
		cmocka_unit_test(pools_and_later_ranges_are_cut_to_own_ram),
		cmocka_unit_test(foreign_ram_is_not_cut_to_fit_a_cell),
		cmocka_unit_test(each_end_of_a_link_sees_a_uart_with_its_own_source),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
