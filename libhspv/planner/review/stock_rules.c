/* SPDX-License-Identifier: BSD-2-Clause */
/* Stock OpenSBI's reading of a domain's regions, after its fdt_domain.c and sbi_domain.c. */
#include "planner/review/review.h"

/* A domain has 16 regions, and inherits at least the firmware's two. */
#define MAX_LISTED 14U
#define MASK_SUPERVISOR 0x38U

static const struct hspv_prop *list_of(const struct hspv_planner *p, uint8_t owner)
{
	return hspv_prop(p->instances[owner].node, "regions");
}

static uint32_t mask_at(const struct hspv_prop *list, uint32_t index)
{
	return hspv_prop_cell(list, 2 * index + 1);
}

static struct hspv_range extent(const struct hspv_region *region)
{
	return region->whole ? (struct hspv_range){ 0, UINT64_MAX } : region->range;
}

/* From 1.8, an entry does not count within a larger one of the same mask and kind, below order 64.
 */
static bool is_covered(struct hspv_planner *p, const struct hspv_prop *list, uint32_t index)
{
	const struct hspv_region *region = hspv_listed_region(p, list, index);

	if (p->input->opensbi_release && p->input->opensbi_release < 108)
		return false;
	for (uint32_t i = 0; i < hspv_prop_cells(list) / 2; i++) {
		const struct hspv_region *other = hspv_listed_region(p, list, i);

		if (mask_at(list, i) == mask_at(list, index) && other->mmio == region->mmio &&
		    hspv_node_u32(other->node, "order", 0) < 64 &&
		    hspv_range_contains(extent(other), extent(region)) &&
		    !hspv_range_contains(extent(region), extent(other)))
			return true;
	}
	return false;
}

int hspv_stock_entry(struct hspv_planner *p, uint8_t owner, uint64_t address)
{
	const struct hspv_prop *list = list_of(p, owner);
	uint64_t smallest = 0;
	int found = -1;

	for (uint32_t i = 0; i < hspv_prop_cells(list) / 2; i++) {
		struct hspv_range range = extent(hspv_listed_region(p, list, i));

		if (hspv_range_has(range, address) &&
		    (found < 0 || hspv_range_size(range) < smallest) && !is_covered(p, list, i)) {
			smallest = hspv_range_size(range);
			found = (int)i;
		}
	}
	return found;
}

static bool can_start_at(struct hspv_planner *p, uint8_t owner, uint64_t address)
{
	const struct hspv_prop *list = list_of(p, owner);
	int entry = hspv_stock_entry(p, owner, address);

	/* Releases differ on whether an mmio region may hold the entry. */
	return entry >= 0 && (hspv_listed_rights(list, (uint32_t)entry) & HSPV_X);
}

static bool accepts_domain(struct hspv_planner *p, uint8_t owner)
{
	const struct hspv_node *node = p->instances[owner].node;
	const struct hspv_prop *list = list_of(p, owner);

	if (hspv_prop_cells(list) / 2 > MAX_LISTED)
		return false;
	for (uint32_t i = 0; i < hspv_prop_cells(list) / 2; i++)
		if (!hspv_prop(hspv_listed_region(p, list, i)->node, "order") ||
		    (mask_at(list, i) && !(mask_at(list, i) & MASK_SUPERVISOR)))
			return false;
	/* The default is the previous stage's address if the domain cold-boots, or else 0. */
	return can_start_at(p, owner, hspv_node_number(node, "next-addr", p->next_address)) ||
	       can_start_at(p, owner, hspv_node_number(node, "next-addr", 0));
}

bool hspv_stock_accepts(struct hspv_planner *p)
{
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
		if (!accepts_domain(p, owner))
			return false;
	return true;
}
