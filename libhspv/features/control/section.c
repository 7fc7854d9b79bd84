/* SPDX-License-Identifier: BSD-2-Clause */
/* The control page in a sealed plan. */
#include "sealed/section.h"

#include "base/set.h"

#define HSPV_IN struct hspv_plan
static const struct hspv_row rows[] = { HSPV_RANGE(control), { 0 } };

/* The page has a block for each possible partition. Without it, no watchdog would run. */
static bool check(const struct hspv_plan *plan)
{
	bool needed = false;

	hspv_for_each(partition, plan->partitions, plan->partition_count)
		needed = needed || hspv_has_control_page(partition);
	return hspv_range_size(plan->control) == (needed ? HSPV_PAGE_SIZE : 0);
}

const struct hspv_section hspv_control_section = { .name = "control",
						   .rows = rows,
						   .check = check };
