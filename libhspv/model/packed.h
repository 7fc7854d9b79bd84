/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A sealed plan keeps the partitions' trees packed, since they repeat each other and each has a
 * node for every hart. A packed tree is a row of pieces, of 1 to 128 bytes each. A piece starts
 * with a byte that has its length less one. If HSPV_PIECE_COPY is clear there, its bytes follow.
 * Otherwise three bytes follow, the lowest first, that say how far before that first byte its bytes
 * are. So unpacking reads only the plan, and never what it has written into a guest's RAM.
 */
#ifndef HSPV_MODEL_PACKED_H
#define HSPV_MODEL_PACKED_H

#include <hspv/plan.h>

#define HSPV_PIECE_COPY 0x80U
#define HSPV_PIECE_MAX 128U
#define HSPV_COPY_SIZE 4U /* Bytes that a piece with HSPV_PIECE_COPY takes. */

/* Starts with @next at hspv_partition.packed_tree, and the rest zero. */
struct hspv_unpacker {
	const uint8_t *next, *bytes;
	unsigned int left;
};

static inline uint32_t hspv_piece_length(const uint8_t *piece)
{
	return *piece % HSPV_PIECE_MAX + 1;
}

static inline uint32_t hspv_piece_distance(const uint8_t *piece)
{
	return piece[1] | (uint32_t)piece[2] << 8 | (uint32_t)piece[3] << 16;
}

/* The next 8 bytes of the tree, as a load would give them. The decoder has checked each piece. */
uint64_t hspv_unpack_word(struct hspv_unpacker *unpacker);

#endif
