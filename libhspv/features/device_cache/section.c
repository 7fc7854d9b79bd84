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
