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
	*(char *)fdt_offset_ptr_w(copy, FDT_TAGSIZE, 1) = 'x';
	assert_unreadable(t, "root has a name");
	*(char *)fdt_offset_ptr_w(copy, FDT_TAGSIZE, 1) = '\0';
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

/* dtc refuses a repeated property, so the test renames one in the blob. */
static void a_repeated_list_of_contexts_is_not_read_past_its_end(void **state)
{
	struct planned *t =
		trees_compile(CONTEXTS_MONITOR, TWO_PARTITIONS "&plic { short = <7 9>; };");
	int plic, offset, repeats = 0;
	const void *guest;

	(void)state;
	t->input.tree = memcpy(copy, t->input.tree, t->input.tree_size);
	plic = fdt_path_offset(copy, "/soc/plic");
	fdt_get_property_w(copy, plic, "short", NULL)->nameoff =
		fdt_get_property(copy, plic, "interrupts-extended", NULL)->nameoff;
	assert_int_equal(trees_run(t), HSPV_ACCEPTED);
	guest = t->plan.partitions[0].tree;
	fdt_for_each_property_offset(offset, guest, fdt_path_offset(guest, "/soc/plic"))
	{
		const char *name;
		const fdt32_t *cells = fdt_getprop_by_offset(guest, offset, &name, NULL);

		if (strcmp(name, "interrupts-extended") != 0 || !repeats++)
			continue;
		for (uint32_t context = 1; context < t->plan.plic.context_count; context++)
			assert_int_equal(fdt32_ld(cells + 2 * context), 0);
	}
	assert_int_equal(repeats, 2);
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

/* A negative length leads libfdt back to the same tag, or far past the end of the blob. */
static void no_length_leads_the_peek_astray(void **state)
{
	static const char *const places[][2] = { { "/", "compatible" },
						 { CONFIG_PATH, "compatible" } };

	(void)state;
	for (size_t i = 0; i < HSPV_COUNT(places); i++) {
		struct planned *t = editable();
		struct fdt_property *property = fdt_get_property_w(
			copy, fdt_path_offset(copy, places[i][0]), places[i][1], NULL);

		for (uint32_t length = (uint32_t)-16; length; length++) {
			property->len = cpu_to_fdt32(length);
			assert_int_equal(hspv_plan_peek(copy), HSPV_DEFAULT_FIRMWARE_SIZE);
			assert_unreadable(t, "structure");
		}
	}
}

static void the_planner_sees_each_sign_that_the_peek_sees(void **state)
{
	struct planned *t =
		trees_compile(CONTEXTS_MONITOR, "/ { x { compatible = \"a\";"
						"second = \"opensbi,domain,instance\"; }; };");
	int node;

	(void)state;
	t->input.tree = memcpy(copy, t->input.tree, t->input.tree_size);
	node = fdt_path_offset(copy, "/x");
	fdt_get_property_w(copy, node, "second", NULL)->nameoff =
		fdt_get_property_w(copy, node, "compatible", NULL)->nameoff;
	assert_int_not_equal(hspv_plan_peek(copy), 0);
	assert_int_equal(trees_run(t), HSPV_REFUSED);
	assert_outcome(
		trees_plan("/ { __symbols__ { compatible = \"opensbi,domain,instance\"; }; };"),
		HSPV_REFUSED);
}

struct shape {
	const char *name; /* Of each child of the root. */
	int nodes, properties, name_length, path_length, value_size;
};

/* Too large for dtc to compile quickly, and with no configuration. */
static struct planned *shaped(struct shape shape)
{
	static uint64_t blob[0x40000];
	static char text[HSPV_MAX_SEARCHED_SIZE + 1], name[HSPV_MAX_PATH + 1];
	static struct planned t;
	const char *property = shape.value_size ? shape.name : name;

	memset(name, 0, sizeof(name));
	memset(name, 'n', (size_t)HSPV_MAX(1, shape.name_length + shape.path_length - 1));
	assert_false(fdt_create(blob, sizeof(blob)) || fdt_finish_reservemap(blob) ||
		     fdt_begin_node(blob, ""));
	for (int node = 0; node < shape.nodes; node++) {
		assert_false(fdt_begin_node(blob, shape.path_length ? name : shape.name));
		for (int i = 0; i < shape.properties; i++)
			assert_false(fdt_property(blob, property, text, shape.value_size));
		assert_false(fdt_end_node(blob));
	}
	assert_false(fdt_end_node(blob) || fdt_finish(blob));
	t.input = (struct hspv_input){ .tree = blob, .tree_size = fdt_totalsize(blob) };
	t.arena_size = 4U << 20;
	return &t;
}

static void what_costs_time_is_bounded(void **state)
{
	(void)state;
	for (int over = 0; over <= 1; over++) {
		const struct {
			struct shape shape;
			const char *words;
		} cases[] = {
			{ { "n", .nodes = HSPV_MAX_NODES - 1 + over }, "16384 nodes" },
			{ { "n", 1, .properties = HSPV_MAX_NODE_PROPERTIES + over }, "256 prop" },
			{ { "n", HSPV_MAX_PROPERTIES / 8 + over, .properties = 8 }, "65536 prop" },
			{ { "n", 1, 1, .name_length = HSPV_MAX_PROPERTY_NAME + 1 + over },
			  "127 char" },
			{ { "n", 2, .path_length = HSPV_MAX_PATH + over }, "511 char" },
			{ { "clocks", 64 + over, 1, .value_size = 4096 }, "256 KiB" },
			{ { "interrupts", 64 + over, 1, .value_size = 4096 }, "256 KiB" },
			{ { "ranges", 1, 1, .value_size = HSPV_MAX_SEARCHED_SIZE + over },
			  "4 KiB" },
			{ { "compatible", 1, 1, .value_size = HSPV_MAX_SEARCHED_SIZE + over },
			  "4 KiB" },
		};

		for (size_t i = 0; i < HSPV_COUNT(cases); i++) {
			if (over)
				assert_unreadable(shaped(cases[i].shape), cases[i].words);
			else
				assert_int_equal(trees_run(shaped(cases[i].shape)),
						 HSPV_UNCONFIGURED);
		}
	}
	assert_int_equal(trees_run(shaped((struct shape){ "__symbols__", 1, .properties = 70000 })),
			 HSPV_UNCONFIGURED);
}

static void errors_are_bounded(void **state)
{
	static char source[SOURCE_SIZE];

	(void)state;
	source_add(source, TWO_PARTITIONS "&rt { possible-harts = <");
	for (int i = 0; i < 2 * HSPV_MAX_ERRORS; i++)
		source_add(source, "999 ");
	source_add(source, ">; };");
	assert_int_equal(trees_plan(source)->errors, HSPV_MAX_ERRORS + 1);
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
		cmocka_unit_test(a_repeated_list_of_contexts_is_not_read_past_its_end),
		cmocka_unit_test(depth_is_bounded),
		cmocka_unit_test(no_length_leads_the_peek_astray),
		cmocka_unit_test(the_planner_sees_each_sign_that_the_peek_sees),
		cmocka_unit_test(what_costs_time_is_bounded),
		cmocka_unit_test(errors_are_bounded),
		cmocka_unit_test(random_damage_gets_a_verdict),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
