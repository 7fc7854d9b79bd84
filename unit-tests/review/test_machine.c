/* SPDX-License-Identifier: BSD-2-Clause */
/* What the review says of the machine, and the remedies that change the machine and not the tree.
 */
#include <string.h>

#include "support/soc_trees.h"
#include "support/trees.h"

static struct planned *compile(const char *source)
{
	struct planned *t = trees_compile(CONTEXTS_MONITOR, source);

	t->review = true;
	return t;
}

static void the_review_changes_nothing_in_the_plan(void **state)
{
	static uint8_t tree[0x4000];
	struct planned *t = trees_plan(TWO_PARTITIONS);
	uint32_t size = t->plan.partitions[LINUX].tree_size;

	(void)state;
	assert_int_equal(t->count, 0);
	assert_in_range(size, 1, sizeof(tree));
	memcpy(tree, t->plan.partitions[LINUX].tree, size);
	t = trees_review(TWO_PARTITIONS);
	assert_outcome(t, HSPV_ACCEPTED);
	assert_memory_equal(tree, t->plan.partitions[LINUX].tree, size);
	t->arena_size = t->arena_used - 1;
	assert_int_equal(trees_run(t), HSPV_REFUSED);
}

static void each_guess_is_said_until_the_fact_is_given(void **state)
{
	struct planned *t = trees_review(TWO_PARTITIONS);

	(void)state;
	assert_int_equal(assert_finding(t, "assumed", "/cpus", "", "--pmp-entries")->severity,
			 HSPV_WARNING);
	assert_finding(t, "assumed", "/", "compatible", "no table");
	assert_finding(
		t, "assumed", "", "",
		"firmware is at 0x80000000 (--firmware-base); the next stage is at 0x80200000");
	t->input.pmp_entries = 16;
	trees_run(t);
	assert_finding(t, "assumed", "/cpus", "", "16 entries");
	t->input.pmp_granule = 4;
	t->input.firmware_base = 0x80000000;
	t->input.next_address_known = true;
	t->input.next_address = 0x80400000;
	t->input.opensbi_release = 107;
	assert_int_equal(trees_run(t), HSPV_ACCEPTED);
	assert_null(trees_find(t, "assumed", "/cpus", "", ""));
	assert_null(trees_find(t, "assumed", "", "", "(--"));

	t = trees_review(TWO_PARTITIONS POLARFIRE WAYS(rt, 1));
	assert_null(trees_find(t, "assumed", "/cpus", "", ""));
	assert_null(trees_find(t, "assumed", "/", "compatible", ""));
	assert_finding(t, "assumed", "", "", "(hspv,dram-segments); the cache has ways 0xff");
}

static void a_power_controller_is_no_obstacle(void **state)
{
	(void)state;
	assert_outcome(trees_review(TWO_PARTITIONS "&rtc { compatible = \"sifive,tmc0\"; };"),
		       HSPV_ACCEPTED);
}

static void the_machine_is_accepted_once_the_remedy_is_followed(void **state)
{
	const struct hspv_hart_facts sound = { .id = 3,
					       .supervisor = true,
					       .entries = 16,
					       .free = 16,
					       .granule = 4,
					       .address_limit = HSPV_ADDRESS_LIMIT };
	struct hspv_hart_facts facts = sound;
	struct planned *t = compile(TWO_PARTITIONS "&rt { hspv,nmi-devices = <&uart1>; };");

	(void)state;
	t->input.harts = &facts;
	t->input.hart_count = 1;
	t->input.no_events = true;
	facts.entries = facts.free = 0;
	trees_run(t);
	assert_finding(t, "no-pmp", "/cpus/cpu@3", "", "use harts that have a PMP");
	facts.entries = 16;
	trees_run(t);
	assert_null(trees_find(t, "no-pmp", "/cpus/cpu@3", "", ""));
	assert_finding(t, "pmp-locked", "/cpus/cpu@3", "", "so that it locks nothing");
	facts = sound;
	trees_run(t);
	assert_int_equal(t->errors, 1);
	assert_finding(t, "not-supported", CONFIG_PATH "/rt", "hspv,nmi-devices",
		       "a later release");
	t->input.no_events = false;
	assert_int_equal(trees_run(t), HSPV_ACCEPTED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_review_changes_nothing_in_the_plan),
		cmocka_unit_test(each_guess_is_said_until_the_fact_is_given),
		cmocka_unit_test(a_power_controller_is_no_obstacle),
		cmocka_unit_test(the_machine_is_accepted_once_the_remedy_is_followed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
