/* SPDX-License-Identifier: BSD-2-Clause */
/* A power controller sets where a hart starts in M-mode, so it is the firmware's. */
#include "support/trees.h"

#define RTC 0x10020000
#define AS(compatible) TWO_PARTITIONS "&rtc { compatible = \"" compatible "\"; };"
#define LISTED "&rt { possible-devices = <&rtc>; };"

static bool remainder_reaches_it(const char *source)
{
	const struct planned *t = trees_plan(source);

	assert_outcome(t, HSPV_ACCEPTED);
	return hspv_partition_area(&t->plan.partitions[LINUX], RTC);
}

static void no_partition_gets_a_power_controller(void **state)
{
	(void)state;
	assert_true(remainder_reaches_it(AS("acme,rtc")));
	assert_false(remainder_reaches_it(AS("sifive,tmc0")));
	assert_false(remainder_reaches_it(AS("andestech,atcsmu")));
	assert_finding(trees_plan(AS("sifive,tmc0") LISTED), "firmware-overlap", CONFIG_PATH "/rt",
		       "possible-devices", "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_partition_gets_a_power_controller),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
