/* SPDX-License-Identifier: BSD-2-Clause */
/* Puts the pager between a paged partition and its memory, from its load to each entry. */
#include "features/pager/pager.h"

#include "core/report.h"

/* False if the partition stays down. */
static bool load_and_seal(struct hspv_cpu *cpu, uint64_t *pc)
{
	return hspv_pager_open(cpu) && hspv_partition_load(cpu, pc) && hspv_pager_seal(cpu, *pc);
}

static bool load(struct hspv_cpu *cpu, uint64_t *pc)
{
	struct hspv_pager *pager = cpu->guest->ops_state;
	bool preloaded = !pager->started && cpu->guest->image_sealed; /* By boot(). */

	pager->started = true;
	if (preloaded)
		*pc = pager->entry;
	return preloaded || load_and_seal(cpu, pc);
}

/*
 * Does the first load before any partition runs, so that no neighbour's DMA can change the pages
 * between the check of the FIT's hash and their sealing.
 */
static void boot(struct hspv_cpu *cpu)
{
	hspv_for_each(partition, cpu->plan->partitions, cpu->plan->partition_count) {
		struct hspv_cpu *boot_cpu = &cpu->runtime->cpus[partition->boot_hart];
		uint64_t pc = partition->entry;

		/* An image that appears later must come from a manager. */
		if (partition->paging && !load_and_seal(boot_cpu, &pc))
			boot_cpu->guest->image_size = 0;
	}
}

/* Turns paging on. The root is the last of the page tables. */
static const char *enter(const struct hspv_cpu *cpu)
{
	const struct hspv_paging *plan = cpu->partition->paging;
	uint64_t root = plan->trusted.base / HSPV_PAGE_SIZE + plan->table_count - 1;

	return cpu->port->pager->take_paging(cpu->port->context, HSPV_SV39_MODE | root)
		       ? NULL
		       : "a hart's paging";
}

static size_t pager_size(const struct hspv_paging *plan)
{
	return plan ? sizeof(struct hspv_pager) + (plan->frame_count + 1) / 2 * sizeof(uint64_t)
		    : 0;
}

static size_t size(const struct hspv_plan *plan)
{
	size_t bytes = 0;

	hspv_for_each(partition, plan->partitions, plan->partition_count)
		bytes += pager_size(partition->paging);
	return bytes;
}

static void init(struct hspv_runtime *runtime, void *state)
{
	static const struct hspv_guest_ops paged = { .load = load,
						     .enter = enter,
						     .trap = hspv_hart_paged_trap,
						     .resolve = hspv_pager_resolve,
						     .event_attributes = hspv_pager_attributes };

	for (uint8_t owner = 0; owner < runtime->plan->partition_count; owner++) {
		const struct hspv_paging *plan = runtime->plan->partitions[owner].paging;
		struct hspv_guest *guest = &runtime->guests[owner];

		if (!plan)
			continue;
		((struct hspv_pager *)state)->plan = plan;
		guest->ops = &paged;
		guest->ops_state = state;
		state = (uint8_t *)state + pager_size(plan);
	}
}

static void report_paging(struct hspv_report *report, uint8_t owner)
{
	const struct hspv_paging *plan = report->plan->partitions[owner].paging;

	if (plan)
		hspv_report_line(report, "  paged " HSPV_RANGE_FORMAT " through %u frames at 0x%lx",
				 HSPV_RANGE_ARGS(plan->region), plan->frame_count, plan->frames);
}

const struct hspv_module_ops hspv_pager_module = {
	.size = size, .init = init, .boot = boot, .report = report_paging
};
