/* SPDX-License-Identifier: BSD-2-Clause */
/* A sealed plan stores no seed. It has room for them, and gets its key from each boot's tree. */
#include "sealed/section.h"

#include <libfdt.h>

#include "features/seeds/seeds.h"

static bool take_seed(struct hspv_unsealer *u)
{
	const void *tree = u->input->tree;
	int size;
	const uint8_t *seed =
		fdt_getprop(tree, fdt_path_offset(tree, "/chosen"), "rng-seed", &size);

	hspv_for_each(partition, u->plan->partitions, u->plan->partition_count)
		if (!partition->seed_offset)
			return true;
	if (seed)
		u->plan->seed_key = hspv_make_seed_key(u->arena, tree, seed, (uint32_t)size);
	return true;
}

const struct hspv_section hspv_seeds_section = { .name = "seeds", .match = take_seed };
