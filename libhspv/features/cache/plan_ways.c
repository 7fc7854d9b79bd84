/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Shares out the last-level cache's ways by `cache-partitions`, and pins those of
 * `hspv,scratchpad`. A pinned way is filled once and is in no way mask, so its lines stay and serve
 * as memory.
 */
#include "features/cache/plan.h"

#define WAYS "cache-partitions"
#define SCRATCHPAD "hspv,scratchpad"

bool hspv_hart_cache_mask(struct hspv_planner *p, uint32_t hart, uint32_t which, uint32_t *index)
{
	const struct hspv_prop *given = hspv_prop(p->hart_nodes[hart], HSPV_CACHE_MASTERS);
	const struct hspv_soc_cache *table = hspv_ccache_table(p);
	uint64_t id = p->plan->harts[hart].id;

	if (given ? which >= hspv_prop_cells(given) : !table || which >= 2 || id >= table->harts)
		return false;
	*index = given ? hspv_prop_cell(given, which)
		       : table->first_hart_mask + 2 * (uint32_t)id + which;
	return true;
}

/* A way that the earlier stage enabled, and left out of every hart's mask, is its scratchpad. */
static void find_usable(struct hspv_planner *p, struct hspv_ways *ways)
{
	uint32_t named = hspv_node_u32(p->config, "hspv,cache-ways", UINT32_MAX), index;
	uint64_t masks = 0;

	if (!ways->measured && p->input->read && !p->plan->emulated)
		hspv_diagnose(p, HSPV_NO_READBACK, p->cache, "",
			      "its Config register reads as zero" HSPV_REMEDY
			      "check its reg, or on an emulator that lacks it set hspv,emulated");
	if (ways->measured && ways->earlier != 1) {
		for (uint32_t hart = 0; hart < p->plan->hart_count; hart++)
			if (p->plan->harts[hart].supervisor &&
			    hspv_hart_cache_mask(p, hart, 0, &index) &&
			    index < HSPV_CCACHE_MAX_MASKS)
				masks |= hspv_ccache_read(p, HSPV_CCACHE_WAY_MASK(index), 8);
		ways->usable =
			(ways->usable & ~ways->earlier) | ((uint32_t)masks & ways->earlier & named);
	}
	ways->usable &= ways->enabled;
}

/* Whether @mask, the @property of @node, names only ways that are free. If not, says why. */
static bool check_mask(struct hspv_planner *p, struct hspv_node *node, const char *property,
		       uint32_t mask, const struct hspv_ways *ways)
{
	uint32_t free = ways->usable & ~ways->pinned;

	if (!mask)
		hspv_diagnose(p, HSPV_CACHE_WAYS, node, property,
			      "the mask is empty" HSPV_REMEDY "choose among ways 0x%x", free);
	else if (mask & ~ways->enabled)
		hspv_diagnose(p, HSPV_CACHE_WAYS, node, property,
			      "ways 0x%x are not enabled%s; 0x%x can be had", mask & ~ways->enabled,
			      mask & ways->lim ? ", as the plan has memory in LIM" : "", free);
	else if (mask & ~free)
		hspv_diagnose(p, HSPV_CACHE_WAYS, node, property,
			      "ways 0x%x hold %s scratchpad; 0x%x can be had", mask & ~free,
			      mask & ways->pinned ? "a" : "an earlier stage's", free);
	return mask && !(mask & ~free);
}

/* A scratchpad lies in the zero device, whose addresses are cacheable and have no memory behind. */
static void pin(struct hspv_planner *p, const struct hspv_region *region, struct hspv_ways *ways,
		struct hspv_scratchpad *scratchpads)
{
	const struct hspv_soc_cache *table = hspv_ccache_table(p);
	uint32_t mask = hspv_node_u32(region->node, SCRATCHPAD, 0);
	uint64_t way_size = p->plan->cache.way_size, size = hspv_count_ways(mask) * way_size;
	struct hspv_range free = table ? table->zero_device : (struct hspv_range){ 0 };

	/* The earlier stage's scratchpad is at the start of the zero device. */
	free.base += hspv_count_ways(ways->earlier & ways->enabled & ~ways->usable) * way_size;
	if (!table)
		hspv_diagnose(p, HSPV_NOT_SUPPORTED, region->node, SCRATCHPAD,
			      "pinning needs every way mask and the zero device, and this SoC's "
			      "are not known" HSPV_REMEDY "remove it, or give the SoC a table");
	else if (!check_mask(p, region->node, SCRATCHPAD, mask, ways))
		return;
	else if (!hspv_range_contains(free, region->range) || region->range.base % way_size ||
		 hspv_range_size(region->range) != size)
		hspv_diagnose(p, HSPV_BAD_VALUE, region->node, "base",
			      "these ways are 0x%lx bytes, at a multiple of 0x%lx "
			      "within " HSPV_RANGE_FORMAT HSPV_REMEDY
			      "give the region that size and such a base",
			      size, way_size, HSPV_RANGE_ARGS(free));
	else
		scratchpads[p->plan->cache.scratchpad_count++] =
			(struct hspv_scratchpad){ region->range, mask };
	ways->pinned |= mask;
}

