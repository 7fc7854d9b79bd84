/* SPDX-License-Identifier: BSD-2-Clause */
/* Decides whether partitions get seeds: their trees have room for one if the plan has a key. */
#include "features/seeds/seeds.h"
#include "planner/common/module.h"

/*
 * A sealed plan gets its key at each boot. So when sealing, any `rng-seed`, even an empty one,
 * gives the plan a placeholder key, and with that the room for seeds.
 */
static void plan_key(struct hspv_planner *p)
{
	static const struct hspv_board_seed expected;
	const struct hspv_prop *given = hspv_prop(p->chosen, "rng-seed");

	if (given)
		p->plan->seed_key = p->input->sealed_size
					    ? expected.key
					    : hspv_make_seed_key(p->arena, p->tree.blob,
								 given->data, given->size);
}

const struct hspv_plan_ops hspv_seeds_plan = { .stage[HSPV_PHASE_FINISH] = plan_key };
