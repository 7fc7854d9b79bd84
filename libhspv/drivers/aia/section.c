/* SPDX-License-Identifier: BSD-2-Clause */
/* The AIA in a sealed plan. */
#include "sealed/section.h"

#include "drivers/aia/aia.h"

static const struct hspv_row source_rows[] = {
	{ .type = HSPV_ROW_NUMBER, .size = sizeof(uint16_t), .of = HSPV_SOURCES, .limit = 1 },
	{ 0 },
};

#define HSPV_IN struct hspv_aia
static const struct hspv_row aia_rows[] = {
	HSPV_ANY(machine_domain),
	HSPV_ANY(child_index),
	HSPV_FIXED(delegated, HSPV_NUMBERS(uint32_t, .limit = 0)),
	HSPV_ARRAY(LIST, modes, HSPV_NUMBERS(uint8_t, .limit = 8), .of = HSPV_SOURCES, .limit = 1),
	HSPV_COUNTED(machine_sources, machine_source_count, HSPV_MAX_MACHINE_SOURCES, source_rows),
	HSPV_ARRAY(LIST, carriers, source_rows, .of = HSPV_ENDS),
	HSPV_ARRAY(OPTIONAL, files, HSPV_NUMBERS(uint64_t, .limit = 0), .of = HSPV_HARTS),
	HSPV_ANY(file_size),
	HSPV_FIXED(msi_config, HSPV_NUMBERS(uint32_t, .limit = 0)),
	HSPV_ANY(file_owners),
	HSPV_ANY(setipnum_owners),
	{ 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_plan
static const struct hspv_row rows[] = { HSPV_ARRAY(OPTIONAL, aia, aia_rows, .limit = 1), { 0 } };

/* The driver has state only for the APLIC's sources, and for those that the firmware takes. */
static bool check_partition(const struct hspv_plan *plan, const struct hspv_partition *partition)
{
	for (uint32_t source = plan->plic.source_count + 1; source < HSPV_MAX_SOURCES; source++)
		if (hspv_partition_has_source(partition, source))
			return false;
	hspv_for_each(source, partition->nmi_sources, partition->nmi_count)
		if (!hspv_aia_is_machine_source(plan->aia, *source))
			return false;
	return true;
}

static bool check(const struct hspv_plan *plan)
{
	if (!plan->aia)
		return true;
	hspv_for_each(partition, plan->partitions, plan->partition_count)
		if (!check_partition(plan, partition))
			return false;
	hspv_for_each(filter, plan->filters, plan->filter_count)
		if (!hspv_aia_is_machine_source(plan->aia, filter->source))
			return false;
	return true;
}

const struct hspv_section hspv_aia_section = { .name = "aia", .rows = rows, .check = check };
