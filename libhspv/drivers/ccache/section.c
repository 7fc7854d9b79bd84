/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The composable cache in a sealed plan, and whether the machine's is as the plan takes it to be.
 */
#include "sealed/section.h"

#include "drivers/ccache/registers.h"

#define HSPV_IN struct hspv_plan
static const struct hspv_row rows[] = {
	HSPV_RANGE(cache.range),
	HSPV_ANY(cache.way_size),
	HSPV_UP_TO(way_count, UINT8_MAX),
	HSPV_VALUE(earlier_ways, .of = HSPV_LAST_NUMBER, .limit = 1),
	HSPV_UP_TO(enabled_ways, 32),
	{ 0 },
};

/* The ways that are not enabled are memory. The highest is at the start of that. */
static uint64_t lim_end(const struct hspv_plan *plan, uint32_t enabled)
{
	return HSPV_CCACHE_LIM + (uint64_t)(plan->way_count - enabled) * plan->cache.way_size;
}

/*
 * The firmware enables what is missing, but cannot disable a way, and must not take the LIM of a
 * boot loader that stays in the cache. An emulator's registers read as zero. Where that matters,
 * the masks do not read back later.
 */
static bool match(struct hspv_unsealer *u)
{
	const struct hspv_input *input = u->input;
	const struct hspv_plan *plan = u->plan;
	uint64_t base = plan->cache.range.base, config, enabled;

	config = base ? hspv_read_register(input, base + HSPV_CCACHE_CONFIG, 4) : 0;
	if (!config)
		return true;
	enabled = (hspv_read_register(input, base + HSPV_CCACHE_WAY_ENABLE, 4) & 0xff) + 1;
	if (hspv_ccache_way_count(config) != plan->way_count ||
	    hspv_ccache_way_size(config) != plan->cache.way_size || enabled > plan->enabled_ways ||
	    (enabled > 1 && enabled < plan->earlier_ways))
		return hspv_refuse(
			input, HSPV_PLAN_MISMATCH,
			"the cache has %u ways of 0x%x bytes with %lu enabled, and the plan "
			"was sealed for %u of 0x%x with %u to %u enabled",
			hspv_ccache_way_count(config), hspv_ccache_way_size(config), enabled,
			plan->way_count, plan->cache.way_size, plan->earlier_ways,
			plan->enabled_ways);
	return input->tree_address >= lim_end(plan, (uint32_t)enabled) ||
	       input->tree_address + input->tree_size <= lim_end(plan, plan->enabled_ways) ||
	       hspv_refuse(
		       input, HSPV_PLAN_MISMATCH,
		       "the boot tree is in LIM, and the sealed plan makes that cache" HSPV_REMEDY
		       "load the tree into DRAM");
}

const struct hspv_section hspv_ccache_section = { .name = "ccache", .rows = rows, .match = match };
