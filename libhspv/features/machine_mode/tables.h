/* SPDX-License-Identifier: BSD-2-Clause */
/* The shape of an M-mode guest's page tables, on which the plan and the run time must agree. */
#ifndef HSPV_FEATURES_MACHINE_MODE_TABLES_H
#define HSPV_FEATURES_MACHINE_MODE_TABLES_H

#include <hspv/plan.h>

#include "base/pte.h"
#include "base/set.h"

/* Bytes of a hart's trap stubs. SiFive's cores need this alignment of a vectored stvec. */
#define HSPV_STUBS_SIZE UINT64_C(256)
#define HSPV_NEEDS_TABLE UINT64_MAX

/* The addresses of entry @index in the page table that maps @table. */
static inline struct hspv_range hspv_entry_range(struct hspv_range table, uint64_t index)
{
	uint64_t size = hspv_range_size(table) / HSPV_SV39_ENTRIES;

	return (struct hspv_range){ table.base + index * size, table.base + (index + 1) * size };
}

/*
 * The entry for the page or superpage @page: a leaf, 0, or HSPV_NEEDS_TABLE. A superpage lies
 * within one mapping, as the FU540 faults on any page that the PMP allows only in part.
 */
static inline uint64_t hspv_leaf(const struct hspv_machine_mode *machine, struct hspv_range page)
{
	hspv_for_each(mapping, machine->mappings, machine->mapping_count) {
		uint64_t target = page.base - mapping->range.base + mapping->target;

		if (!hspv_range_overlaps(mapping->range, page))
			continue;
		if (!hspv_range_contains(mapping->range, page) || target % hspv_range_size(page))
			return HSPV_NEEDS_TABLE;
		return HSPV_PTE_ADDRESS(target) | HSPV_PTE_RIGHTS(mapping->rights) |
		       HSPV_PTE_ACCESSED_DIRTY | HSPV_PTE_VALID;
	}
	return 0;
}

#endif
