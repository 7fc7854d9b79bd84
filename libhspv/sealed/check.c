/* SPDX-License-Identifier: BSD-2-Clause */
/* What the core relies on in a decoded plan, beyond the bounds of single rows. */
#include <libfdt.h>

#include "sealed/sealed.h"

/* The firmware fills in a seed, and an initrd's two properties, within this many bytes. */
#define PATCH_SIZE 32U

static bool is_in_tree(const struct hspv_partition *partition, uint64_t offset)
{
	return !offset ||
	       (offset >= sizeof(struct fdt_header) && offset + PATCH_SIZE <= partition->tree_size);
}

static bool check_partition(const struct hspv_plan *plan, const struct hspv_partition *partition)
{
	uint64_t room = hspv_range_size(partition->tree_slot), end = 0;

	/* Areas are found by a binary search. */
	hspv_for_each(area, partition->areas, partition->area_count) {
		if (area->range.base < end || hspv_range_overlaps(area->range, plan->firmware))
			return false;
		end = area->range.end;
	}
	return plan->harts[partition->boot_hart].owner == partition - plan->partitions &&
	       partition->tree_size % 8 == 0 && (!room || partition->tree_size <= room) &&
	       is_in_tree(partition, partition->seed_offset) &&
	       is_in_tree(partition, partition->initrd_offset);
}

bool hspv_check_core(const struct hspv_plan *plan)
{
	const struct hspv_uart *uart = &plan->console;

	hspv_for_each(hart, plan->harts, plan->hart_count)
		if (hart->pmp_first + hart->pmp_available > HSPV_MAX_PMP_ENTRIES ||
		    hart->context_mapped > hart->pmp_count)
			return false;
	hspv_for_each(partition, plan->partitions, plan->partition_count)
		if (!check_partition(plan, partition))
			return false;
	if (uart->kind == HSPV_UART_8250 &&
	    (uart->shift > 4 || (uart->width != 1 && uart->width != 2 && uart->width != 4)))
		return false;
	return plan->partition_count && uart->baud && !hspv_range_empty(plan->plic.range);
}
