/* SPDX-License-Identifier: BSD-2-Clause */
/* What stock OpenSBI's users write and that harms no isolation, and warnings that are acknowledged.
 */
#include "support/soc_trees.h"
#include "support/trees.h"

#define RTC "/soc/rtc@10020000"
#define UART1 "/soc/serial@10010000"

static struct planned *accepted(const char *source)
{
	struct planned *t = trees_plan(source);

	assert_outcome(t, HSPV_ACCEPTED);
	return t;
}

static unsigned int rights_at(const struct planned *t, unsigned int owner, uint64_t address)
{
	const struct hspv_area *area = hspv_partition_area(&t->plan.partitions[owner], address);

	return area ? area->rights : 0;
}

static void opensbi_domain_decides_between_lists(void **state)
{
	struct planned *t = accepted(
		TWO_PARTITIONS
		"&rt { possible-harts = <&cpu2 &cpu3>; };"
		"&linux { possible-harts = <&cpu1 &cpu2 &cpu3>; };"
		"&cpu2 { opensbi-domain = <&linux>; }; &cpu3 { opensbi-domain = <&rt>; };");

	(void)state;
	assert_int_equal(t->count, 0);
	assert_int_equal(t->plan.harts[2].owner, LINUX);
	assert_int_equal(t->plan.harts[3].owner, RT);
}

static void standard_properties_and_lists_of_compatibles_pass_in_silence(void **state)
{
	(void)state;
	assert_int_equal(accepted(TWO_PARTITIONS
				  "&config { bootph-all; compatible = \"acme,amp\", "
				  "\"opensbi,domain,config\"; };"
				  "&rt { compatible = \"acme,rtos\", \"opensbi,domain,instance\"; "
				  "status = \"okay\"; u-boot,dm-spl; };"
				  "&rt_ram { compatible = \"opensbi,domain,memregion\", "
				  "\"acme,ram\"; label = \"x\"; #size-cells = <1>; };")
				 ->count,
			 0);
}

static void the_smaller_region_wins_whatever_its_rights(void **state)
{
	struct planned *t =
		accepted(TWO_PARTITIONS RT_REGION("base = <0 0x90001000>; order = <12>;", 0x08));

	(void)state;
	assert_int_equal(rights_at(t, RT, 0x90000fff), HSPV_RWX);
	assert_int_equal(rights_at(t, RT, 0x90001000), HSPV_R);
	assert_int_equal(rights_at(t, RT, 0x90002000), HSPV_RWX);
	t = accepted(TWO_PARTITIONS RT_REGION("base = <0 0x90000000>; order = <20>;", 0x28));
	assert_int_equal(t->plan.partitions[RT].entry, 0x90000000);
	t = accepted(TWO_PARTITIONS "&rt { regions = <&rt_ram 0x38 &rt_ram 0x3f>; };");
	assert_int_equal(rights_at(t, RT, 0x90000000), HSPV_RWX);
}

static void a_source_of_the_firmware_stays_there(void **state)
{
	/* The device comes first in the tree. */
	struct planned *t = accepted(TWO_PARTITIONS WITH_IOMMU "&rtc { interrupts = <12 36>; };");
	const void *tree = t->plan.partitions[LINUX].tree;

	(void)state;
	assert_true(hspv_partition_has_source(&t->plan.partitions[LINUX], 12));
	assert_false(hspv_partition_has_source(&t->plan.partitions[LINUX], 36));
	assert_int_equal(
		fdt64_ld(fdt_getprop(tree, fdt_path_offset(tree, RTC), "interrupts", NULL)),
		UINT64_C(12) << 32);
}

static void only_a_partition_that_runs_from_shared_ram_has_its_tree_there(void **state)
{
	(void)state;
	assert_int_equal(accepted(TWO_PARTITIONS "&rt_ram { hspv,shared; };")
				 ->plan.partitions[RT]
				 .tree_slot.end,
			 0x91000000);
	assert_finding(trees_plan(TWO_PARTITIONS RT_REGION(
			       "base = <0 0xa0000000>; order = <20>; hspv,shared;",
			       0x18) "&rt { regions = <&rt_ram 0x28 &extra 0x18>; };"),
		       "no-tree-room", CONFIG_PATH "/rt", "regions", "");
}

