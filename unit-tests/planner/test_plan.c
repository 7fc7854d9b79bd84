/* SPDX-License-Identifier: BSD-2-Clause */
/* What accepted plans hold, and the rules that depend on the harts' facts or on a limit. */
#include <string.h>

#include "support/trees.h"

#define C CONFIG_PATH

static char source[SOURCE_SIZE];

static unsigned int rights_at(const struct planned *t, unsigned int owner, uint64_t address)
{
	const struct hspv_area *area = hspv_partition_area(&t->plan.partitions[owner], address);

	return area ? area->rights : 0;
}

static struct hspv_hart_facts facts_of(uint64_t id)
{
	return (struct hspv_hart_facts){ .id = id,
					 .granule = 4,
					 .address_limit = UINT64_C(1) << 36,
					 .entries = 16,
					 .free = 16,
					 .supervisor = id != 0 };
}

static void defaults_need_no_diagnostic(void **state)
{
	struct planned *t = trees_plan(TWO_PARTITIONS);
	const struct hspv_partition *rt = &t->plan.partitions[RT], *rest = rt + 1;

	(void)state;
	assert_outcome(t, HSPV_ACCEPTED);
	assert_int_equal(t->count, 0);
	assert_int_equal(t->plan.harts[0].owner, HSPV_NOBODY);
	assert_int_equal(rt->boot_hart, 3);
	assert_int_equal(rest->boot_hart, 1);
	assert_int_equal(rt->entry, 0x90000000);
	assert_int_equal(rest->entry, 0x80200000);
	assert_int_equal(rt->mode, 1);
	assert_int_equal(rt->sources[0], 1 << 11);
	assert_int_equal(rest->sources[0], 1 << 10 | 1 << 12);
	assert_int_equal(hspv_owner_of(&t->plan, 0x800fffff), HSPV_FIRMWARE);
	assert_int_equal(hspv_owner_of(&t->plan, 0x100000), HSPV_NOBODY);
	assert_true(hspv_partition_has_ram(rt, 0x90000000, 0x1000000, HSPV_RWX));
	assert_false(hspv_partition_has_ram(rt, 0x90000000, 0x1000001, HSPV_R));
	assert_false(hspv_partition_has_ram(rt, 0x90000000, UINT64_MAX, HSPV_R));
	assert_false(hspv_partition_has_ram(rt, 0x10010000, 1, HSPV_R));
}

static void contexts_come_from_the_tree(void **state)
{
	static const unsigned int contexts[][2] = { { 6, 5 }, { 7, 6 }, { 6, 7 } };

	(void)state;
	for (int layout = CONTEXTS_MONITOR; layout <= CONTEXTS_SWAPPED; layout++) {
		struct planned *t = trees_compile((enum context_layout)layout, TWO_PARTITIONS);
		const unsigned int *expected = contexts[layout];

		assert_int_equal(trees_run(t), HSPV_ACCEPTED);
		assert_int_equal(t->plan.harts[3].context, expected[0]);
		assert_int_equal(t->plan.harts[3].machine_context, expected[1]);
		for (unsigned int i = 0; i < t->plan.plic.context_count; i++)
			assert_int_equal(t->plan.plic.context_owners[i] == RT, i == expected[0]);
		assert_int_equal(t->plan.harts[3].pmp[0].address,
				 (0xc200000 + 0x1000 * expected[0]) / 4 + 0x1ff);
	}
}

static void both_forms_of_mask_are_understood(void **state)
{
	static const unsigned int masks[][2] = { { 0x07, 7 }, { 0x38, 7 }, { 0x3f, 7 },
						 { 0x0f, 1 }, { 0x03, 3 }, { 0x00, 0 } };

	(void)state;
	hspv_for_each(mask, masks, HSPV_COUNT(masks)) {
		struct planned *t;

		source[0] = '\0';
		source_add(source,
			   TWO_PARTITIONS "&config {" REGION(
				   "x",
				   "base = <0 0xa0000000>; order = <12>;") "}; &rt { regions = "
									   "<&rt_ram 7 &x %u>; };",
			   (*mask)[0]);
		t = trees_plan(source);
		assert_outcome(t, HSPV_ACCEPTED);
		assert_int_equal(rights_at(t, RT, 0xa0000000), (*mask)[1]);
		assert_int_equal(rights_at(t, LINUX, 0xa0000000), 0);
	}
}

