/* SPDX-License-Identifier: BSD-2-Clause */
/* Enables the last-level cache's ways, shares them out, and pins some as scratchpad. */
#include "base/ccache_map.h"
#include "plan/planner.h"

#define CCACHE_COMPATIBLE "sifive,fu540-c000-ccache sifive,fu740-c000-ccache sifive,ccache0"
#define MASTERS "hspv,cache-masters"

/* All five known SoCs have 2 MiB in 16 ways. Their trees' cache-sets is not to be trusted. */
#define DEFAULT_WAYS 16U
#define DEFAULT_WAY_SIZE 0x20000U

static unsigned int count_bits(uint32_t mask)
{
	unsigned int count = 0;

	for (; mask; mask &= mask - 1)
		count++;
	return count;
}

static uint32_t first_ways(uint64_t count)
{
	return count >= 32 ? UINT32_MAX : (UINT32_C(1) << count) - 1;
}

static uint64_t read_register(struct hspv_planner *p, uint64_t offset, unsigned int width)
{
	uint64_t value;

	return p->input->read(p->input->context, p->plan->cache.range.base + offset, width, &value)
		       ? value
		       : 0;
}

static const struct hspv_soc_cache *table_of(const struct hspv_planner *p)
{
	return p->plan->soc ? p->plan->soc->cache : NULL;
}

bool hspv_hart_cache_mask(struct hspv_planner *p, uint32_t hart, uint32_t which, uint32_t *index)
{
	const struct hspv_prop *given = hspv_prop(p->hart_nodes[hart], MASTERS);
	uint64_t id = p->plan->harts[hart].id;

	if (given ? which >= hspv_prop_cells(given)
		  : !table_of(p) || which >= 2 || id >= table_of(p)->harts)
		return false;
	*index = given ? hspv_prop_cell(given, which)
		       : table_of(p)->first_hart_mask + 2 * (uint32_t)id + which;
	return true;
}

struct ways {
	uint32_t enabled, usable, pinned;
	uint32_t earlier; /* Those that the earlier stage has enabled. */
	uint32_t lim;	  /* Those that are memory in the plan. */
	bool measured;	  /* From the registers, which a tool or an emulator lacks. */
};

/* The highest way is at the start of LIM. Way 0 is always cache. */
static void keep_lim(const struct hspv_planner *p, struct hspv_range range, uint32_t count,
		     struct ways *ways)
{
	uint64_t base = HSPV_CCACHE_LIM, size = p->plan->cache.way_size;

	for (uint32_t way = count - 1; way; way--, base += size)
		if (hspv_range_overlaps(range, (struct hspv_range){ base, base + size }))
			ways->lim |= first_ways(count) & ~first_ways(way);
}

/* WayEnable is a count, so a way of LIM also keeps off the ways above it. */
static void find_lim(struct hspv_planner *p, uint32_t count, struct ways *ways)
{
	const struct hspv_input *input = p->input;
	uint64_t size =
		hspv_node_number(p->config, "hspv,firmware-size", HSPV_DEFAULT_FIRMWARE_SIZE);

	keep_lim(p, (struct hspv_range){ input->firmware_base, input->firmware_base + size }, count,
		 ways);
	keep_lim(p,
		 (struct hspv_range){ input->tree_address, input->tree_address + input->tree_size },
		 count, ways);
	hspv_for_each(bank, p->ram.at, p->ram.count)
		keep_lim(p, *bank, count, ways);
	hspv_for_each(region, p->regions.at, p->regions.count)
		keep_lim(p, region->range, count, ways);
	for (uint32_t i = 0; i < p->plan->device_count; i++) {
		const struct hspv_device *device = &p->plan->devices[i];

		if (hspv_node_okay(p->device_nodes[i]))
			hspv_for_each(window, device->windows, device->window_count)
				keep_lim(p, *window, count, ways);
	}
}

