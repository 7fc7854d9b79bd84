/* SPDX-License-Identifier: BSD-2-Clause */
/* Plans each hart's PMP entries. */
#ifndef HSPV_PLANNER_PMP_PMP_H
#define HSPV_PLANNER_PMP_PMP_H

#include "planner/board/board.h"

/* The stages. */
void hspv_measure_pmp(struct hspv_planner *p);
void hspv_check_locked_entries(struct hspv_planner *p);
void hspv_plan_pmp(struct hspv_planner *p);

/* describe.c. Adds to @text what hspv_pmp_describe() gives. */
void hspv_describe_entry(const struct hspv_build *build, const struct hspv_plan *plan,
			 const struct hspv_partition *partition,
			 const struct hspv_pmp_entry *entries, unsigned int index,
			 struct hspv_text *text);

/* No layout of more spans than this fits in 64 entries. */
#define HSPV_MAX_SPANS (2 * HSPV_MAX_PMP_ENTRIES)

struct hspv_pmp_rules {
	uint64_t granule;
	uint64_t limit;		      /* No entry reaches beyond this. */
	const struct hspv_set *empty; /* Where any rights will do. */
};

/*
 * encode.c. @spans are sorted, disjoint, at most HSPV_MAX_SPANS and made of whole granules. The
 * entries give exactly the spans' rights there, and none elsewhere but in @rules->empty, wherever
 * in the PMP they are put. Returns how many entries that takes, and writes the first @room of them.
 */
uint32_t hspv_pmp_encode(const struct hspv_pmp_rules *rules, const struct hspv_span *spans,
			 uint32_t count, struct hspv_pmp_entry *entries, uint32_t room);

/* @range is a power of two of at least 8 bytes, and aligned to its size. */
static inline struct hspv_pmp_entry hspv_pmp_napot(struct hspv_range range, uint8_t rights)
{
	return (struct hspv_pmp_entry){ (range.base + hspv_range_size(range) / 2 - 1) >> 2,
					(uint8_t)(HSPV_PMP_NAPOT | rights) };
}

#endif
