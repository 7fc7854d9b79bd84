/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes the key for the partitions' seeds from the board's `rng-seed`, if that has enough in it. */
#include <libfdt.h>

#include "features/seeds/seeds.h"
#include "planner/common/module.h"

/*
 * Linux credits every byte of a seed, so a partition's must not be longer than the board's. Zeros
 * are a place that a boot loader was to fill in.
 */
static bool is_usable(const struct hspv_prop *given)
{
	if (given && given->size >= HSPV_SHA256_SIZE)
		hspv_for_each(byte, given->data, given->size)
			if (*byte)
				return true;
	return false;
}

static void plan_key(struct hspv_planner *p)
{
	const struct hspv_prop *given = hspv_prop(p->chosen, "rng-seed");
	struct hspv_board_seed *board =
		is_usable(given) ? hspv_arena_alloc(p->arena, 1, sizeof(*board)) : NULL;
	const size_t header = sizeof(struct fdt_property);

	if (!board)
		return;
	hspv_hash_secret(given->data, given->size, board->key);
	board->offset = (uint32_t)(given->data - header - (const uint8_t *)p->tree.blob);
	board->size = (uint32_t)hspv_align_up(header + given->size, FDT_TAGSIZE);
	p->plan->seed_key = board->key;
}

const struct hspv_plan_ops hspv_seeds_plan = { .stage[HSPV_PHASE_FINISH] = plan_key };
