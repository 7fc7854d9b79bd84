/* SPDX-License-Identifier: BSD-2-Clause */
/* What the two halves share of the board's `rng-seed`, from which each partition's is derived. */
#ifndef HSPV_FEATURES_SEEDS_SEEDS_H
#define HSPV_FEATURES_SEEDS_SEEDS_H

#include <hspv/arena.h>

#include "base/sha256.h"

struct hspv_board_seed {
	uint8_t key[HSPV_SHA256_SIZE]; /* Its hash. First, as hspv_plan.seed_key points here. */
	uint32_t offset, size; /* Of its property in the boot tree, with header and padding. */
};

/* key.c. For hspv_plan.seed_key, from the value @seed in @tree. NULL if that is too poor. */
const uint8_t *hspv_make_seed_key(struct hspv_arena *arena, const void *tree, const uint8_t *seed,
				  uint32_t size);

/*
 * A guest finds the integer registers as the firmware has left them, and a hash leaves its inner
 * state there. Hashing nothing afterwards overwrites that.
 */
static inline void hspv_hash_secret(const void *data, size_t size, uint8_t digest[HSPV_SHA256_SIZE])
{
	uint8_t unused[HSPV_SHA256_SIZE];

	hspv_sha256(data, size, digest);
	hspv_sha256(data, 0, unused);
}

#endif