/* The second partition forgets to carve out the first one's RAM, and has its name as a prefix. */
static void whole_address_space_means_the_remainder(void **state)
{
	static const uint64_t closed[] = { 0x100000,   0x2000000,  0xc000004, 0x10010000,
					   0x80000000, 0x90000000, 0xc0000000 };
	/* clang-format off */
	struct planned *t = trees_plan(CONFIG(
		REGION("mem", "base = <0 0x90000000>; order = <20>;")
		REGION("io", "base = <0 0x10010000>; order = <12>; mmio; devices = <&uart1>;")
		REGION("all", "base = <0 0>; order = <64>;")
		INSTANCE("os_rt", "possible-harts = <&cpu3>; regions = <&mem 0x3f &io 0x3f>;"
			 "boot-hart = <&cpu3>; next-arg1 = <0 0>; next-addr = <0 0x90000100>;"
			 "next-mode = <0>; system-reset-allowed;")
		INSTANCE("os", "possible-harts = <&cpu1 &cpu2>; regions = <&io 0 &all 0x3f>;"))
		"&cpu3 { opensbi-domain = <&os_rt>; }; &cpu1 { opensbi-domain = <&os>; };");
	/* clang-format on */

	(void)state;
	assert_outcome(t, HSPV_ACCEPTED);
	assert_true(t->plan.partitions[LINUX].owns_remainder);
	hspv_for_each(address, closed, HSPV_COUNT(closed))
		assert_int_equal(rights_at(t, LINUX, *address), 0);
	assert_int_equal(rights_at(t, LINUX, 0x90100000), HSPV_RWX);
	assert_int_equal(rights_at(t, LINUX, 0x10000000), HSPV_RW);
	assert_int_equal(t->plan.partitions[RT].sources[0], 1 << 11);
	assert_int_equal(t->plan.partitions[RT].entry, 0x90000100);
	assert_int_equal(t->plan.partitions[RT].mode, 0);
	assert_true(hspv_range_empty(t->plan.partitions[RT].tree_slot));
}

static void every_error_is_reported_at_once(void **state)
{
	struct planned *t = trees_plan(
		TWO_PARTITIONS "&rt { hspv,bogus; regions = <&rt_ram 0x78>; boot-hart = <&cpu1>; };"
			       "&linux { possible-devices = <&uart1>; };");

	(void)state;
	assert_int_equal(t->errors, 4);
	assert_finding(t, "unknown-name", C "/rt", "hspv,bogus", "");
	assert_finding(t, "bad-rights", C "/rt", "regions", "");
	assert_finding(t, "device-conflict", C "/linux", "possible-devices", "");
	assert_string_equal(assert_finding(t, "boot-hart", C "/rt", "boot-hart", "")->text,
			    "error: " C "/rt: boot-hart: hart 1 belongs to linux; set boot-hart = "
			    "<&{/cpus/cpu@3}> [boot-hart]");
}

/* Regions of alternating rights, so far apart that each takes an entry. */
static struct planned *plan_regions(unsigned int count, unsigned int entries)
{
	struct planned *t;

	source[0] = '\0';
	source_add(source, TWO_PARTITIONS "&config {");
	for (unsigned int i = 0; i < count; i++)
		source_add(source, REGION("r%u", "base = <%u 0x1000>; order = <12>; mmio;"), i, i,
			   i + 1);
	source_add(source, "}; &rt { regions = <&rt_ram 0x38");
	for (unsigned int i = 0; i < count; i++)
		source_add(source, " &r%u %u", i, i % 2 ? 0x18U : 0x08U);
	source_add(source, ">; };");
	t = trees_compile(CONTEXTS_MONITOR, source);
	t->input.pmp_entries = entries;
	trees_run(t);
	return t;
}

