/* SPDX-License-Identifier: BSD-2-Clause */
/* One partition's PMP entries while budget.c spends them, for a module that has a use for some. */
#ifndef HSPV_PLANNER_PMP_BUDGET_H
#define HSPV_PLANNER_PMP_BUDGET_H

#include "planner/pmp/pmp.h"

/* Sorted spans. A count above HSPV_MAX_SPANS means that some were lost, and that it cannot fit. */
struct hspv_layout {
	struct hspv_span *spans;
	uint32_t count;
};

struct hspv_budget {
	struct hspv_planner *p;
	struct hspv_pmp_rules rules;
	struct hspv_partition *partition;
	const struct hspv_instance *instance;
	uint8_t owner;
	struct hspv_layout kept;
	struct hspv_span *spare; /* Room for a trial layout. */
	uint32_t room; /* Entries for the layout: the fewest of any hart, less the PLIC's. */
	bool context_page, enable_window; /* Each of these takes one entry on every hart. */
	/* What the partition's slots hold at first. They are taken out of @room. */
	const struct hspv_pmp_entry *slots;
};

static inline struct hspv_range hspv_granules(const struct hspv_budget *b,
					      const struct hspv_area *area)
{
	return hspv_round_out(area->range, b->rules.granule);
}

/* Whether @area is a device's window that may have a PMP entry. */
static inline bool hspv_is_candidate(const struct hspv_budget *b, const struct hspv_area *area)
{
	return area->device && !area->mediated && hspv_granules(b, area).end <= b->rules.limit;
}

/* Whether @layout covers all of @area. */
bool hspv_covers(const struct hspv_layout *layout, const struct hspv_area *area);
/* The entries that @layout takes. */
uint32_t hspv_cost(const struct hspv_budget *b, const struct hspv_layout *layout);
/* Adds @range with @rights to the kept layout, if that then takes at most @room entries. */
void hspv_try_span(struct hspv_budget *b, struct hspv_range range, uint8_t rights, uint32_t room);
/* Makes the kept layout what cannot be mediated. False if that needs over @room entries. */
bool hspv_keep_required(struct hspv_budget *b, uint32_t room);

#endif
