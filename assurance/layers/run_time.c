/* SPDX-License-Identifier: BSD-2-Clause */
/* Uses the whole run time on the fake machine, whose plan is made by hand, with no planner. */
#include "support/machine.h"

static void count_line(void *context, const char *text)
{
	(void)text;
	++*(unsigned int *)context;
}

static void a_plan_runs_without_the_planner(void **state)
{
	struct hspv_regs regs = { .x = { [10] = 3, [11] = PLIC_BASE + 4UL * 11 } };
	unsigned int lines = 0;

	(void)state;
	machine_boot(TWO_CONTEXTS_EACH); /* Creates, applies, starts and enters. */
	machine.instruction = SW_A0_A1;
	assert_int_equal(machine_trap(RT_HART, &regs, 7, regs.x[11]), HSPV_RESUME);
	assert_int_equal(machine.plic.priority[11], 3);
	hspv_plan_report(&machine.plan, count_line, &lines);
	assert_true(lines > machine.plan.partition_count);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(a_plan_runs_without_the_planner) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
