/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Gives each of the cache's masters its owner's ways. A master is a hart's instruction or data
 * cache, or a port for DMA, and its way mask says in which ways it may allocate and so evict.
 */
#include "features/cache/plan.h"

struct masks {
	struct hspv_planner *p;
	uint32_t users[HSPV_CCACHE_MAX_MASKS]; /* Bitmaps of owners. */
	bool known[HSPV_CCACHE_MAX_MASKS];     /* The mask exists, and is to be written. */
};

/* Notes that mask @index exists, and that a master of @owner uses it. @node is for the error. */
static void use(struct masks *masks, struct hspv_node *node, uint32_t index, uint8_t owner)
{
	if (index >= HSPV_CCACHE_MAX_MASKS ||
	    HSPV_CCACHE_WAY_MASK(index) >= hspv_range_size(masks->p->plan->cache.range)) {
		hspv_diagnose(masks->p, HSPV_BAD_VALUE, node, HSPV_CACHE_MASTERS,
			      "there is no way mask %u" HSPV_REMEDY
			      "give the index from the SoC's manual",
			      index);
		return;
	}
	masks->known[index] = true;
	masks->users[index] |= hspv_owner_bit(owner);
}

/*
 * Uses the DMA masks of the SoC's table that serve the device @node: with @own the entries with its
 * address, or else those without one. With no @node it notes them all, for nobody. False for none.
 */
static bool use_table(struct masks *masks, struct hspv_node *node, bool own)
{
	const struct hspv_soc_cache *table = hspv_ccache_table(masks->p);
	const struct hspv_device *device = node ? hspv_device_of(masks->p, node) : NULL;
	bool found = false;

	for (const struct hspv_soc_cache_master *at = table ? table->dma : NULL; at && at->count;
	     at++) {
		if (device && (own ? !hspv_is_at(masks->p, device, at->device) : at->device != 0))
			continue;
		for (uint32_t i = 0; i < at->count; i++)
			use(masks, node, at->first + i, node ? node->owner : HSPV_NOBODY);
		found = true;
	}
	return found;
}

static void use_device(struct masks *masks, struct hspv_node *node)
{
	const struct hspv_prop *given = hspv_prop(node, HSPV_CACHE_MASTERS);

	for (uint32_t i = 0; i < hspv_prop_cells(given); i++)
		use(masks, node, hspv_prop_cell(given, i), node->owner);
	if (!given && hspv_device_of(masks->p, node)->dma && hspv_is_partition(node->owner) &&
	    !use_table(masks, node, true) && !use_table(masks, node, false))
		hspv_diagnose(masks->p, HSPV_CACHE_SHARED, node, HSPV_CACHE_MASTERS,
			      "not isolated: its way mask is not known, so its DMA may evict any "
			      "partition's lines" HSPV_REMEDY
			      "give its index from the SoC's manual");
}

/*
 * A mask of one owner has its ways. One of several, or of none, keeps off private ways if it can:
 * it has those that its owners share, or else those that nobody named.
 */
static uint32_t ways_for(const struct hspv_planner *p, uint32_t users)
{
	const struct hspv_plan *plan = p->plan;
	uint32_t common = users ? UINT32_MAX : 0, any = 0;

	for (uint8_t owner = 0; owner < plan->partition_count; owner++) {
		if (users & hspv_owner_bit(owner)) {
			common &= plan->partitions[owner].ways;
			any |= plan->partitions[owner].ways;
		}
	}
	if (common || plan->cache.unnamed)
		return common ? common : plan->cache.unnamed;
	if (!any && p->remainder != HSPV_NOBODY)
		return plan->partitions[p->remainder].ways;
	return any ? any : plan->cache.usable;
}

void hspv_cache_plan_masks(struct hspv_planner *p)
{
	const struct hspv_soc_cache *table = hspv_ccache_table(p);
	HSPV_LIST(struct hspv_way_mask) list = { 0 };
	struct hspv_plan *plan = p->plan;
	struct masks masks = { .p = p };
	uint32_t index, warned = 0;

	if (!plan->cache.usable)
		return;
	for (uint32_t hart = 0; hart < plan->hart_count; hart++) {
		for (uint32_t which = 0; hspv_hart_cache_mask(p, hart, which, &index); which++) {
			use(&masks, p->hart_nodes[hart], index, plan->harts[hart].owner);
			if (!which)
				plan->harts[hart].data_mask = (uint8_t)index;
		}
	}
	/* No mask may have a scratchpad's ways, not even that of a hart that the tree omits. */
	for (index = 0; table && index < 2U * table->harts; index++)
		use(&masks, p->cache, table->first_hart_mask + index, HSPV_NOBODY);
	(void)use_table(&masks, NULL, false);
	for (uint32_t i = 0; i < plan->device_count; i++)
		use_device(&masks, p->device_nodes[i]);
	for (index = 0; index < HSPV_CCACHE_MAX_MASKS; index++) {
		uint32_t users = masks.users[index];

		if (!masks.known[index])
			continue;
		*hspv_append(p->arena, &list) =
			(struct hspv_way_mask){ index, ways_for(p, users), users };
		/* One warning serves a run of masks that have the same several users. */
		if ((users & (users - 1)) && users != warned)
			hspv_diagnose(p, HSPV_CACHE_SHARED, p->cache, "",
				      "not isolated: masters of several partitions share way mask "
				      "%u, which gets ways 0x%x",
				      index, ways_for(p, users));
		warned = users;
	}
	plan->cache.masks = list.at;
	plan->cache.mask_count = list.count;
}