static void one_entry_too_many_is_refused_with_a_table(void **state)
{
	(void)state;
	for (unsigned int entries = 8; entries <= 16; entries += 8) {
		struct planned *t = plan_regions(entries - 2, entries);
		unsigned int rows = 0;

		assert_outcome(t, HSPV_ACCEPTED);
		assert_int_equal(t->plan.harts[3].pmp_count, entries);
		t = plan_regions(entries - 1, entries);
		assert_outcome(t, HSPV_REFUSED);
		assert_finding(t, "pmp-full", C "/rt", "regions", "PMP entries");
		assert_finding(t, "pmp-full", C "/rt", "", "entry 0: the hart's PLIC context");
		assert_finding(t, "pmp-full", C "/rt", "",
			       "0x90000000-0x90ffffff rwx " C "/rt_ram");
		assert_finding(t, "pmp-full", C "/rt", "", "the firmware uses none");
		hspv_for_each(f, t->findings, t->count)
			rows += f->severity == HSPV_NOTE && strstr(f->text, ": entry ");
		assert_int_equal(rows, entries + 1);
	}
}

static void limits_are_refused(void **state)
{
	(void)state;
	assert_finding(plan_regions(HSPV_MAX_REGIONS, 8), "limit", C, "", "regions");
	source[0] = '\0';
	source_add(source, TWO_PARTITIONS "&rt { regions = <");
	for (unsigned int i = 0; i <= HSPV_MAX_REGIONS; i++)
		source_add(source, " &rt_ram 0");
	source_add(source, ">; };");
	assert_finding(trees_plan(source), "limit", C "/rt", "regions", "entries");
	for (unsigned int i = 0; i < HSPV_MAX_PARTITIONS - 1; i++)
		source_add(source, "&config {" INSTANCE("p%u", "") "};", i, i);
	assert_finding(trees_plan(source), "limit", C, "", "partitions");
	source_add(source, "&rtc { reg = <");
	for (unsigned int i = 0; i < HSPV_MAX_WINDOWS; i++)
		source_add(source, " 1 1");
	source_add(source, ">; };");
	assert_finding(trees_plan(source), "limit", "/soc/rtc@10020000", "reg", "windows");
	for (unsigned int i = 4; i <= HSPV_MAX_HARTS; i++)
		source_add(source, "&{/cpus} { c%u { device_type = \"cpu\"; }; };", i);
	assert_finding(trees_plan(source), "limit", "/cpus", "", "harts");
	source_add(source, "&ram { reg = <");
	for (unsigned int i = 0; i <= HSPV_MAX_BANKS; i++)
		source_add(source, " %u 0 0 4096", i);
	source_add(source, ">; };");
	assert_finding(trees_plan(source), "limit", "/memory@80000000", "reg", "banks");
}

static struct planned *plan_with_hart_3(struct hspv_hart_facts last)
{
	struct hspv_hart_facts facts[] = { facts_of(0), facts_of(1), facts_of(2), last };
	struct planned *t = trees_compile(CONTEXTS_MONITOR, TWO_PARTITIONS);

	t->input.harts = facts;
	t->input.hart_count = 4;
	trees_run(t);
	t->input.harts = NULL;
	return t;
}

