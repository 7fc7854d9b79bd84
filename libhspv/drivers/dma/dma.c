/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Opens and blocks the partitions' DMA masters, and serves their filters' violations. A filter's
 * driver (see hspv/dma.h) is called under that filter's lock, and nothing is logged or stopped
 * while the lock is held.
 */
#include "core/console.h"
#include "core/irq.h"
#include "core/partition.h"
#include "core/report.h"

#define MAX_VIOLATIONS 256 /* In one interrupt: more than a filter can hold. */
#define MAX_SPURIOUS 64	   /* Interrupts under a second apart that block no master. */

/* The module's state is one of these for each filter, and then their drivers' memory. */
struct filter {
	struct hspv_dma_unit unit;
	struct hspv_lock lock; /* Held for one call of the driver. */
	/* These two belong to the hart that has claimed the filter's source. */
	uint32_t spurious; /* Counts towards MAX_SPURIOUS. */
	uint64_t last_interrupt;
};

static bool set_master_open(struct filter *filter, const struct hspv_dma_master *master, bool open)
{
	bool taken;

	hspv_lock(&filter->lock);
	taken = filter->unit.filter->driver->set_open(&filter->unit, master, open);
	hspv_unlock(&filter->lock);
	return taken;
}

/* Opens or blocks every master of @owner. False if a filter did not take the change. */
static bool set_open(struct hspv_cpu *cpu, struct filter *filters, uint8_t owner, bool open)
{
	bool all_taken = true;

	hspv_for_each(filter, filters, cpu->plan->filter_count) {
		hspv_for_each(master, filter->unit.filter->masters,
			      filter->unit.filter->master_count) {
			if (master->owner != owner || set_master_open(filter, master, open))
				continue;
			hspv_log_about(cpu, owner, "%s did not take the change to %s",
				       filter->unit.filter->driver->name, master->name);
			all_taken = false;
		}
	}
	return all_taken;
}

static const struct hspv_dma_master *master_of(const struct hspv_dma_filter *filter, uint32_t id)
{
	hspv_for_each(master, filter->masters, filter->master_count)
		if (id - master->id < master->id_count)
			return master;
	return NULL;
}

/*
 * Takes the filter's next violation, or returns false. Sets @old if the master's owner has been
 * stopped since, so that its masters are blocked already. That is decided under the lock, or a
 * restart could come between the two steps and be blamed for the violation.
 */
static bool take_violation(const struct hspv_cpu *cpu, struct filter *filter,
			   struct hspv_dma_violation *violation, bool *old)
{
	const struct hspv_dma_master *master;
	bool found;

	hspv_lock(&filter->lock);
	found = filter->unit.filter->driver->next_violation(&filter->unit, violation);
	master = found ? master_of(filter->unit.filter, violation->id) : NULL;
	*old = false;
	if (master && master->owner != HSPV_NOBODY) {
		struct hspv_guest *guest = &cpu->runtime->guests[master->owner];
		unsigned int now = atomic_load(&guest->state);

		*old = now == HSPV_STATE_STARTING ? atomic_load(&guest->was_down)
						  : now != HSPV_STATE_RUNNING;
	}
	hspv_unlock(&filter->lock);
	return found;
}

/*
 * Blocks the master and stops its owner. False if the violation is an unknown device's, which
 * cannot be blocked, and with @quiet is not logged either.
 */
static bool handle_violation(struct hspv_cpu *cpu, struct filter *filter,
			     const struct hspv_dma_violation *violation, bool quiet)
{
	const struct hspv_dma_master *master = master_of(filter->unit.filter, violation->id);
	uint8_t owner = master ? master->owner : HSPV_NOBODY;

	if (!master && quiet)
		return false;
	if (master)
		(void)set_master_open(filter, master, false);
	hspv_log_about(cpu, owner, "stray DMA: %s %s 0x%lx, owner %s",
		       master ? master->name : "an unknown device",
		       violation->write ? "wrote" : "read", violation->address,
		       hspv_owner_name(cpu->plan, hspv_owner_of(cpu->plan, violation->address)));
	if (owner != HSPV_NOBODY)
		hspv_partition_fault(cpu, owner, "stray DMA", HSPV_FAULT_DMA, violation->address);
	return master;
}

/*
 * Serves the filter's interrupt. False if its source has to be masked. The interrupt controller
 * gives the source to one hart at a time, so only the driver needs the lock.
 */