/* A partition gets the ways that it names. Those that name none share what is left. */
static void share_out(struct hspv_planner *p, const struct hspv_ways *ways)
{
	struct hspv_plan *plan = p->plan;

	plan->cache.usable = ways->usable & ~ways->pinned;
	plan->cache.unnamed = plan->cache.usable;
	for (uint8_t owner = 0; owner < plan->partition_count; owner++) {
		struct hspv_node *node = p->instances[owner].node;
		uint32_t mask = hspv_node_u32(node, WAYS, 0);

		if (!hspv_prop(node, WAYS) || !check_mask(p, node, WAYS, mask, ways))
			continue;
		hspv_for_each(other, plan->partitions, owner)
			if (other->ways & mask)
				hspv_diagnose(p, HSPV_CACHE_SHARED, node, WAYS,
					      "not isolated: it shares ways 0x%x with %s",
					      other->ways & mask, other->name);
		plan->partitions[owner].ways = mask;
		plan->cache.unnamed &= ~mask;
	}
	for (uint8_t owner = 0; owner < plan->partition_count; owner++) {
		if (hspv_prop(p->instances[owner].node, WAYS))
			continue;
		plan->partitions[owner].ways = plan->cache.unnamed;
		if (!plan->cache.unnamed)
			hspv_diagnose(p, HSPV_CACHE_WAYS, p->instances[owner].node, WAYS,
				      "it names no ways, and the others have named all of "
				      "0x%x" HSPV_REMEDY
				      "leave it some, or name the ways that it shares",
				      ways->usable);
	}
}

/* Whether any node names ways. If the board has none, refuses the first such node and is false. */
static bool ways_are_named(struct hspv_planner *p)
{
	hspv_for_each_child(node, p->config) {
		const char *property = hspv_prop(node, SCRATCHPAD) ? SCRATCHPAD : WAYS;

		if (!hspv_prop(node, property))
			continue;
		if (!p->cache)
			hspv_diagnose(p, HSPV_NOT_SUPPORTED, node, property,
				      "the board has no cache controller with way masks");
		return p->cache;
	}
	return false;
}

/* Whether the way masks of every partition's harts are known. */
static bool masters_are_known(struct hspv_planner *p)
{
	bool known = true;
	uint32_t index;

	for (uint32_t hart = 0; hart < p->plan->hart_count; hart++) {
		if (p->plan->harts[hart].owner == HSPV_NOBODY ||
		    hspv_hart_cache_mask(p, hart, 0, &index))
			continue;
		hspv_diagnose(
			p, HSPV_MISSING, p->hart_nodes[hart], HSPV_CACHE_MASTERS,
			"cache-partitions needs this hart's way-mask indices, which are not known "
			"for this SoC" HSPV_REMEDY
			"set them from its manual, or remove cache-partitions");
		known = false;
	}
	return known;
}

static void plan_ways(struct hspv_planner *p)
{
	struct hspv_scratchpad *scratchpads;
	struct hspv_ways ways;

	/* If nobody names a way, the masks stay as the earlier stage left them. */
	if (!ways_are_named(p) || !masters_are_known(p))
		return;
	ways = hspv_ccache_read_ways(p);
	find_usable(p, &ways);
	scratchpads = hspv_arena_alloc(p->arena, p->regions.count, sizeof(*scratchpads));
	p->plan->cache.scratchpads = scratchpads;
	hspv_for_each(region, p->regions.at, scratchpads ? p->regions.count : 0)
		if (hspv_prop(region->node, SCRATCHPAD) && !hspv_range_empty(region->range))
			pin(p, region, &ways, scratchpads);
	share_out(p, &ways);
}

static const struct hspv_property properties[] = {
	{ SCRATCHPAD, HSPV_ONE_CELL, HSPV_ON_REGION },
	{ WAYS, HSPV_ONE_CELL, HSPV_ON_INSTANCE },
	{ "", 0, 0 },
};

const struct hspv_plan_ops hspv_cache_plan = { .properties = properties,
					       .stage[HSPV_PHASE_BOARD] = plan_ways,
					       .stage[HSPV_PHASE_ROUTE] = hspv_cache_plan_masks };
