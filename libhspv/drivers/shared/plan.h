/* SPDX-License-Identifier: BSD-2-Clause */
/* The planning half of a shared controller's driver: see shared.h. */
#ifndef HSPV_DRIVERS_SHARED_PLAN_H
#define HSPV_DRIVERS_SHARED_PLAN_H

#include "planner/board/board.h"

/* Only a SoC's table names a driver, so the driver drops out of a build with that table. */
struct hspv_soc_driver {
	/* Runs once the partitions have their areas, and fills hspv_plan.guard and .settings. */
	void (*plan)(struct hspv_planner *p);
	const struct hspv_shared_ops *ops;
};

/* Whether a PMP entry for @area, rounded out to the granule, would open any of @range. */
static inline bool hspv_exposes(const struct hspv_planner *p, const struct hspv_area *area,
				struct hspv_range range)
{
	return hspv_range_overlaps(hspv_round_out(area->range, p->plan->granule), range);
}

/* Visits each area, of any partition, that exposes some of @range. */
#define hspv_for_each_exposing(area, p, range)                                                     \
	hspv_for_each(area##_holder, (p)->plan->partitions, (p)->plan->partition_count)            \
		hspv_for_each(area, area##_holder->areas, area##_holder->area_count)               \
			if (hspv_exposes(p, area, range))

#endif