/* U-Boot's SPL leaves one way enabled, and guests cannot enable the rest. */
static void choose_enabled(struct hspv_planner *p, struct ways *ways)
{
	const struct hspv_soc_cache *table = table_of(p);
	uint64_t config = p->input->read ? read_register(p, HSPV_CCACHE_CONFIG, 4) : 0;
	uint32_t usual = table ? first_ways(table->enabled_ways) : 1;
	uint32_t scratchpad = table ? usual & ~table->usable : 0;
	/* A boot loader that runs from a scratchpad stays there, and keeps its LIM too. */
	uint32_t allowed = scratchpad ? usual : UINT32_MAX;
	uint32_t count = config ? HSPV_MAX(config >> 8 & 0xff, 1) : DEFAULT_WAYS;
	uint32_t wanted;

	ways->measured = config;
	ways->earlier = usual;
	p->plan->cache.way_size = DEFAULT_WAY_SIZE;
	if (config) {
		p->plan->cache.way_size =
			(uint32_t)((config & 0xff) << ((config >> 16) + (config >> 24)) % 32);
		ways->earlier =
			first_ways((read_register(p, HSPV_CCACHE_WAY_ENABLE, 4) & 0xff) + 1);
	}
	wanted = (first_ways(count) | usual) & allowed;
	ways->usable = hspv_node_u32(p->config, "hspv,cache-ways", wanted & ~scratchpad);
	if (hspv_prop(p->config, "hspv,cache-ways"))
		for (wanted = 1; wanted < ways->usable;)
			wanted = 2 * wanted + 1;
	if (config && scratchpad && ways->earlier != 1)
		wanted &= ways->earlier;
	find_lim(p, count, ways);
	/* What is enabled stays so. Without the registers, that is only a guess. */
	ways->enabled = config ? ((wanted & ~ways->lim) | ways->earlier) & first_ways(count)
			       : (wanted | ways->earlier) & ~ways->lim;
	p->plan->enabled_ways = count_bits(ways->enabled);
}

/* A way that the earlier stage enabled, and left out of every hart's mask, is its scratchpad. */
static void find_usable(struct hspv_planner *p, struct ways *ways)
{
	uint32_t index, masks = 0;

	if (!ways->measured && p->input->read && !p->plan->emulated)
		hspv_say(p, HSPV_NO_READBACK, p->cache, "",
			 "its Config register reads as zero" HSPV_REMEDY
			 "check its reg, or on an emulator that lacks it set hspv,emulated");
	if (ways->measured && ways->earlier != 1) {
		for (uint32_t hart = 0; hart < p->plan->hart_count; hart++)
			if (p->plan->harts[hart].supervisor &&
			    hspv_hart_cache_mask(p, hart, 0, &index) &&
			    index < HSPV_CCACHE_MAX_MASKS)
				masks |= (uint32_t)read_register(p, HSPV_CCACHE_WAY_MASK(index), 8);
		ways->usable = (ways->usable & ~ways->earlier) |
			       (masks & ways->earlier &
				hspv_node_u32(p->config, "hspv,cache-ways", UINT32_MAX));
	}
	ways->usable &= ways->enabled;
}

static bool check_mask(struct hspv_planner *p, struct hspv_node *node, const char *property,
		       uint32_t mask, const struct ways *ways)
{
	if (!mask)
		hspv_say(p, HSPV_CACHE_WAYS, node, property,
			 "the mask is empty" HSPV_REMEDY "choose among ways 0x%x",
			 ways->usable & ~ways->pinned);
	else if (mask & ~ways->enabled)
		hspv_say(p, HSPV_CACHE_WAYS, node, property,
			 "ways 0x%x are not enabled%s; 0x%x can be had", mask & ~ways->enabled,
			 mask & ways->lim ? ", as the plan has memory in LIM" : "",
			 ways->usable & ~ways->pinned);
	else if (mask & (~ways->usable | ways->pinned))
		hspv_say(p, HSPV_CACHE_WAYS, node, property,
			 "ways 0x%x hold %s scratchpad; 0x%x can be had",
			 mask & (~ways->usable | ways->pinned),
			 mask & ways->pinned ? "a" : "an earlier stage's",
			 ways->usable & ~ways->pinned);
	else
		return true;
	return false;
}

static void pin(struct hspv_planner *p, const struct hspv_region *region, struct ways *ways)
{
	const struct hspv_soc_cache *table = table_of(p);
	uint32_t mask = hspv_node_u32(region->node, "hspv,scratchpad", 0);
	uint64_t way_size = p->plan->cache.way_size;
	struct hspv_range free = table ? table->zero_device : (struct hspv_range){ 0 };

	/* The earlier stage's scratchpad is at the start. */
	free.base += count_bits(ways->earlier & ways->enabled & ~ways->usable) * way_size;
	if (!table)
		hspv_say(p, HSPV_NOT_SUPPORTED, region->node, "hspv,scratchpad",
			 "pinning needs every way mask and the zero device, and this SoC's are not "
			 "known" HSPV_REMEDY "remove it, or give the SoC a table");
	else if (!check_mask(p, region->node, "hspv,scratchpad", mask, ways))
		return;
	else if (!hspv_range_contains(free, region->range) || region->range.base % way_size ||
		 hspv_range_size(region->range) != count_bits(mask) * way_size)
		hspv_say(p, HSPV_BAD_VALUE, region->node, "base",
			 "these ways are 0x%lx bytes, at a multiple of 0x%lx "
			 "within " HSPV_RANGE_FORMAT HSPV_REMEDY
			 "give the region that size and such a base",
			 count_bits(mask) * way_size, way_size, HSPV_RANGE_ARGS(free));
	else
		*hspv_append(p->arena, &p->scratchpads) =
			(struct hspv_scratchpad){ region->range, mask };
	ways->pinned |= mask;
}

