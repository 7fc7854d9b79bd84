/* SPDX-License-Identifier: BSD-2-Clause */
/* Way masks and scratchpads in a sealed plan, and whether its ways are free on this machine. */
#include "sealed/section.h"

#include "drivers/ccache/registers.h"

#define HSPV_IN struct hspv_way_mask
static const struct hspv_row mask_rows[] = {
	HSPV_UP_TO(index, HSPV_CCACHE_MAX_MASKS - 1), HSPV_ANY(ways), HSPV_ANY(owners), { 0 }
};

#undef HSPV_IN
#define HSPV_IN struct hspv_scratchpad
static const struct hspv_row scratchpad_rows[] = { HSPV_RANGE(range), HSPV_ANY(ways), { 0 } };

#undef HSPV_IN
#define HSPV_IN struct hspv_hart
static const struct hspv_row hart_rows[] = { HSPV_ANY(data_mask), { 0 } };

#undef HSPV_IN
#define HSPV_IN struct hspv_partition
static const struct hspv_row partition_rows[] = { HSPV_ANY(ways), { 0 } };

#undef HSPV_IN
#define HSPV_IN struct hspv_plan
static const struct hspv_row rows[] = {
	HSPV_ANY(cache.usable),
	HSPV_ANY(cache.unnamed),
	HSPV_COUNTED(cache.masks, cache.mask_count, HSPV_CCACHE_MAX_MASKS, mask_rows),
	HSPV_COUNTED(cache.scratchpads, cache.scratchpad_count, HSPV_MAX_REGIONS, scratchpad_rows),
	HSPV_EACH_HART(hart_rows),
	HSPV_EACH_PARTITION(partition_rows),
	{ 0 },
};

/*
 * A way that the earlier stage has enabled, and left out of every hart's mask, is its scratchpad.
 * A controller that reads as zero passes here, and fails when its masks are read back.
 */
static bool match(struct hspv_unsealer *u)
{
	const struct hspv_cache *cache = &u->plan->cache;
	uint64_t wanted = cache->usable, last;

	last = wanted ? hspv_read_register(u->input, cache->range.base + HSPV_CCACHE_WAY_ENABLE, 4)
		      : 0;
	hspv_for_each(scratchpad, cache->scratchpads, cache->scratchpad_count)
		wanted |= scratchpad->ways;
	wanted &= last % 32 ? (UINT64_C(2) << last % 32) - 1 : 0;
	hspv_for_each(hart, u->plan->harts, wanted ? u->plan->hart_count : 0)
		if (hart->owner != HSPV_NOBODY)
			wanted &= ~hspv_read_register(
				u->input, cache->range.base + HSPV_CCACHE_WAY_MASK(hart->data_mask),
				8);
	return !wanted ||
	       hspv_refuse(u->input, HSPV_PLAN_MISMATCH,
			   "the sealed plan has cache ways 0x%lx, which hold an earlier stage's "
			   "scratchpad" HSPV_REMEDY
			   "name the free ways in hspv,cache-ways, and seal "
			   "it again",
			   wanted);
}

const struct hspv_section hspv_cache_section = { .name = "cache", .rows = rows, .match = match };
