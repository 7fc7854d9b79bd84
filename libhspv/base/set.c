/* SPDX-License-Identifier: BSD-2-Clause */
/* Sets of addresses, as sorted arrays of ranges that are searched by bisection. */
#include "base/set.h"

/* How many of the set's ranges start at or below @address. */
static uint32_t rank(const struct hspv_set *set, uint64_t address)
{
	return hspv_rank(set->at, set->count, sizeof(*set->at), address);
}

/* Replaces the ranges from @first up to @last by @count others, which is at most one more. */
static void splice(struct hspv_arena *arena, struct hspv_set *set, uint32_t first, uint32_t last,
		   const struct hspv_range *ranges, uint32_t count)
{
	uint32_t tail = set->count - last;

	if (first + count > last) {
		(void)hspv_append(arena, set);
		/* The arena is exhausted, and the set stays as it is. */
		if (set->count == last + tail)
			return;
		for (uint32_t i = tail; i-- > 0;)
			set->at[last + 1 + i] = set->at[last + i];
	} else {
		for (uint32_t i = 0; i < tail; i++)
			set->at[first + count + i] = set->at[last + i];
		set->count = first + count + tail;
	}
	for (uint32_t i = 0; i < count; i++)
		set->at[first + i] = ranges[i];
}

void hspv_set_add(struct hspv_arena *arena, struct hspv_set *set, struct hspv_range range)
{
	uint32_t last = rank(set, range.end), first = last;

	if (hspv_range_empty(range))
		return;
	/* @range absorbs every range that it overlaps or touches. */
	for (; first && set->at[first - 1].end >= range.base; first--) {
		range.base = HSPV_MIN(range.base, set->at[first - 1].base);
		range.end = HSPV_MAX(range.end, set->at[first - 1].end);
	}
	splice(arena, set, first, last, &range, 1);
}

void hspv_set_remove(struct hspv_arena *arena, struct hspv_set *set, struct hspv_range range)
{
	struct hspv_range rest[2]; /* What is left on either side of @range. */
	uint32_t first, last, count = 0;

	if (!hspv_set_overlaps(set, range))
		return;
	last = rank(set, range.end - 1);
	for (first = last; first && set->at[first - 1].end > range.base;)
		first--;
	if (set->at[first].base < range.base)
		rest[count++] = (struct hspv_range){ set->at[first].base, range.base };
	if (set->at[last - 1].end > range.end)
		rest[count++] = (struct hspv_range){ range.end, set->at[last - 1].end };
	splice(arena, set, first, last, rest, count);
}

const struct hspv_range *hspv_set_find(const struct hspv_set *set, uint64_t address)
{
	uint32_t count = rank(set, address);

	return count && address < set->at[count - 1].end ? &set->at[count - 1] : NULL;
}

bool hspv_set_contains(const struct hspv_set *set, struct hspv_range range)
{
	const struct hspv_range *found = hspv_set_find(set, range.base);

	return hspv_range_empty(range) || (found && range.end <= found->end);
}

bool hspv_set_overlaps(const struct hspv_set *set, struct hspv_range range)
{
	uint32_t count = hspv_range_empty(range) ? 0 : rank(set, range.end - 1);

	return count && set->at[count - 1].end > range.base;
}
