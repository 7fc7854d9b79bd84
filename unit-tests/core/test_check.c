/* SPDX-License-Identifier: BSD-2-Clause */
/* The facts about the SBI implementation for which nothing may start. */
#include "support/machine.h"

static const struct refusal {
	struct hspv_input facts;
	const char *code, *cause, *remedy;
} refusals[] = {
	{ { .pmp_locked_down = true }, "pmp-locked", "mseccfg.MML", "locks nothing" },
	{ { .harts_power_off = true },
	  "unsupported-board",
	  "power controller",
	  "disable its node" },
	{ { .pmp_contested = true }, "unsupported-board", "programs the PMP", "without that code" },
	{ { .scratch_full = true }, "limit", "scratch space", "fewer drivers" },
};

static unsigned int diagnostics;

static void compare(void *context, const struct hspv_diagnostic *diagnostic)
{
	const struct refusal *expected = context;

	diagnostics++;
	assert_non_null(expected);
	assert_int_equal(diagnostic->severity, HSPV_ERROR);
	assert_string_equal(diagnostic->code, expected->code);
	assert_non_null(strstr(diagnostic->message, expected->cause));
	assert_non_null(strstr(diagnostic->remedy, expected->remedy));
}

static void without_such_a_fact_nothing_is_refused(void **state)
{
	(void)state;
	assert_true(hspv_runtime_check(&(struct hspv_input){ .diagnose = compare }));
}

static void each_fact_is_refused_by_its_code(void **state)
{
	(void)state;
	hspv_for_each(refusal, refusals, HSPV_COUNT(refusals)) {
		struct hspv_input input = refusal->facts;

		assert_false(hspv_runtime_check(&input));
		input.diagnose = compare;
		input.context = (void *)refusal;
		diagnostics = 0;
		assert_false(hspv_runtime_check(&input));
		assert_int_equal(diagnostics, 1);
	}
}

static void no_plan_is_applied_under_such_a_fact(void **state)
{
	(void)state;
	hspv_for_each(refusal, refusals, HSPV_COUNT(refusals)) {
		machine_reset(TWO_CONTEXTS_EACH);
		assert_false(hspv_runtime_apply(machine_cpu(PARKED_HART), &refusal->facts));
		assert_int_equal(machine.accesses, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(without_such_a_fact_nothing_is_refused),
		cmocka_unit_test(each_fact_is_refused_by_its_code),
		cmocka_unit_test(no_plan_is_applied_under_such_a_fact),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
