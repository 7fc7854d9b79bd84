/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * DMA filters in a sealed plan. A window that an earlier stage has locked needs no comparison: it
 * does not read back when the plan is applied.
 */
#include "sealed/section.h"

#define HSPV_IN struct hspv_dma_window
static const struct hspv_row window_rows[] = { HSPV_RANGE(range),
					       HSPV_UP_TO(rights, HSPV_RWX),
					       { 0 } };

#undef HSPV_IN
#define HSPV_IN struct hspv_dma_master
static const struct hspv_row master_rows[] = {
	HSPV_STRING(name),
	HSPV_ANY(id),
	HSPV_ANY(id_count),
	HSPV_ANY(slots),
	HSPV_OWNER(owner, HSPV_NOBODY),
	HSPV_COUNTED(windows, window_count, HSPV_MANY, window_rows),
	{ 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_dma_filter
static const struct hspv_row filter_rows[] = {
	HSPV_ROW(DRIVER, driver, .size = 0),
	HSPV_ANY(base),
	HSPV_UP_TO(source, HSPV_MAX_SOURCES - 1),
	HSPV_COUNTED(masters, master_count, HSPV_MANY, master_rows),
	{ 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_plan
static const struct hspv_row rows[] = {
	HSPV_COUNTED(filters, filter_count, HSPV_MAX_NODES, filter_rows), { 0 }
};

/* The masters of the SoC's own filter are those of its table, all of them and in that order. */
static bool has_masters_of(const struct hspv_dma_filter *filter,
			   const struct hspv_soc_master *known)
{
	hspv_for_each(master, filter->masters, filter->master_count) {
		if (!known->name || master->id != known->id || master->slots != known->slots)
			return false;
		known++;
	}
	return !known->name;
}

static bool check(const struct hspv_plan *plan)
{
	const struct hspv_soc_filter *own = plan->soc ? plan->soc->dma_filter : NULL;

	hspv_for_each(filter, plan->filters, own ? plan->filter_count : 0)
		if (filter->driver == own->driver && !has_masters_of(filter, own->masters))
			return false;
	return true;
}

const struct hspv_section hspv_dma_section = { .name = "dma", .rows = rows, .check = check };
