/* SPDX-License-Identifier: BSD-2-Clause */
/* Whatever the blob holds, the planner stays within it and gives a verdict. */
#include <string.h>

#include "support/random_system.h"
#include "support/trees.h"

static uint64_t copy[0x1000];

static struct planned *editable(void)
{
	struct planned *t = trees_compile(CONTEXTS_MONITOR, TWO_PARTITIONS);

	t->input.tree = memcpy(copy, t->input.tree, t->input.tree_size);
	t->arena_size = 0x20000;
	return t;
}

static void assert_unreadable(struct planned *t, const char *words)
{
	assert_int_equal(trees_run(t), HSPV_UNREADABLE);
	assert_finding(t, "bad-tree", "", "", words);
}

static void every_truncation_is_unreadable(void **state)
{
	struct planned *t = editable();

	(void)state;
	while (t->input.tree_size--)
		assert_unreadable(t, t->input.tree_size < 4 ? "not a flattened" : "truncated");
}

static void each_kind_of_damage_is_named(void **state)
{
	struct planned *t = editable();

	(void)state;
	assert_int_equal(
		fdt_setprop_inplace_u32(copy, fdt_path_offset(copy, "/soc/plic"), "phandle",
					fdt_get_phandle(copy, fdt_path_offset(copy, "serial1"))),
		0);
	assert_unreadable(t, "same phandle");
	fdt_set_size_dt_struct(copy, 64);
	assert_unreadable(t, "structure");
	/* The configuration may lie beyond the damage, so the firmware must not boot as stock. */
	assert_int_not_equal(hspv_plan_peek(copy), 0);
	fdt_set_off_dt_strings(copy, 0x100000);
	assert_unreadable(t, "header");
	fdt_set_totalsize(copy, HSPV_MAX_TREE_SIZE + 1);
	assert_unreadable(t, "4 MiB");
	fdt_set_magic(copy, 0);
	assert_unreadable(t, "not a flattened");
	assert_int_equal(hspv_plan_peek(copy), 0);
}

static void depth_is_bounded(void **state)
{
	static char source[SOURCE_SIZE];

	(void)state;
	for (int depth = HSPV_MAX_TREE_DEPTH; depth <= HSPV_MAX_TREE_DEPTH + 1; depth++) {
		source[0] = '\0';
		source_add(source, TWO_PARTITIONS);
		for (int i = 0; i < 2 * depth; i++)
			source_add(source, "%s", !i ? "/ {" : i < depth ? "n {" : "};");
		assert_outcome(trees_plan(source),
			       depth > HSPV_MAX_TREE_DEPTH ? HSPV_UNREADABLE : HSPV_ACCEPTED);
	}
}

static void random_damage_gets_a_verdict(void **state)
{
	struct planned *t = editable();
	uint8_t *bytes = (uint8_t *)copy;
	static uint64_t intact[HSPV_COUNT(copy)];
	unsigned long outcomes[4] = { 0 };
	uint64_t seed = 0;

	(void)state;
	memcpy(intact, copy, sizeof(copy));
	for (unsigned long left = 2 * random_case_count(1500); left; left--) {
		memcpy(copy, intact, t->input.tree_size);
		for (uint32_t i = 1 + random_below(&seed, 3); i; i--) {
			uint32_t at = random_below(&seed, (uint32_t)t->input.tree_size);

			bytes[at] = (uint8_t)random_below(&seed, random_below(&seed, 2) ? 5 : 256);
		}
		outcomes[trees_run(t)]++;
		assert_int_equal(t->errors != 0, t->outcome >= HSPV_REFUSED);
		if (t->outcome != HSPV_UNREADABLE)
			assert_int_equal(!hspv_plan_peek(copy), t->outcome == HSPV_UNCONFIGURED);
	}
	assert_true(outcomes[HSPV_ACCEPTED] && outcomes[HSPV_REFUSED] && outcomes[HSPV_UNREADABLE]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_truncation_is_unreadable),
		cmocka_unit_test(each_kind_of_damage_is_named),
		cmocka_unit_test(depth_is_bounded),
		cmocka_unit_test(random_damage_gets_a_verdict),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
