/* SPDX-License-Identifier: BSD-2-Clause */
/* The firmware's access to the RAM in which a driver keeps its queues and buffers. */
#ifndef HSPV_FEATURES_NETWORK_MEMORY_H
#define HSPV_FEATURES_NETWORK_MEMORY_H

#include <hspv/plan.h>

struct hspv_cpu;

/*
 * Whether a driver may keep those in @area. A neighbour could rewrite a shared area, and the
 * contents of a paged one are not at its addresses.
 */
static inline bool hspv_holds_frames(const struct hspv_partition *partition,
				     const struct hspv_area *area)
{
	return area->kind == HSPV_AREA_RAM && !area->shared &&
	       !(partition->paging && hspv_range_overlaps(area->range, partition->paging->region));
}

/*
 * A pointer to the first @used of the @size bytes that the hart's guest sees at @address. NULL
 * unless all @size are in such areas, with @rights. @used is at most a page.
 */
void *hspv_network_map(const struct hspv_cpu *cpu, uint64_t address, uint64_t size, uint64_t used,
		       unsigned int rights);

/* Copies between any two addresses with aligned accesses only, and touches no other byte. */
void hspv_network_copy(void *to, const void *from, size_t size);

#endif
