/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Programs the L2 cache's way masks and pins its scratchpads, once, at boot. A mask says in which
 * ways one master may allocate lines, so a line in a way that no mask has is never evicted.
 */
#include "core/report.h"
#include "drivers/ccache/ccache.h"

static bool set_mask(const struct hspv_cpu *cpu, uint32_t index, uint32_t ways)
{
	uint64_t address = cpu->plan->cache.range.base + HSPV_CCACHE_WAY_MASK(index), found;

	/* The bits above the last way are reserved, and read as they please. */
	return hspv_write(cpu, address, 8, ways) && hspv_read(cpu, address, 8, &found) &&
	       (!((found ^ ways) & (cpu->plan->cache.usable | ways | UINT16_MAX)) ||
		(cpu->plan->emulated && !found));
}

static bool flush(const struct hspv_cpu *cpu, uint64_t address)
{
	return hspv_write(cpu, cpu->plan->cache.range.base + HSPV_CCACHE_FLUSH64, 8, address);
}

/*
 * Fills a scratchpad's ways, which no mask has by now. With one way as its only choice, this hart
 * writes each line of that way's part of the zero device. A @dry_run flushes those lines instead,
 * since one that is cached already would stay in the wrong way.
 */
static bool fill(const struct hspv_cpu *cpu, const struct hspv_scratchpad *scratchpad, bool dry_run)
{
	uint64_t address = scratchpad->range.base;

	for (uint32_t ways = scratchpad->ways; ways; ways &= ways - 1) {
		if (!set_mask(cpu, cpu->hart->data_mask,
			      dry_run ? cpu->plan->cache.usable : ways & -ways))
			return false;
		for (uint64_t end = address + cpu->plan->cache.way_size; address < end;
		     address += HSPV_CCACHE_LINE)
			if (!(dry_run ? flush(cpu, address) : hspv_write(cpu, address, 8, 0)))
				return false;
	}
	return true;
}

/*
 * A miss on this hart's own stack or data while it fills a way would take a pinned line's place. So
 * the firmware's memory is flushed out of those ways first, and a dry run of the filling loads what
 * it needs into other ways.
 */
static bool pin(const struct hspv_cpu *cpu)
{
	const struct hspv_plan *plan = cpu->plan;

	for (uint64_t line = plan->firmware.base; line < plan->firmware.end;
	     line += HSPV_CCACHE_LINE)
		if (!flush(cpu, line))
			return false;
	for (int pass = 0; pass < 2; pass++)
		hspv_for_each(scratchpad, plan->cache.scratchpads, plan->cache.scratchpad_count)
			if (!fill(cpu, scratchpad, pass == 0))
				return false;
	return true;
}

static bool set_masks(const struct hspv_cpu *cpu)
{
	hspv_for_each(mask, cpu->plan->cache.masks, cpu->plan->cache.mask_count)
		if (!set_mask(cpu, mask->index, mask->ways))
			return false;
	return true;
}

/* Returns NULL, or what failed. Pinning changes this hart's mask, so the masks are set again. */
static const char *program(const struct hspv_cpu *cpu)
{
	if (cpu->plan->cache.usable && !hspv_ccache_enable_ways(cpu))
		return "WayEnable";
	if (!set_masks(cpu))
		return "a way mask";
	if (!cpu->plan->cache.scratchpad_count)
		return NULL;
	if (!pin(cpu))
		return "the scratchpad";
	return set_masks(cpu) ? NULL : "a way mask";
}

static bool apply(struct hspv_cpu *cpu, void *state, const struct hspv_input *input)
{
	const char *failed = program(cpu);

	(void)state;
	return !failed ||
	       hspv_apply_failed(input, "the cache controller", failed, !cpu->plan->emulated);
}

static void report_ways(struct hspv_report *report, uint8_t owner)
{
	if (report->plan->partitions[owner].ways)
		hspv_report_line(report, "  cache ways 0x%x", report->plan->partitions[owner].ways);
}

const struct hspv_module_ops hspv_cache_module = { .apply = apply, .report = report_ways };
