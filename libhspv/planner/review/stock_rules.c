/* SPDX-License-Identifier: BSD-2-Clause */
/* Stock OpenSBI's reading of a domain's regions, after its fdt_domain.c and sbi_domain.c. */
#include "planner/review/review.h"

/* A domain has 16 regions, and inherits at least the firmware's two. */
#define MAX_LISTED 14U
#define MASK_SUPERVISOR 0x38U

static struct hspv_range extent(const struct hspv_listing *entry)
{
	return entry->region->whole ? (struct hspv_range){ 0, UINT64_MAX } : entry->region->range;
}

/*
 * From OpenSBI 1.8 on, an entry does not count if it lies within a larger one of the same mask and
 * kind, unless that one has order 64.
 */
static bool is_covered(const struct hspv_instance *instance, const struct hspv_listing *entry)
{
	hspv_for_each(other, instance->listings.at, instance->listings.count)
		if (other->mask == entry->mask && other->region->mmio == entry->region->mmio &&
		    hspv_node_u32(other->region->node, "order", 0) < 64 &&
		    hspv_range_contains(extent(other), extent(entry)) &&
		    !hspv_range_contains(extent(entry), extent(other)))
			return true;
	return false;
}

/* Of the entries that hold the address, the smallest decides. */
uint8_t hspv_stock_rights(const struct hspv_planner *p, uint8_t owner, uint64_t address)
{
	const struct hspv_instance *instance = &p->instances[owner];
	bool drops_covered = !p->input->opensbi_release || p->input->opensbi_release >= 108;
	const struct hspv_listing *found = NULL;

	hspv_for_each(entry, instance->listings.at, instance->listings.count)
		if (hspv_range_has(extent(entry), address) &&
		    (!found || hspv_range_size(extent(entry)) < hspv_range_size(extent(found))) &&
		    !(drops_covered && is_covered(instance, entry)))
			found = entry;
	return found ? found->rights : 0;
}

bool hspv_stock_accepts(const struct hspv_planner *p, uint8_t owner)
{
	const struct hspv_instance *instance = &p->instances[owner];
	/* The default entry is the previous stage's address if the domain cold-boots, or else 0. */
	uint64_t cold = hspv_node_number(instance->node, "next-addr", p->next_address);
	uint64_t warm = hspv_node_number(instance->node, "next-addr", 0);

	hspv_for_each(entry, instance->listings.at, instance->listings.count)
		if (!hspv_prop(entry->region->node, "order") ||
		    (entry->mask && !(entry->mask & MASK_SUPERVISOR)))
			return false;
	/* Releases differ on whether an mmio region may hold the entry, so that is allowed. */
	return instance->listings.count <= MAX_LISTED &&
	       ((hspv_stock_rights(p, owner, cold) | hspv_stock_rights(p, owner, warm)) & HSPV_X);
}
