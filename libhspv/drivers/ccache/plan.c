/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds SiFive's composable cache, and decides how many of its ways the firmware enables. */
#include "drivers/ccache/plan.h"

#include "drivers/ccache/registers.h"

#define CCACHE_COMPATIBLE "sifive,fu540-c000-ccache sifive,fu740-c000-ccache sifive,ccache0"

/* All five known SoCs have 2 MiB in 16 ways. Their trees' cache-sets is not to be trusted. */
#define DEFAULT_WAYS 16U
#define DEFAULT_WAY_SIZE 0x20000U

static uint32_t first_ways(uint64_t count)
{
	return count >= 32 ? UINT32_MAX : (UINT32_C(1) << count) - 1;
}

uint64_t hspv_ccache_read(struct hspv_planner *p, uint64_t offset, unsigned int width)
{
	uint64_t value;

	return p->input->read(p->input->context, p->plan->cache.range.base + offset, width, &value)
		       ? value
		       : 0;
}

/* The highest way is at the start of LIM. Way 0 is always cache. */
static void keep_lim(const struct hspv_planner *p, struct hspv_range range, uint32_t count,
		     struct hspv_ways *ways)
{
	uint64_t base = HSPV_CCACHE_LIM, size = p->plan->cache.way_size;

	for (uint32_t way = count - 1; way; way--, base += size)
		if (hspv_range_overlaps(range, (struct hspv_range){ base, base + size }))
			ways->lim |= first_ways(count) & ~first_ways(way);
}

/* WayEnable is a count, so a way of LIM also keeps off the ways above it. */
static void find_lim(struct hspv_planner *p, uint32_t count, struct hspv_ways *ways)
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
void hspv_ccache_read_ways(struct hspv_planner *p, struct hspv_ways *ways)
{
	const struct hspv_soc_cache *table = hspv_ccache_table(p);
	uint64_t config = p->input->read ? hspv_ccache_read(p, HSPV_CCACHE_CONFIG, 4) : 0;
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
			first_ways((hspv_ccache_read(p, HSPV_CCACHE_WAY_ENABLE, 4) & 0xff) + 1);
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
	p->plan->enabled_ways = hspv_count_ways(ways->enabled);
}

static void find_cache(struct hspv_planner *p)
{
	for (uint32_t i = 0; i < p->plan->device_count && !p->cache; i++) {
		struct hspv_node *node = p->device_nodes[i];

		if (!node->firmware || !p->plan->devices[i].window_count ||
		    !hspv_node_compatible(node, CCACHE_COMPATIBLE))
			continue;
		p->cache = node;
		p->plan->cache.range = *p->plan->devices[i].windows;
		hspv_ccache_read_ways(p, &(struct hspv_ways){ 0 });
		/* Every guest's tree has the node, but its interrupts are the firmware's. */
		hspv_for_each_prop(prop, node)
			if (hspv_matches(prop->name, "interrupt*"))
				prop->hidden = UINT32_MAX;
	}
}

const struct hspv_plan_ops hspv_ccache_plan = { .stage[HSPV_PHASE_BOARD] = find_cache };
