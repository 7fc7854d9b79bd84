/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Enables the ways of SiFive's composable L2 cache, and emulates what guests' drivers need of its
 * controller. All partitions share the cache, so none gets the controller itself. Each access is
 * one register's, and needs no lock.
 */
#include "drivers/ccache/ccache.h"

#include "core/mmio.h"
#include "core/module.h"

/* WayEnable can only be raised. The plan counts the ways that an earlier stage has enabled. */
bool hspv_ccache_enable_ways(const struct hspv_cpu *cpu)
{
	uint64_t address = cpu->plan->cache.range.base + HSPV_CCACHE_WAY_ENABLE;
	uint64_t last = cpu->plan->enabled_ways - 1, found;

	if (!cpu->plan->enabled_ways ||
	    (hspv_read(cpu, address, 4, &found) && (found & 0xff) >= last))
		return true;
	return hspv_write(cpu, address, 4, last) && hspv_read(cpu, address, 4, &found) &&
	       ((found & 0xff) == last || (cpu->plan->emulated && !found));
}

/*
 * A flush evicts a line from any way, so a guest may flush only its own RAM. That excludes a
 * scratchpad, whose lines have no memory behind them and would be lost.
 */
static bool may_flush(const struct hspv_cpu *cpu, uint64_t address)
{
	const struct hspv_cache *cache = &cpu->plan->cache;

	hspv_for_each(scratchpad, cache->scratchpads, cache->scratchpad_count)
		if (hspv_range_has(scratchpad->range, address))
			return false;
	return hspv_partition_has_ram(cpu->partition, address, 1, HSPV_R);
}

/*
 * All but a few registers read as zero and ignore writes. A store is no fault, as U-Boot tries to
 * enable every way.
 */
static enum hspv_access_result access_cache(struct hspv_cpu *cpu, struct hspv_access *access)
{
	uint64_t offset = access->offset;
	bool real;

	if (!access->store)
		real = access->width == 4 &&
		       (offset == HSPV_CCACHE_CONFIG || offset == HSPV_CCACHE_WAY_ENABLE);
	else if (offset == HSPV_CCACHE_FLUSH64)
		real = access->width == 8 && may_flush(cpu, access->value);
	else
		real = offset == HSPV_CCACHE_FLUSH32 && access->width == 4 &&
		       may_flush(cpu, access->value << 4);
	return real ? hspv_mmio_pass(cpu, access) : HSPV_ACCESS_DONE;
}

static size_t size(const struct hspv_plan *plan)
{
	return hspv_range_empty(plan->cache.range) ? 0 : sizeof(struct hspv_mmio);
}

static void init(struct hspv_runtime *runtime, void *state)
{
	hspv_mmio_attach_all(runtime, state, runtime->plan->cache.range, access_cache);
}

/*
 * A way that stays off costs only speed here. If ways are shared out it is an error, and the cache
 * feature enables them itself.
 */
static bool apply(struct hspv_cpu *cpu, void *state, const struct hspv_input *input)
{
	(void)state, (void)input;
	if (!cpu->plan->cache.usable)
		(void)hspv_ccache_enable_ways(cpu);
	return true;
}

const struct hspv_module_ops hspv_ccache_module = { .size = size, .init = init, .apply = apply };