static void unfit_harts_are_refused(void **state)
{
	static const char cpu[] = "/cpus/cpu@3";
	struct hspv_hart_facts f = facts_of(3);

	(void)state;
	f.address_limit = 0x90800000;
	assert_finding(plan_with_hart_3(f), "region-range", C "/rt_ram", "base", "");
	f = facts_of(3);
	f.free = 0;
	assert_finding(plan_with_hart_3(f), "pmp-locked", cpu, "", "every");
	f.entries = 0;
	assert_finding(plan_with_hart_3(f), "no-pmp", cpu, "", "");
	f.supervisor = false;
	assert_finding(plan_with_hart_3(f), "hart-unusable", C "/rt", "possible-harts", "");
	f = facts_of(3);
	f.lockdown = true;
	assert_finding(plan_with_hart_3(f), "pmp-locked", cpu, "", "MML");
	f.lockdown = false;
	f.locked_count = HSPV_MAX_LOCKED_ENTRIES + 1;
	assert_finding(plan_with_hart_3(f), "pmp-locked", cpu, "", "more than");
	f.locked_count = f.first_free = 1;
	f.free = 15;
	f.locked[0].range = (struct hspv_range){ 0, 0x1000 };
	assert_outcome(plan_with_hart_3(f), HSPV_ACCEPTED);
	assert_int_equal(plan_with_hart_3(f)->plan.harts[3].pmp_first, 1);
	f.locked[0].rights = HSPV_R;
	assert_finding(plan_with_hart_3(f), "pmp-locked", cpu, "", "lets S-mode in");
	f.locked[0] = (struct hspv_locked_entry){ .range = { 0x90000000, 0x90001000 } };
	assert_finding(plan_with_hart_3(f), "pmp-locked", cpu, "", "shuts off");
}

static void a_soc_table_is_obeyed(void **state)
{
	static const char *const names[] = { "test,board", NULL };
	static const struct hspv_soc_block blocks[] = { { { 0x10020000, 0x10021000 }, "a filter" },
							{ { 0, 0 }, NULL } };
	struct hspv_soc soc = { .name = "test", .compatible = names, .blocks = blocks };
	const struct hspv_soc *socs[] = { &soc, NULL };
	struct planned *t = trees_compile(CONTEXTS_MONITOR, TWO_PARTITIONS);

	(void)state;
	t->input.socs = socs;
	assert_int_equal(trees_run(t), HSPV_ACCEPTED);
	assert_int_equal(rights_at(t, LINUX, 0x10020000), 0);
	soc.pmp_entries = HSPV_SOC_NO_PMP;
	assert_int_equal(trees_run(t), HSPV_REFUSED);
	assert_finding(t, "no-pmp", "/cpus", "", "test");
}

static void add_line(void *context, const char *text)
{
	source_add(context, "%s\n", text);
}

static void the_plan_is_the_same_whichever_hart_is_first(void **state)
{
	struct planned *t = trees_compile(CONTEXTS_MONITOR, TWO_PARTITIONS);
	static char first[SOURCE_SIZE];
	struct hspv_hart_facts facts[4];

	(void)state;
	t->input.harts = facts;
	t->input.hart_count = 4;
	for (unsigned int turn = 0; turn < 4; turn++) {
		char *text = turn ? source : first;

		for (unsigned int i = 0; i < 4; i++) {
			facts[i] = facts_of((i + turn) % 4);
			facts[i].free -= (uint8_t)facts[i].id;
			facts[i].granule <<= facts[i].id;
		}
		assert_int_equal(trees_run(t), HSPV_ACCEPTED);
		text[0] = '\0';
		hspv_plan_report(&t->plan, add_line, text);
		hspv_for_each(hart, t->plan.harts, t->plan.hart_count)
			hspv_for_each(entry, hart->pmp, hart->pmp_count)
				source_add(text, "%lx %x\n", entry->address, entry->config);
		hspv_for_each(partition, t->plan.partitions, t->plan.partition_count)
			for (uint32_t i = 0; i < partition->tree_size; i++)
				source_add(text, "%x,", ((const uint8_t *)partition->tree)[i]);
		assert_string_equal(text, first);
	}
	assert_non_null(strstr(first, "partition rt\n  harts 3\n  entry 0x90000000 on hart 3"));
}