static void share_out(struct hspv_planner *p, const struct ways *ways)
{
	struct hspv_plan *plan = p->plan;

	plan->cache.unnamed = ways->usable & ~ways->pinned;
	for (uint8_t owner = 0; owner < plan->partition_count; owner++) {
		struct hspv_node *node = p->instances[owner].node;
		uint32_t mask = hspv_node_u32(node, "cache-partitions", 0);

		if (!hspv_prop(node, "cache-partitions") ||
		    !check_mask(p, node, "cache-partitions", mask, ways))
			continue;
		hspv_for_each(other, plan->partitions, owner)
			if (other->ways & mask)
				hspv_say(p, HSPV_CACHE_SHARED, node, "cache-partitions",
					 "not isolated: it shares ways 0x%x with %s",
					 other->ways & mask, other->name);
		plan->partitions[owner].ways = mask;
		plan->cache.unnamed &= ~mask;
	}
	for (uint8_t owner = 0; owner < plan->partition_count; owner++) {
		if (hspv_prop(p->instances[owner].node, "cache-partitions"))
			continue;
		plan->partitions[owner].ways = plan->cache.unnamed;
		if (!plan->cache.unnamed)
			hspv_say(p, HSPV_CACHE_WAYS, p->instances[owner].node, "cache-partitions",
				 "it names no ways, and the others have named all of "
				 "0x%x" HSPV_REMEDY
				 "leave it some, or name the ways that it shares",
				 ways->usable);
	}
}

/* The first node that asks for ways, or NULL. */
static struct hspv_node *first_request(struct hspv_planner *p, const char **property)
{
	hspv_for_each_child(node, p->config) {
		*property =
			hspv_prop(node, "hspv,scratchpad") ? "hspv,scratchpad" : "cache-partitions";
		if (hspv_prop(node, *property))
			return node;
	}
	return NULL;
}

static bool masters_are_known(struct hspv_planner *p)
{
	bool known = true;
	uint32_t index;

	for (uint32_t hart = 0; hart < p->plan->hart_count; hart++) {
		if (p->plan->harts[hart].owner == HSPV_NOBODY ||
		    hspv_hart_cache_mask(p, hart, 0, &index))
			continue;
		hspv_say(p, HSPV_MISSING, p->hart_nodes[hart], MASTERS,
			 "cache-partitions needs this hart's way-mask indices, which are not known "
			 "for this SoC" HSPV_REMEDY
			 "set them from its manual, or remove cache-partitions");
		known = false;
	}
	return known;
}

void hspv_plan_cache_ways(struct hspv_planner *p)
{
	const char *property;
	struct hspv_node *request = first_request(p, &property);
	struct ways ways = { 0 };

	for (uint32_t i = 0; i < p->plan->device_count && !p->cache; i++) {
		struct hspv_node *node = p->device_nodes[i];

		if (node->firmware && p->plan->devices[i].window_count &&
		    hspv_node_compatible(node, CCACHE_COMPATIBLE)) {
			p->cache = node;
			p->plan->cache.range = *p->plan->devices[i].windows;
		}
	}
	if (p->cache)
		choose_enabled(p, &ways);
	if (!HSPV_WITH_CACHE)
		return;
	if (request && !p->cache)
		hspv_say(p, HSPV_NOT_SUPPORTED, request, property,
			 "the board has no cache controller with way masks");
	/* If nobody names a way, the masks stay as the earlier stage left them. */
	if (!request || !p->cache || !masters_are_known(p))
		return;
	find_usable(p, &ways);
	hspv_for_each(region, p->regions.at, p->regions.count)
		if (hspv_prop(region->node, "hspv,scratchpad") && !hspv_range_empty(region->range))
			pin(p, region, &ways);
	p->plan->cache.scratchpads = p->scratchpads.at;
	p->plan->cache.scratchpad_count = p->scratchpads.count;
	share_out(p, &ways);
	p->plan->cache.usable = ways.usable & ~ways.pinned;
}
