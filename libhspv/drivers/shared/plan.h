/* SPDX-License-Identifier: BSD-2-Clause */
/* The planning half of a shared controller's driver: see shared.h. */
#ifndef HSPV_DRIVERS_SHARED_PLAN_H
#define HSPV_DRIVERS_SHARED_PLAN_H

#include <hspv/features.h>

#include "drivers/shared/driver.h"
#include "planner/board/board.h"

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

/* Mediates the devices in @page, and returns a bitmap of the partitions that have any. */
static inline uint32_t hspv_mediate_page(struct hspv_planner *p, struct hspv_range page)
{
	uint32_t holders = 0;

	/* A PMP entry would let its holder write every field, so no area here may need one. */
	hspv_for_each_exposing(area, p, page) {
		if (!area->device || area->device->need == HSPV_NEED_DIRECT)
			hspv_diagnose_at(
				p, area->device ? HSPV_NOT_DIRECT : HSPV_FIRMWARE_OVERLAP,
				area->name, area->device ? "reg" : "base",
				HSPV_RANGE_FORMAT " serves every partition and the firmware, so it "
						  "can only be had as a mediated device" HSPV_REMEDY
						  "%s",
				HSPV_RANGE_ARGS(page),
				area->device
					? "move it from hspv,direct-devices to possible-devices"
					: "keep the region off that page, and list the device in "
					  "possible-devices");
		area->mediated = area->device != NULL;
		holders |= hspv_owner_bit(area->owner);
	}
	return holders;
}

#endif
