/* SPDX-License-Identifier: BSD-2-Clause */
/* Who manages whom, in a sealed plan. */
#include "sealed/section.h"

#define HSPV_IN struct hspv_partition
static const struct hspv_row partition_rows[] = { HSPV_ANY(managed), { 0 } };

static const struct hspv_row rows[] = { HSPV_EACH_PARTITION(partition_rows), { 0 } };

static bool check(const struct hspv_plan *plan)
{
	hspv_for_each(partition, plan->partitions, plan->partition_count)
		if ((uint64_t)partition->managed >> plan->partition_count)
			return false;
	return true;
}

const struct hspv_section hspv_manager_section = { .name = "manager",
						   .rows = rows,
						   .check = check };
