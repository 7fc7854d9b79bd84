/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds SiFive's composable cache, and decides how many of its ways the firmware enables. The ways
 * that are not enabled are memory (LIM), and enabling one takes that memory away for good.
 */
#include "drivers/ccache/plan.h"

#include "drivers/ccache/registers.h"
#include "model/input.h"

#define CCACHE_COMPATIBLE "sifive,fu540-c000-ccache sifive,fu740-c000-ccache sifive,ccache0"

/* All five known SoCs have 2 MiB in 16 ways. Their trees' cache-sets is not to be trusted. */
#define DEFAULT_WAYS 16U
#define DEFAULT_WAY_SIZE 0x20000U

/* The bitmap of ways 0 to @count - 1. */
static uint32_t first_ways(uint64_t count)
{
	return count >= 32 ? UINT32_MAX : (UINT32_C(1) << count) - 1;
}

uint64_t hspv_ccache_read(struct hspv_planner *p, uint64_t offset, unsigned int width)
{
	return hspv_read_register(p->input, p->plan->cache.range.base + offset, width);
}

/*
 * The ways, of @count, that must stay off for @range to be memory. The highest way is at the start
 * of LIM, and way 0 is always cache. WayEnable is a count, so a way that is off keeps off those
 * above.
 */
static uint32_t lim_under(const struct hspv_planner *p, struct hspv_range range, uint32_t count)
{
	uint64_t base = HSPV_CCACHE_LIM, size = p->plan->cache.way_size;
	uint32_t ways = 0;

	for (uint32_t way = count - 1; way; way--, base += size)
		if (hspv_range_overlaps(range, (struct hspv_range){ base, base + size }))
			ways = first_ways(count) & ~first_ways(way);
	return ways;
}

/* The ways that must stay off for the firmware, the tree, RAM, the regions and the devices. */
static uint32_t find_lim(struct hspv_planner *p, uint32_t count)
{
	uint64_t firmware = p->input->firmware_base, tree = p->input->tree_address;
	uint64_t size =
		hspv_node_number(p->config, "hspv,firmware-size", HSPV_DEFAULT_FIRMWARE_SIZE);
	uint32_t ways =
		lim_under(p, (struct hspv_range){ firmware, firmware + size }, count) |
		lim_under(p, (struct hspv_range){ tree, tree + p->input->tree_size }, count);

	hspv_for_each(bank, p->ram.at, p->ram.count)
		ways |= lim_under(p, *bank, count);
	hspv_for_each(region, p->regions.at, p->regions.count)
		ways |= lim_under(p, region->range, count);
	hspv_for_each(device, p->plan->devices, p->plan->device_count)
		if (hspv_node_okay(p->device_nodes[device - p->plan->devices]))
			hspv_for_each(window, device->windows, device->window_count)
				ways |= lim_under(p, *window, count);
	return ways;
}

/* U-Boot's SPL leaves one way enabled, and guests cannot enable the rest, so the firmware does. */
struct hspv_ways hspv_ccache_read_ways(struct hspv_planner *p)
{
	const struct hspv_soc_cache *table = hspv_ccache_table(p);
	uint64_t config = hspv_ccache_read(p, HSPV_CCACHE_CONFIG, 4);
	uint32_t count = config ? hspv_ccache_way_count(config) : DEFAULT_WAYS;
	/* What the SoC's usual boot loader enables, and which of those ways it runs from. */
	uint32_t usual = table ? first_ways(table->enabled_ways) : 1;
	uint32_t scratchpad = table ? usual & ~table->usable : 0;
	/* A boot loader that runs from a scratchpad stays there, and keeps its LIM too. */
	uint32_t wanted = scratchpad ? usual : first_ways(count) | usual;
	struct hspv_ways ways = { .earlier = usual, .measured = config };

	p->plan->cache.way_size = DEFAULT_WAY_SIZE;
	if (config) {
		p->plan->cache.way_size = hspv_ccache_way_size(config);
		ways.earlier =
			first_ways((hspv_ccache_read(p, HSPV_CCACHE_WAY_ENABLE, 4) & 0xff) + 1);
	}
	ways.usable = hspv_node_u32(p->config, "hspv,cache-ways", wanted & ~scratchpad);
	/* Every way below the highest that the configuration names must be enabled too. */
	if (hspv_prop(p->config, "hspv,cache-ways"))
		for (wanted = 1; wanted < ways.usable;)
			wanted = 2 * wanted + 1;
	if (config && scratchpad && ways.earlier != 1)
		wanted &= ways.earlier;
	ways.lim = find_lim(p, count);
	/* An enabled way stays so. Without the registers, @earlier is a guess, and LIM wins. */
	ways.enabled = config ? ((wanted & ~ways.lim) | ways.earlier) & first_ways(count)
			      : (wanted | ways.earlier) & ~ways.lim;
	p->plan->enabled_ways = hspv_count_ways(ways.enabled);
	p->plan->way_count = count;
	p->plan->earlier_ways = scratchpad ? hspv_count_ways(ways.earlier) : 1;
	return ways;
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
		(void)hspv_ccache_read_ways(p);
		/* Every guest's tree has the node, but its interrupts are the firmware's. */
		hspv_for_each_prop(prop, node)
			if (hspv_matches(prop->name, "interrupt*"))
				prop->hidden = UINT32_MAX;
	}
}

const struct hspv_plan_ops hspv_ccache_plan = { .stage[HSPV_PHASE_BOARD] = find_cache };
