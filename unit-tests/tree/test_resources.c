/* SPDX-License-Identifier: BSD-2-Clause */
/* A device's windows and sources, by each way that a tree has to give them. */
#include "support/trees.h"

static void assert_window(const struct planned *t, uint64_t base, uint64_t end)
{
	const struct hspv_area *area = hspv_partition_area(&t->plan.partitions[RT], base);

	assert_non_null(area);
	assert_int_equal(area->range.base, base);
	assert_int_equal(area->range.end, end);
}

static void children_are_translated_through_ranges(void **state)
{
	struct planned *t = trees_plan(
		TWO_PARTITIONS
		"&soc { x: bus { #address-cells = <1>; #size-cells = <1>;"
		"ranges = <0 0x20000000 0x1000 0x8000 0x30000000 0x1000>;"
		"a { reg = <0x10 0x10 0x8020 0x20>; interrupts-extended = <&plic 20 &plic 21>; };"
		"b { reg = <0x100 0x10>; interrupts = <22>; status = \"disabled\"; }; }; };"
		"&rt { possible-devices = <&x>; hspv,interrupts = <63>; };");

	(void)state;
	assert_outcome(t, HSPV_ACCEPTED);
	assert_window(t, 0x20000010, 0x20000020);
	assert_window(t, 0x30000020, 0x30000040);
	assert_int_equal(t->plan.partitions[RT].sources[0], 3 << 20);
	assert_int_equal(t->plan.partitions[RT].sources[1], 1U << 31);
}

static void a_pci_host_brings_its_ranges_and_map(void **state)
{
	struct planned *t = trees_plan(TWO_PARTITIONS
				       "&soc { x: pci { #address-cells = <3>; #size-cells = <2>;"
				       "#interrupt-cells = <1>; reg = <0x30000000 0x100000>;"
				       "ranges = <0x2000000 0 0 0x40000000 0 0x10000000>;"
				       "interrupt-map = <0 0 0 1 &plic 32 0 0 0 2 &plic 33>; }; };"
				       "&rt { possible-devices = <&x>; };");

	(void)state;
	assert_outcome(t, HSPV_ACCEPTED);
	assert_window(t, 0x30000000, 0x30100000);
	assert_window(t, 0x40000000, 0x50000000);
	assert_int_equal(t->plan.partitions[RT].sources[1], 3);
}

static void a_loop_of_interrupt_parents_ends(void **state)
{
	(void)state;
	assert_finding(trees_plan(TWO_PARTITIONS "&uart1 { interrupt-parent = <&uart1>; };"),
		       "bad-device", "/soc/serial@10010000", "", "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(children_are_translated_through_ranges),
		cmocka_unit_test(a_pci_host_brings_its_ranges_and_map),
		cmocka_unit_test(a_loop_of_interrupt_parents_ends),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
