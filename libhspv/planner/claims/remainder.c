/* SPDX-License-Identifier: BSD-2-Clause */
/* The remainder's RAM: every byte that nobody else has, under any of its addresses. */
#include <libfdt.h>

#include "planner/claims/claims.h"

#define KERNEL_ALIGNMENT (UINT64_C(2) << 20)

/* A reservation within a shared region divides it up for both users, as OpenAMP's vrings do. */
static bool collides(const struct hspv_planner *p, const struct hspv_region *region,
		     struct hspv_range window)
{
	return region->users && hspv_same_bytes(p, region->range, window) &&
	       !(region->shared && hspv_range_contains(region->range, window));
}

/* Notes the windows of a child of /reserved-memory, and warns of granted regions over them. */
static void read_reservation(struct hspv_planner *p, struct hspv_node *node)
{
	struct hspv_resources found = { 0 };

	(void)hspv_node_windows(&p->tree, node, &found);
	hspv_for_each(window, found.windows.at, found.windows.count) {
		*hspv_append(p->arena, &p->reserved) = *window;
		hspv_for_each(region, p->regions.at, p->regions.count)
			if (collides(p, region, *window))
				hspv_diagnose(p, HSPV_RESERVED_MEMORY, region->node, "base",
					      "it overlaps %s, which the board reserves, %s",
					      hspv_path(p, node),
					      hspv_range_overlaps(region->range, *window)
						      ? "so that node goes to the trees that have "
							"this region"
						      : "through an alias");
	}
}

/* The ranges come in any order. Sorting them first makes the set in n log n time. */
static void read_reservations(struct hspv_planner *p)
{
	uint32_t count;

	for (int i = 0, entries = fdt_num_mem_rsv(p->tree.blob); i < entries; i++) {
		struct hspv_range range;
		uint64_t base, size;

		if (!fdt_get_mem_rsv(p->tree.blob, i, &base, &size) &&
		    hspv_range_make(&range, base, size))
			*hspv_append(p->arena, &p->memreserve) = range;
	}
	hspv_for_each(range, p->memreserve.at, p->memreserve.count)
		*hspv_append(p->arena, &p->reserved) = *range;
	hspv_for_each_child(node, p->reservations)
		if (hspv_node_okay(node))
			read_reservation(p, node);
	count = p->reserved.count;
	hspv_sort(p->reserved.at, count, sizeof(*p->reserved.at));
	p->reserved.count = 0;
	for (uint32_t i = 0; i < count; i++)
		hspv_set_add(p->arena, &p->reserved, p->reserved.at[i]);
}

/* Takes @range and its aliases from the remainder. */
static void take_out(struct hspv_planner *p, struct hspv_range range)
{
	hspv_set_remove(p->arena, &p->rest, range);
	hspv_for_each_alias(alias, p, range)
		hspv_set_remove(p->arena, &p->rest, alias.range);
}

/* An OS that is told of one byte twice corrupts itself, so only the lower address is kept. */
static void drop_repeated_banks(struct hspv_planner *p)
{
	hspv_for_each(bank, p->ram.at, p->ram.count) {
		hspv_for_each_alias(alias, p, *bank) {
			if (alias.below || !hspv_set_overlaps(&p->rest, alias.range))
				continue;
			hspv_set_remove(p->arena, &p->rest, alias.range);
			hspv_diagnose(p, HSPV_ALIASED_RAM, p->config, "hspv,dram-segments",
				      "the RAM at 0x%lx is taken to be that at 0x%lx again, and is "
				      "left out",
				      alias.range.base, bank->base);
		}
	}
}

void hspv_find_remainder(struct hspv_planner *p)
{
	struct hspv_range reachable = { 0, p->address_limit };

	read_reservations(p);
	hspv_for_each(bank, p->ram.at, p->ram.count)
		hspv_set_add(p->arena, &p->rest, hspv_range_common(*bank, reachable));
	drop_repeated_banks(p);
	hspv_for_each(range, p->kept.at, p->kept.count)
		take_out(p, *range);
	hspv_for_each(region, p->regions.at, p->regions.count)
		take_out(p, region->range);
}

/*
 * This is a later stage than hspv_find_remainder(), as DMA filters may shrink the RAM in between.
 */
void hspv_claim_remainder(struct hspv_planner *p)
{
	struct hspv_area area = { .name = "the remainder",
				  .owner = p->remainder,
				  .kind = HSPV_AREA_RAM };

	if (p->remainder != HSPV_NOBODY)
		area.rights = p->instances[p->remainder].remainder_rights;
	hspv_for_each(range, p->rest.at, p->rest.count) {
		area.range = hspv_round_in(*range, p->plan->granule);
		hspv_claim(p, area);
	}
	/* A board may reserve an uncached view of some RAM for DMA. It goes with that RAM. */
	area.kind = HSPV_AREA_MMIO;
	area.rights &= HSPV_RW;
	hspv_for_each(range, p->reserved.at, p->reserved.count) {
		area.range = hspv_round_in(*range, p->plan->granule);
		if (!hspv_set_overlaps(&p->ram, *range) && hspv_set_shows(p, &p->rest, *range))
			hspv_claim(p, area);
	}
}

uint64_t hspv_suggest_entry(const struct hspv_planner *p)
{
	hspv_for_each(range, p->rest.at, p->rest.count)
		if (hspv_align_up(range->base, KERNEL_ALIGNMENT) < range->end)
			return hspv_align_up(range->base, KERNEL_ALIGNMENT);
	return p->rest.count ? p->rest.at[0].base : 0;
}
