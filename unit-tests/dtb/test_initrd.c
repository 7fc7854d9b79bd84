/* SPDX-License-Identifier: BSD-2-Clause */
/* `hspv,initrd`: where it may lie, and what each partition's tree says of it. */
#include "support/trees.h"

#define RT_PATH CONFIG_PATH "/rt"
#define RT_INITRD(cells) TWO_PARTITIONS "&rt { hspv,initrd = <" cells ">; };"
#define KEPT "&config {" REGION("kept", "base = <0 0x91000000>; order = <20>;") "};"
#define BOOT_INITRD(start, end)                                                                    \
	"&{/chosen} { linux,initrd-start = <" #start ">; linux,initrd-end = <" #end ">; };"

static void assert_initrd(const struct planned *t, unsigned int owner, uint64_t start, uint64_t end)
{
	const void *tree = t->plan.partitions[owner].tree;
	const uint64_t expected[] = { start, end };
	const char *const names[] = { "linux,initrd-start", "linux,initrd-end" };

	for (size_t i = 0; i < HSPV_COUNT(names); i++) {
		int size;
		const void *value =
			fdt_getprop(tree, fdt_path_offset(tree, "/chosen"), names[i], &size);

		assert_non_null(value);
		assert_int_equal(size == 4 ? fdt32_ld(value) : fdt64_ld(value), expected[i]);
	}
}

static void each_partition_is_told_of_its_own(void **state)
{
	struct planned *t = trees_review(RT_INITRD("0 0x90400000 0 0x1234")
						 BOOT_INITRD(0x88000000, 0x88001000));

	(void)state;
	assert_outcome(t, HSPV_ACCEPTED);
	assert_initrd(t, RT, 0x90400000, 0x90401234);
	assert_initrd(t, LINUX, 0x88000000, 0x88001000);
}

static void it_replaces_the_previous_stages(void **state)
{
	struct planned *t = trees_plan(TWO_PARTITIONS BOOT_INITRD(
		0x90000000, 0x90001000) "&linux { hspv,initrd = <0 0x88000000 0 8>; };");

	(void)state;
	assert_outcome(t, HSPV_ACCEPTED);
	assert_initrd(t, LINUX, 0x88000000, 0x88000008);
}

static void the_tree_keeps_clear_of_it(void **state)
{
	struct planned *t = trees_plan(RT_INITRD("0 0x90f00800 0 0xff800"));

	(void)state;
	assert_outcome(t, HSPV_ACCEPTED);
	assert_int_equal(t->plan.partitions[RT].tree_slot.end, 0x90f00000);
}

static void it_lies_in_the_partitions_ram(void **state)
{
	static const char *const sources[] = { RT_INITRD("0 0x90f00000 0 0x100001"),
					       RT_INITRD("0 0x8fffffff 0 2"),
					       RT_INITRD("0 0x80000000 0 1"),
					       RT_INITRD("0 0x10010000 0 1") };

	(void)state;
	hspv_for_each(source, sources, HSPV_COUNT(sources))
		assert_finding(trees_plan(*source), "initrd", RT_PATH, "hspv,initrd", "RAM of rt");
}

static void it_is_an_address_and_a_size(void **state)
{
	static const char *const sources[] = { RT_INITRD(""), RT_INITRD("0x90400000 0x1000"),
					       RT_INITRD("0 0x90400000 0 0"),
					       RT_INITRD("0 0x90400000 0 1 0"),
					       RT_INITRD("0 0x90400000 0xffffffff 0xffffffff") };

	(void)state;
	hspv_for_each(source, sources, HSPV_COUNT(sources))
		assert_finding(trees_plan(*source), "bad-value", RT_PATH, "hspv,initrd",
			       "two cells each");
}

static void a_partition_that_restarts_has_none(void **state)
{
	(void)state;
	assert_finding(
		trees_plan(RT_INITRD("0 0x90400000 0 1") KEPT "&rt { hspv,image = <&kept>; };"),
		"not-supported", RT_PATH, "hspv,initrd", "comes from that image");
}

static void the_review_finds_one_that_cannot_work(void **state)
{
	(void)state;
	assert_finding(trees_review(RT_INITRD("0 0x90000000 0 0x1000")), "suspect-value", RT_PATH,
		       "hspv,initrd", "covers the entry");
	assert_finding(trees_review(RT_INITRD("0 0x90400000 0 1") "&rt { next-arg1 = <0 0>; };"),
		       "no-effect", RT_PATH, "hspv,initrd", "gets no tree");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_partition_is_told_of_its_own),
		cmocka_unit_test(it_replaces_the_previous_stages),
		cmocka_unit_test(the_tree_keeps_clear_of_it),
		cmocka_unit_test(it_lies_in_the_partitions_ram),
		cmocka_unit_test(it_is_an_address_and_a_size),
		cmocka_unit_test(a_partition_that_restarts_has_none),
		cmocka_unit_test(the_review_finds_one_that_cannot_work),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
