/* SPDX-License-Identifier: BSD-2-Clause */
/* The cache of devices in a sealed plan. */
#include "sealed/section.h"

#define HSPV_IN struct hspv_partition
static const struct hspv_row partition_rows[] = {
	HSPV_UP_TO(slot_count, HSPV_MAX_PMP_ENTRIES),
	HSPV_COUNTED(blocks, block_count, HSPV_MANY, hspv_range_rows),
	{ 0 },
};

static const struct hspv_row rows[] = { HSPV_EACH_PARTITION(partition_rows), { 0 } };

/* Each slot is one of the hart's entries, and starts with one of the blocks. */
static bool check_slots(const struct hspv_hart *hart, const struct hspv_partition *partition)
{
	for (uint32_t i = hart->first_slot; i < hart->first_slot + partition->slot_count; i++)
		if (i >= hart->pmp_count ||
		    !hspv_rank(partition->blocks, partition->block_count,
			       sizeof(*partition->blocks), hart->pmp[i].address << 2))
			return false;
	return true;
}

static bool check(const struct hspv_plan *plan)
{
	hspv_for_each(hart, plan->harts, plan->hart_count)
		if (hart->owner != HSPV_NOBODY &&
		    !check_slots(hart, &plan->partitions[hart->owner]))
			return false;
	return true;
}

const struct hspv_section hspv_device_cache_section = { .name = "device_cache",
							.rows = rows,
							.check = check };

/*
 * No configuration needs this cache, and the tool cannot know whether a firmware has it. In one
 * that has not, the slots keep their first blocks, and the cached devices are mediated.
 */
static bool mediate_instead(struct hspv_unsealer *u)
{
	hspv_for_each(partition, u->plan->partitions, u->plan->partition_count)
		hspv_for_each(area, partition->areas, partition->area_count)
			area->mediated |= area->cached;
	hspv_for_each(device, u->plan->devices, u->plan->device_count)
		device->mediated |= device->cached;
	return true;
}

const struct hspv_section hspv_no_device_cache_section = { .name = "device_cache",
							   .rows = rows,
							   .match = mediate_instead };
