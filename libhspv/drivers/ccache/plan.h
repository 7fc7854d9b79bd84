/* SPDX-License-Identifier: BSD-2-Clause */
/* What is known of the composable cache's ways, for the feature that shares them out. */
#ifndef HSPV_DRIVERS_CCACHE_PLAN_H
#define HSPV_DRIVERS_CCACHE_PLAN_H

#include "planner/board/board.h"

/* Bitmaps of ways. */
struct hspv_ways {
	uint32_t enabled, usable, pinned;
	uint32_t earlier; /* Those that the earlier stage has enabled. */
	uint32_t lim;	  /* Those that are memory in the plan. */
	bool measured;	  /* From the registers, which a tool or an emulator lacks. */
};

/* Works out which ways are cache after boot, and which of them may be shared out. */
void hspv_ccache_read_ways(struct hspv_planner *p, struct hspv_ways *ways);
/* A register of the controller, or 0. Only in the firmware, which has hspv_input.read. */
uint64_t hspv_ccache_read(struct hspv_planner *p, uint64_t offset, unsigned int width);

static inline const struct hspv_soc_cache *hspv_ccache_table(const struct hspv_planner *p)
{
	return p->plan->soc ? p->plan->soc->cache : NULL;
}

static inline unsigned int hspv_count_ways(uint32_t mask)
{
	unsigned int count = 0;

	for (; mask; mask &= mask - 1)
		count++;
	return count;
}

#endif
