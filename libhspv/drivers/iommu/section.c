/* SPDX-License-Identifier: BSD-2-Clause */
/* What the IOMMU's driver relies on in a sealed plan, to stay within the tables that it counted. */
#include "sealed/section.h"

#include "base/set.h"

#define ID_LIMIT (UINT64_C(1) << 24)

/* A window within another would make the driver take that one's leaf for a table. */
static bool check_windows(const struct hspv_dma_master *master)
{
	hspv_for_each(window, master->windows, master->window_count) {
		if ((window->range.base | window->range.end) % HSPV_PAGE_SIZE ||
		    window->range.end > hspv_riscv_iommu.limit)
			return false;
		for (const struct hspv_dma_window *other = master->windows; other < window; other++)
			if (hspv_range_overlaps(other->range, window->range))
				return false;
	}
	return true;
}

/* An owner's masters share one map, and no two masters share an ID. */
static bool agree(const struct hspv_dma_master *a, const struct hspv_dma_master *b)
{
	if (a->id - b->id < b->id_count || b->id - a->id < a->id_count)
		return false;
	if (a->owner != b->owner)
		return true;
	for (uint32_t i = 0; i < a->window_count && a->window_count == b->window_count; i++)
		if (a->windows[i].range.base != b->windows[i].range.base ||
		    a->windows[i].range.end != b->windows[i].range.end)
			return false;
	return a->window_count == b->window_count;
}

static bool check_filter(const struct hspv_dma_filter *filter)
{
	hspv_for_each(master, filter->masters, filter->master_count) {
		if (!master->id_count || (uint64_t)master->id + master->id_count > ID_LIMIT ||
		    !check_windows(master))
			return false;
		for (const struct hspv_dma_master *other = filter->masters; other < master; other++)
			if (!agree(master, other))
				return false;
	}
	return true;
}

static bool check(const struct hspv_plan *plan)
{
	hspv_for_each(filter, plan->filters, plan->filter_count)
		if (filter->driver == &hspv_riscv_iommu && !check_filter(filter))
			return false;
	return true;
}

const struct hspv_section hspv_iommu_section = { .name = "iommu",
						 .check = check,
						 .dma_driver = &hspv_riscv_iommu };
