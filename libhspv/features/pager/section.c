/* SPDX-License-Identifier: BSD-2-Clause */
/* Paged regions in a sealed plan, and that the pager's tables stay within its trusted memory. */
#include "sealed/section.h"

#include "base/pte.h"
#include "base/set.h"
#include "base/sha256.h"

#define MAX_PAGES (HSPV_MAX_PAGED_SIZE / HSPV_PAGE_SIZE)
#define LAST_LEVEL (HSPV_SV39_ENTRIES * HSPV_PAGE_SIZE) /* Bytes that such a table maps. */

#define HSPV_IN struct hspv_paging
static const struct hspv_row paging_rows[] = {
	HSPV_RANGE(region),
	HSPV_RANGE(trusted),
	HSPV_ANY(hashes),
	HSPV_ANY(frames),
	HSPV_COUNTED(tables, table_count, HSPV_MANY, hspv_range_rows),
	HSPV_COUNTED(pinned, pinned_count, HSPV_MAX_REGIONS, hspv_range_rows),
	HSPV_UP_TO(frame_count, MAX_PAGES),
	HSPV_UP_TO(rights, HSPV_RWX),
	{ 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_partition
static const struct hspv_row partition_rows[] = {
	HSPV_ARRAY(OPTIONAL, paging, paging_rows, .limit = 1), { 0 }
};

static const struct hspv_row rows[] = { HSPV_EACH_PARTITION(partition_rows), { 0 } };

static bool is_pages(struct hspv_range range)
{
	return (range.base | range.end) % HSPV_PAGE_SIZE == 0 && !hspv_range_empty(range);
}

/* The region's entries are one array: the first tables that have any of it are last-level ones. */
static bool check_tables(const struct hspv_paging *paging)
{
	uint64_t next = hspv_align_down(paging->region.base, LAST_LEVEL);
	bool begun = false;

	hspv_for_each(table, paging->tables, paging->table_count) {
		if (!hspv_is_table_range(*table))
			return false;
		begun = begun || hspv_range_has(*table, paging->region.base);
		if (begun && next < paging->region.end) {
			if (table->base != next || hspv_range_size(*table) != LAST_LEVEL)
				return false;
			next = table->end;
		}
	}
	return next >= paging->region.end;
}

/* A frame must be left to swap through, unless the whole region is pinned. */
static bool check_pinned(const struct hspv_paging *paging)
{
	uint64_t size = 0, room = paging->frame_count * HSPV_PAGE_SIZE;

	hspv_for_each(range, paging->pinned, paging->pinned_count) {
		if (!is_pages(*range) || !hspv_range_contains(paging->region, *range))
			return false;
		size += hspv_range_size(*range);
	}
	return size < room || (paging->pinned_count == 1 && size == room &&
			       size == hspv_range_size(paging->region));
}

static bool check_paging(const struct hspv_paging *paging)
{
	uint64_t size = hspv_range_size(paging->region);

	return is_pages(paging->region) && is_pages(paging->trusted) &&
	       size <= HSPV_MAX_PAGED_SIZE &&
	       paging->hashes == paging->trusted.base + paging->table_count * HSPV_PAGE_SIZE &&
	       paging->frames >= paging->hashes + size / HSPV_PAGE_SIZE * HSPV_SHA256_SIZE &&
	       paging->frames % HSPV_PAGE_SIZE == 0 && paging->frames < paging->trusted.end &&
	       paging->frames + paging->frame_count * HSPV_PAGE_SIZE <= paging->trusted.end &&
	       check_tables(paging) && check_pinned(paging);
}

static bool check(const struct hspv_plan *plan)
{
	hspv_for_each(partition, plan->partitions, plan->partition_count)
		if (partition->paging && !check_paging(partition->paging))
			return false;
	return true;
}

const struct hspv_section hspv_pager_section = { .name = "pager", .rows = rows, .check = check };
