/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Questions about a finished plan. The run time asks them too, with addresses that a guest gives.
 */
#include <hspv/plan.h>

#include "base/list.h"

const struct hspv_area *hspv_partition_area(const struct hspv_partition *partition,
					    uint64_t address)
{
	const struct hspv_area *areas = partition->areas;
	uint32_t count = hspv_rank(areas, partition->area_count, sizeof(*areas), address);

	return count && address < areas[count - 1].range.end ? &areas[count - 1] : NULL;
}

bool hspv_partition_has_ram(const struct hspv_partition *partition, uint64_t address, uint64_t size,
			    unsigned int rights)
{
	struct hspv_range range;

	if (!hspv_range_make(&range, address, size))
		return false;
	while (!hspv_range_empty(range)) {
		const struct hspv_area *area = hspv_partition_area(partition, range.base);

		if (!area || area->kind != HSPV_AREA_RAM || (area->rights & rights) != rights)
			return false;
		range.base = area->range.end;
	}
	return true;
}

const char *hspv_owner_name(const struct hspv_plan *plan, unsigned int owner)
{
	if (owner < plan->partition_count)
		return plan->partitions[owner].name;
	return owner == HSPV_FIRMWARE ? "firmware" : "nobody";
}

unsigned int hspv_owner_of(const struct hspv_plan *plan, uint64_t address)
{
	hspv_for_each(area, plan->map, plan->map_count)
		if (area->owner != HSPV_NOBODY && hspv_range_has(area->range, address))
			return area->owner;
	return HSPV_NOBODY;
}
