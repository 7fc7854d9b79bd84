/* SPDX-License-Identifier: BSD-2-Clause */
/* A sealed plan stores no seed. It has room for them, and gets its key from each boot's tree. */
#include "sealed/section.h"

#include "features/seeds/seeds.h"
#include "sealed/tree.h"

static bool take_seed(struct hspv_unsealer *u)
{
	const struct hspv_input *input = u->input;
	struct hspv_value seed =
		hspv_find_property(input->tree, input->tree_size, "chosen", "rng-seed");

	hspv_for_each(partition, u->plan->partitions, u->plan->partition_count)
		if (!partition->seed_offset)
			return true;
	u->plan->seed_key = hspv_make_seed_key(u->arena, input->tree, seed.data, seed.size);
	return true;
}

const struct hspv_section hspv_seeds_section = { .name = "seeds", .match = take_seed };
