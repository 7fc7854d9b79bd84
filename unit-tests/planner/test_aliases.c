/* SPDX-License-Identifier: BSD-2-Clause */
/* Overlap checks see through aliases. The test board is given PolarFire's table. */
#include <string.h>

#include "support/trees.h"

#define POLARFIRE TWO_PARTITIONS "/ { compatible = \"microchip,mpfs\"; };"
#define REGION_AT(name, base, more)                                                                \
	"&config {" REGION(name, "base = <" base ">; order = <20>;" more) "};"
#define RT_GETS(region) "&rt { regions = <&rt_ram 0x38 &" region " 0x18>; };"
#define LINUX_GETS(region) "&linux { regions = <&" region " 0x18>; };"
#define HIGH_BANK "/ { high { device_type = \"memory\"; reg = <0x10 0 0 0x40000000>; }; };"

static void a_neighbours_ram_is_refused_in_every_window(void **state)
{
	static const char *const sources[] = {
		POLARFIRE REGION_AT("x", "0x10 0x10000000", "") LINUX_GETS("x"),
		POLARFIRE REGION_AT("x", "0x14 0x10f00000", "mmio;") LINUX_GETS("x"),
		POLARFIRE REGION_AT("x", "0x18 0x10000000", "") LINUX_GETS("x"),
		POLARFIRE REGION_AT("x", "0 0xc1000000", "") LINUX_GETS("x")
			REGION_AT("y", "0 0xd1000000", "") RT_GETS("y"),
	};

	(void)state;
	hspv_for_each(source, sources, HSPV_COUNT(sources)) {
		const struct planned *t = trees_plan(*source);

		assert_outcome(t, HSPV_REFUSED);
		assert_int_equal(t->errors, 1);
		assert_string_equal(t->findings[0].code, "overlap");
		assert_non_null(strstr(t->findings[0].text, "through an alias"));
	}
}

static void the_firmware_is_refused_in_another_window(void **state)
{
	const struct planned *t =
		trees_plan(POLARFIRE REGION_AT("x", "0 0xc0000000", "") RT_GETS("x"));

	(void)state;
	assert_finding(t, "firmware-overlap", CONFIG_PATH "/x", "base", "alias");
	assert_outcome(t, HSPV_REFUSED);
}

static void the_remainder_loses_what_another_has_by_an_alias(void **state)
{
	const struct planned *t =
		trees_plan(POLARFIRE REGION_AT("x", "0 0xc4000000", "") RT_GETS("x"));

	(void)state;
	assert_outcome(t, HSPV_ACCEPTED);
	assert_null(hspv_partition_area(&t->plan.partitions[LINUX], 0x84000000));
	assert_null(hspv_partition_area(&t->plan.partitions[LINUX], 0x840fffff));
	assert_non_null(hspv_partition_area(&t->plan.partitions[LINUX], 0x84100000));
	assert_null(hspv_partition_area(&t->plan.partitions[RT], 0x84000000));
	assert_int_equal(hspv_owner_of(&t->plan, 0x1404000000), RT);
}

static void one_owner_or_a_shared_region_may_have_two_views(void **state)
{
	(void)state;
	assert_outcome(trees_plan(POLARFIRE REGION_AT("x", "0x14 0x10000000", "") RT_GETS("x")),
		       HSPV_ACCEPTED);
	assert_outcome(
		trees_plan(POLARFIRE REGION_AT("x", "0 0x84000000", "hspv,shared;") LINUX_GETS("x")
				   REGION_AT("y", "0 0xc4000000", "hspv,shared;") RT_GETS("y")),
		HSPV_ACCEPTED);
}

static void a_device_has_one_owner_at_both_its_addresses(void **state)
{
	const struct planned *t =
		trees_plan(POLARFIRE "&soc { low: low { reg = <0x20102000 0x1000>; }; high { reg = "
				     "<0x28102000 0x1000>; }; };"
				     "&rt { possible-devices = <&low>; };");

	(void)state;
	assert_outcome(t, HSPV_REFUSED);
	t = trees_plan(POLARFIRE "&soc { low { reg = <0x20102000 0x1000>; }; };" REGION_AT(
		"x", "0 0x28100000", "mmio;") RT_GETS("x"));
	assert_outcome(t, HSPV_ACCEPTED);
	assert_null(hspv_partition_area(&t->plan.partitions[LINUX], 0x20102000));
}

static void a_granule_shared_with_an_alias_of_nobodys_device_is_mediated(void **state)
{
	struct planned *t = trees_plan(
		POLARFIRE "&config { hspv,pmp-granule = <0x1000>; };"
			  "&soc { off { reg = <0x20102000 0x100>; status = \"disabled\"; };"
			  "high: high { reg = <0x28102100 0x100>; }; };"
			  "&rt { possible-devices = <&high>; };");

	(void)state;
	assert_outcome(t, HSPV_ACCEPTED);
	assert_true(hspv_partition_area(&t->plan.partitions[RT], 0x28102100)->mediated);
}

/* As HSS sets them, but that the 64-bit cached window starts 1 GiB into DRAM. */
static bool read_segments(void *context, uint64_t address, unsigned int width, uint64_t *value)
{
	(void)context;
	(void)width;
	*value = address == 0x20005d04 ? 0x80007040 : address == 0x20005d00 ? 0x80007f80 : 0;
	return true;
}

static void the_segment_registers_decide(void **state)
{
	struct planned *t = trees_plan(POLARFIRE HIGH_BANK);

	(void)state;
	assert_finding(t, "aliased-ram", CONFIG_PATH, "hspv,dram-segments", "");
	assert_null(hspv_partition_area(&t->plan.partitions[LINUX], 0x1010000000));
	t->input.read = read_segments;
	assert_int_equal(trees_run(t), HSPV_ACCEPTED);
	assert_non_null(hspv_partition_area(&t->plan.partitions[LINUX], 0x1010000000));

	t = trees_plan(
		POLARFIRE HIGH_BANK
		"&config { hspv,dram-segments = <0x7f80 0x7040 0x7f40 0x6c00 0x7f30 0x6800>; };");
	assert_outcome(t, HSPV_ACCEPTED);
	assert_non_null(hspv_partition_area(&t->plan.partitions[LINUX], 0x1010000000));
	t = trees_plan(POLARFIRE "&config { hspv,dram-segments = <0x7f80>; };");
	assert_finding(t, "bad-value", CONFIG_PATH, "hspv,dram-segments", "6 segment");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_neighbours_ram_is_refused_in_every_window),
		cmocka_unit_test(the_firmware_is_refused_in_another_window),
		cmocka_unit_test(the_remainder_loses_what_another_has_by_an_alias),
		cmocka_unit_test(one_owner_or_a_shared_region_may_have_two_views),
		cmocka_unit_test(a_device_has_one_owner_at_both_its_addresses),
		cmocka_unit_test(a_granule_shared_with_an_alias_of_nobodys_device_is_mediated),
		cmocka_unit_test(the_segment_registers_decide),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