/* A second node for the same registers must not hand out what is withheld under the first. */
static void a_withheld_block_is_not_reached_through_another_node(void **state)
{
	struct planned *t =
		trees_plan(TWO_PARTITIONS "&soc { twin { reg = <0x100000 0x2000>; }; };");

	(void)state;
	assert_outcome(t, HSPV_ACCEPTED);
	assert_int_equal(rights_at(t, LINUX, 0x100000), 0);
	t = trees_plan(TWO_PARTITIONS "&soc { x: twin { reg = <0x100000 0x2000>; }; };"
				      "&rt { possible-devices = <&x>; };");
	assert_finding(t, "reset-device", C "/rt", "possible-devices", "syscon");
	t = trees_plan(TWO_PARTITIONS "&rtc { #dma-cells = <1>; };"
				      "&soc { twin { reg = <0x10020000 0x2000>; }; };");
	assert_finding(t, "withheld", "/soc/twin", "", "overlaps");
	assert_int_equal(rights_at(t, LINUX, 0x10020000), 0);
}

static void every_small_arena_is_refused(void **state)
{
	struct planned *t =
		trees_plan(TWO_PARTITIONS "&rtc { #clock-cells = <0>; };"
					  "&uart1 { clocks = <&rtc>; clock-frequency = <1>; };");
	size_t needed = t->arena_used;

	(void)state;
	assert_outcome(t, HSPV_ACCEPTED);
	for (t->arena_size = 0; t->arena_size < needed; t->arena_size += 8) {
		assert_int_equal(trees_run(t), HSPV_REFUSED);
		assert_int_equal(t->errors, 1);
		assert_string_equal(t->findings[t->count - 1].code, "firmware-size");
	}
	t->arena_size += 64;
	assert_int_equal(trees_run(t), HSPV_ACCEPTED);
}

static void peek_agrees_with_the_planner(void **state)
{
	static const struct {
		const char *source;
		uint64_t size;
	} cases[] = {
		{ "", 0 },
		{ "&{/chosen} { o { compatible = \"opensbi,config\"; }; };", 0 },
		{ TWO_PARTITIONS, 0x100000 },
		{ TWO_PARTITIONS "&config { hspv,firmware-size = <0x180000>; };", 0x180000 },
		{ TWO_PARTITIONS "&config { hspv,firmware-size = <0 0x180000>; };", 0x180000 },
		{ TWO_PARTITIONS "&config { hspv,firmware-size = <1 0>; };", 0x100000 },
		{ "&{/chosen} { opensbi-domains { }; };", 0x100000 },
		{ "&soc { x { compatible = \"opensbi,domain-config\"; }; };", 0x100000 },
		{ "/ {" INSTANCE("x", "") "};", 0x100000 },
		{ "&{/chosen} {" INSTANCE("x", "") "};", 0x100000 },
	};

	(void)state;
	hspv_for_each(c, cases, HSPV_COUNT(cases)) {
		struct planned *t = trees_plan(c->source);

		assert_int_equal(hspv_plan_peek(t->input.tree), c->size);
		assert_int_equal(t->outcome == HSPV_UNCONFIGURED, !c->size);
		if (!c->size)
			assert_finding(t, "unconfigured", "/", "", "");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(defaults_need_no_diagnostic),
		cmocka_unit_test(contexts_come_from_the_tree),
		cmocka_unit_test(both_forms_of_mask_are_understood),
		cmocka_unit_test(whole_address_space_means_the_remainder),
		cmocka_unit_test(every_error_is_reported_at_once),
		cmocka_unit_test(one_entry_too_many_is_refused_with_a_table),
		cmocka_unit_test(limits_are_refused),
		cmocka_unit_test(unfit_harts_are_refused),
		cmocka_unit_test(a_soc_table_is_obeyed),
		cmocka_unit_test(the_plan_is_the_same_whichever_hart_is_first),
		cmocka_unit_test(a_withheld_block_is_not_reached_through_another_node),
		cmocka_unit_test(every_small_arena_is_refused),
		cmocka_unit_test(peek_agrees_with_the_planner),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