static void partitions_that_run_from_one_region_get_a_tree_each(void **state)
{
	struct planned *t = accepted(TWO_PARTITIONS "&rt_ram { hspv,shared; }; &config {" INSTANCE(
		"twin", "possible-harts = <&cpu2>; regions = <&rt_ram 0x38>;") "};");

	(void)state;
	assert_false(hspv_range_empty(t->plan.partitions[2].tree_slot));
	assert_false(hspv_range_overlaps(t->plan.partitions[RT].tree_slot,
					 t->plan.partitions[2].tree_slot));
}

static void a_device_within_a_mediated_one_is_mediated(void **state)
{
	struct planned *t = accepted(TWO_PARTITIONS POLARFIRE WITH_CLOCKS
				     "&soc { mux@20002054 { reg = <0x20002054 4>; }; };");
	const struct hspv_device *mux = &t->plan.devices[t->plan.device_count - 1];

	(void)state;
	assert_string_equal(mux->path, "/soc/mux@20002054");
	assert_true(mux->mediated);
}

#define TWO_MASTERS(list)                                                                          \
	TWO_PARTITIONS "&rtc { dma-coherent; }; &uart1 { dma-coherent; };"                         \
		       "&config { hspv,acknowledged = " list "; };"

static bool is_acknowledged(const struct planned *t, const char *node)
{
	return assert_finding(t, "dma-unconfined", node, "", "")->acknowledged;
}

static void a_warning_is_acknowledged_by_its_code_or_its_exact_path(void **state)
{
	struct planned *t = accepted(TWO_MASTERS("\"mediated\", \"dma-unconfined\""));

	(void)state;
	assert_true(is_acknowledged(t, RTC) && is_acknowledged(t, UART1));
	t = accepted(TWO_MASTERS("\"dma-unconfined:" RTC "\", \"mediated:" UART1 "\""));
	assert_true(is_acknowledged(t, RTC) && !is_acknowledged(t, UART1));
	t = accepted(TWO_MASTERS("\"dma-unconfined:/soc\", \"dma-unconfined:/soc/rtc\""));
	assert_false(is_acknowledged(t, RTC) || is_acknowledged(t, UART1));
}

static void an_errors_code_is_not_offered_for_a_misspelt_one(void **state)
{
	const struct planned *t =
		trees_plan(TWO_PARTITIONS "&config { hspv,acknowledged = \"overlp\"; };");

	(void)state;
	assert_string_equal(
		assert_finding(t, "unknown-name", CONFIG_PATH, "hspv,acknowledged", "overlp")
			->remedy,
		"take it out of the list");
}

static void the_list_of_acknowledgements_is_bounded(void **state)
{
	static char source[SOURCE_SIZE] =
		TWO_PARTITIONS "&config { hspv,acknowledged = \"mediated\"";

	(void)state;
	for (int i = 0; i < 1000; i++)
		source_add(source, ", \"mediated:/soc/%u\"", i);
	source_add(source, "; };");
	assert_finding(trees_plan(source), "limit", CONFIG_PATH, "hspv,acknowledged",
		       "codes without their paths");
	source_add(source, "&config { hspv,acknowledged = \"mediated\"; };");
	accepted(source);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(opensbi_domain_decides_between_lists),
		cmocka_unit_test(standard_properties_and_lists_of_compatibles_pass_in_silence),
		cmocka_unit_test(the_smaller_region_wins_whatever_its_rights),
		cmocka_unit_test(a_source_of_the_firmware_stays_there),
		cmocka_unit_test(only_a_partition_that_runs_from_shared_ram_has_its_tree_there),
		cmocka_unit_test(partitions_that_run_from_one_region_get_a_tree_each),
		cmocka_unit_test(a_device_within_a_mediated_one_is_mediated),
		cmocka_unit_test(a_warning_is_acknowledged_by_its_code_or_its_exact_path),
		cmocka_unit_test(an_errors_code_is_not_offered_for_a_misspelt_one),
		cmocka_unit_test(the_list_of_acknowledgements_is_bounded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
