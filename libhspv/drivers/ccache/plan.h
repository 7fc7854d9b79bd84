/* SPDX-License-Identifier: BSD-2-Clause */
/* What is known of the composable cache's ways, for the feature that shares them out. */
#ifndef HSPV_DRIVERS_CCACHE_PLAN_H
#define HSPV_DRIVERS_CCACHE_PLAN_H

#include "planner/board/board.h"

/* Bitmaps of ways. */
struct hspv_ways {
	uint32_t earlier; /* Enabled by the earlier boot stage. */
	uint32_t enabled; /* Cache after boot. */
	uint32_t usable;  /* Free to be shared out. */
	uint32_t pinned;  /* Scratchpads of the configuration. */
	uint32_t lim;	  /* Kept off, because the plan has memory in them. */
	bool measured;	  /* @earlier is from the registers, which a tool or an emulator lacks. */
};

/* Works out all but @pinned, and sets hspv_plan.enabled_ways and the size of a way. */
struct hspv_ways hspv_ccache_read_ways(struct hspv_planner *p);
/* A register of the controller. 0 after a bus error, and in a tool. */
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
