/* SPDX-License-Identifier: BSD-2-Clause */
/* Sets of addresses, bitmaps, and alignment. Every alignment is a power of two. */
#ifndef HSPV_BASE_SET_H
#define HSPV_BASE_SET_H

#include <hspv/range.h>

#include "base/list.h"

#define HSPV_PAGE_SIZE UINT64_C(0x1000)

/* Sorted ranges that neither overlap nor touch. */
struct hspv_set {
	struct hspv_range *at;
	uint32_t count, room;
};

/* Both take constant time at the end of the set, so large sets are built in ascending order. */
void hspv_set_add(struct hspv_arena *arena, struct hspv_set *set, struct hspv_range range);
void hspv_set_remove(struct hspv_arena *arena, struct hspv_set *set, struct hspv_range range);

/* The range that holds @address, or NULL. */
const struct hspv_range *hspv_set_find(const struct hspv_set *set, uint64_t address);
bool hspv_set_contains(const struct hspv_set *set, struct hspv_range range);
bool hspv_set_overlaps(const struct hspv_set *set, struct hspv_range range);

static inline void hspv_bit_set(uint32_t *bitmap, uint32_t bit)
{
	bitmap[bit / 32] |= UINT32_C(1) << bit % 32;
}

static inline bool hspv_bit_test(const uint32_t *bitmap, uint32_t bit)
{
	return bitmap[bit / 32] >> bit % 32 & 1;
}

static inline bool hspv_is_power_of_two(uint64_t value)
{
	return value && !(value & (value - 1));
}

static inline uint64_t hspv_align_down(uint64_t value, uint64_t alignment)
{
	return value & ~(alignment - 1);
}

static inline uint64_t hspv_align_up(uint64_t value, uint64_t alignment)
{
	return hspv_align_down(value + alignment - 1, alignment);
}

static inline struct hspv_range hspv_round_out(struct hspv_range range, uint64_t alignment)
{
	return (struct hspv_range){ hspv_align_down(range.base, alignment),
				    hspv_align_up(range.end, alignment) };
}

static inline struct hspv_range hspv_round_in(struct hspv_range range, uint64_t alignment)
{
	return (struct hspv_range){ hspv_align_up(range.base, alignment),
				    hspv_align_down(range.end, alignment) };
}

#endif
