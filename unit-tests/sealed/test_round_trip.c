/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A sealed plan decodes to the one that is made at boot. These systems are random. trees_run()
 * shows the same of every configuration that another test gets accepted.
 */
#include <stdlib.h>

#include "support/random_system.h"
#include "support/sealing.h"
#include "support/trees.h"

static void random_systems_decode_to_their_plans(void **state)
{
	static struct random_system system;
	static struct planned t = { .arena_size = 0x20000 };
	unsigned long wanted = random_case_count(500), counts[RANDOM_CONTROLLERS] = { 0 };

	(void)state;
	for (uint64_t seed = 0; wanted; seed++) {
		enum random_controller controller =
			(enum random_controller)(seed % RANDOM_CONTROLLERS);
		const char *problem;

		t.input = random_system_make(&system, seed, controller);
		if (trees_run(&t) != HSPV_ACCEPTED) {
			/* A sealed plan takes less of the firmware's RAM. */
			assert_true(!sealing_seal(&t.input) ||
				    trees_find(&t, "firmware-size", CONFIG_PATH,
					       "hspv,firmware-size", ""));
			continue;
		}
		problem = sealing_round_trip(&t.input, &t.plan);
		if (problem)
			fail_msg("seed %lu: %s", seed, problem);
		counts[controller]++;
		wanted--;
	}
	print_message("%lu with a PLIC, %lu with an APLIC, %lu with IMSICs\n", counts[0], counts[1],
		      counts[2]);
}

static void the_comparison_sees_one_bit(void **state)
{
	struct planned *t = trees_plan(TWO_PARTITIONS);

	(void)state;
	assert_null(sealing_round_trip(&t->input, &t->plan));
	t->plan.harts[3].pmp[0].config ^= HSPV_X;
	assert_string_equal(sealing_round_trip(&t->input, &t->plan), "config");
	t->plan.harts[3].pmp[0].config ^= HSPV_X;
	((uint8_t *)t->plan.partitions[RT].tree)[t->plan.partitions[RT].tree_size - 9] ^= 1;
	assert_string_equal(sealing_round_trip(&t->input, &t->plan), "tree");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_systems_decode_to_their_plans),
		cmocka_unit_test(the_comparison_sees_one_bit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