static bool serve_filter(struct hspv_cpu *cpu, struct filter *filter)
{
	struct hspv_dma_violation violation;
	bool old;

	if (hspv_now(cpu) - filter->last_interrupt > cpu->plan->timebase)
		filter->spurious = 0;
	filter->last_interrupt = hspv_now(cpu);
	for (unsigned int count = 0;
	     count < MAX_VIOLATIONS && take_violation(cpu, filter, &violation, &old); count++)
		filter->spurious =
			!old && handle_violation(cpu, filter, &violation, filter->spurious)
				? 0
				: HSPV_MAX(filter->spurious, 1U);
	/* The source may have other causes, which must not take a partition's hart for good. */
	if (++filter->spurious <= MAX_SPURIOUS)
		return true;
	hspv_log_about(
		cpu, HSPV_FIRMWARE,
		"source %u will not clear: stray DMA is still refused, but no longer reported",
		filter->unit.filter->source);
	return false;
}

static bool interrupt(struct hspv_cpu *cpu, void *state, uint64_t source)
{
	hspv_for_each(filter, (struct filter *)state, cpu->plan->filter_count)
		if (filter->unit.filter->source == source)
			return serve_filter(cpu, filter);
	return false;
}

/*
 * Reopens a restarted partition's masters. Their filters are emptied first, or the new start would
 * be blamed for violations from before it.
 */
static const char *connect(struct hspv_cpu *cpu, void *state)
{
	/* At the first start the filters are open already. */
	if (!atomic_load(&cpu->guest->was_down))
		return NULL;
	hspv_for_each(filter, (struct filter *)state, cpu->plan->filter_count) {
		struct hspv_dma_violation violation;
		bool concerned = false, quiet = false, old;

		hspv_for_each(master, filter->unit.filter->masters,
			      filter->unit.filter->master_count)
			concerned = concerned || master->owner == cpu->hart->owner;
		for (unsigned int count = 0; concerned && count < MAX_VIOLATIONS &&
					     take_violation(cpu, filter, &violation, &old);
		     count++)
			if (!old)
				quiet = !handle_violation(cpu, filter, &violation, quiet);
	}
	return set_open(cpu, state, cpu->hart->owner, true) ? NULL : "its DMA cannot be opened";
}

static const char *disconnect(struct hspv_cpu *cpu, void *state, uint8_t owner)
{
	return set_open(cpu, state, owner, false) ? NULL : "its DMA cannot be blocked";
}

/* The planner has chosen the harts that violations interrupt: see hspv_hart.monitor. */
static void enter(struct hspv_cpu *cpu)
{
	hspv_for_each(filter, cpu->plan->filters, cpu->hart->monitor ? cpu->plan->filter_count : 0)
		cpu->runtime->irqchip->listen(cpu, filter->source, true);
}

static size_t driver_memory(const struct hspv_dma_filter *filter)
{
	return filter->driver->memory_size ? (filter->driver->memory_size(filter) + 7) / 8 * 8 : 0;
}

static size_t size(const struct hspv_plan *plan)
{
	size_t bytes = 0;

	hspv_for_each(filter, plan->filters, plan->filter_count)
		bytes += sizeof(struct filter) + driver_memory(filter);
	return bytes;
}

static void init(struct hspv_runtime *runtime, void *state)
{
	const struct hspv_plan *plan = runtime->plan;
	struct filter *filter = state;
	uint8_t *memory = (void *)(filter + plan->filter_count);

	hspv_for_each(planned, plan->filters, plan->filter_count) {
		filter->unit =
			(struct hspv_dma_unit){ planned, runtime->port, memory, plan->emulated };
		memory += driver_memory(planned);
		filter++;
	}
}

static bool apply(struct hspv_cpu *cpu, void *state, const struct hspv_input *input)
{
	bool applied = true;

	hspv_for_each(filter, (struct filter *)state, cpu->plan->filter_count) {
		const struct hspv_dma_driver *driver = filter->unit.filter->driver;
		const char *failed = driver->apply(&filter->unit);

		if (failed)
			applied = hspv_apply_failed(input, driver->name, failed,
						    !cpu->plan->emulated && !driver->compatible);
		cpu->runtime->irqchip->enable(cpu, filter->unit.filter->source, true);
	}
	return applied;
}

static void report_masters(struct hspv_report *report, uint8_t owner)
{
	hspv_for_each(filter, report->plan->filters, report->plan->filter_count)
		hspv_for_each(master, filter->masters, filter->master_count)
			if (master->owner == owner)
				hspv_report_line(report, "  DMA master %s: %u windows in %s%s",
						 master->name, master->window_count,
						 filter->driver->name,
						 master->window_count ? "" : ", blocked");
}

static void report_monitors(struct hspv_report *report)
{
	hspv_for_each(hart, report->plan->harts, report->plan->hart_count)
		if (hart->monitor)
			hspv_report_item(report, "  DMA violations interrupt harts", hart->id);
	report_masters(report, HSPV_NOBODY);
}

const struct hspv_module_ops hspv_dma_module = {
	.size = size,
	.init = init,
	.apply = apply,
	.connect = connect,
	.disconnect = disconnect,
	.enter = enter,
	.interrupt = interrupt,
	.report = report_masters,
	.report_machine = report_monitors,
};
