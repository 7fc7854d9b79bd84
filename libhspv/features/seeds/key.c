/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes the key for the partitions' seeds from the board's `rng-seed`, if that has enough in it. */
#include <libfdt.h>

#include "base/set.h"
#include "features/seeds/seeds.h"

/*
 * Linux credits every byte of a seed, so a partition's must not be longer than the board's. Zeros
 * are a place that a boot loader was to fill in.
 */
static bool is_usable(const uint8_t *seed, uint32_t size)
{
	if (size >= HSPV_SHA256_SIZE)
		hspv_for_each(byte, seed, size)
			if (*byte)
				return true;
	return false;
}

const uint8_t *hspv_make_seed_key(struct hspv_arena *arena, const void *tree, const uint8_t *seed,
				  uint32_t size)
{
	struct hspv_board_seed *board =
		is_usable(seed, size) ? hspv_arena_alloc(arena, 1, sizeof(*board)) : NULL;
	const size_t header = sizeof(struct fdt_property);

	if (!board)
		return NULL;
	hspv_hash_secret(seed, size, board->key);
	board->offset = (uint32_t)(seed - header - (const uint8_t *)tree);
	board->size = (uint32_t)hspv_align_up(header + size, FDT_TAGSIZE);
	return board->key;
}
