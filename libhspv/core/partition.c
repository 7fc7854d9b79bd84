/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A partition's life: starting, running, stopping, halted. Its own harts do the work. The last one
 * to stop decides whether it is over, so none ever waits for another.
 */
#include "core/partition.h"

#include "core/console.h"
#include "core/module.h"

static void start_boot_hart(struct hspv_cpu *cpu, uint8_t owner)
{
	const struct hspv_partition *partition = &cpu->plan->partitions[owner];

	if (cpu->port->hart_start(cpu->port->context, cpu->plan->harts[partition->boot_hart].id,
				  partition->entry, 0)) {
		atomic_store(&cpu->runtime->guests[owner].state, HSPV_STATE_HALTED);
		hspv_log_about(cpu, owner, "halted (its boot hart cannot be started)");
	}
}

void hspv_runtime_start(struct hspv_cpu *cpu)
{
	const struct hspv_plan *plan = cpu->plan;

	hspv_for_each_module(module, cpu->runtime, boot)
		module->ops->boot(cpu);
	/* A parked hart goes as far as hspv_hart_enter(), and then rests listening. */
	hspv_for_each(hart, plan->harts, plan->hart_count)
		if (hart->monitor && hart->owner == HSPV_NOBODY)
			(void)cpu->port->hart_start(cpu->port->context, hart->id, 0, 0);
	for (uint8_t owner = 0; owner < plan->partition_count; owner++)
		start_boot_hart(cpu, owner);
}

void hspv_partition_start(struct hspv_cpu *cpu, uint8_t owner)
{
	struct hspv_guest *guest = &cpu->runtime->guests[owner];

	atomic_store(&guest->was_down, true);
	atomic_store(&guest->live, 1);
	atomic_store(&guest->state, HSPV_STATE_STARTING);
	start_boot_hart(cpu, owner);
}

const char *hspv_partition_disconnect(struct hspv_cpu *cpu, uint8_t owner)
{
	const char *failed = NULL;

	/* Backwards, so that its DMA is blocked before a link tells a neighbour that it is down. */
	for (uint32_t i = cpu->runtime->module_count; i--;) {
		const struct hspv_module *module = &cpu->runtime->modules[i];
		const char *problem = module->ops->disconnect
					      ? module->ops->disconnect(cpu, module->state, owner)
					      : NULL;

		failed = failed ? failed : problem;
	}
	return failed;
}

/* Returns what stands in the way of a restart that is wanted, or NULL. Needs the guest's lock. */
static const char *decide(const struct hspv_partition *partition, struct hspv_guest *guest,
			  const struct hspv_stop *stop)
{
	bool fault = stop->fault != HSPV_FAULT_NONE;

	guest->restart = false;
	if (fault) {
		guest->faults++;
		guest->last_fault = stop->fault;
		guest->fault_address = stop->address;
	}
	if (!stop->restart || (fault && !partition->restart_limit))
		return NULL;
	if (hspv_range_empty(partition->image))
		return ", but it has no hspv,image to reload";
	if (fault && guest->restarts == partition->restart_limit)
		return ", and its restart limit is used up";
	guest->restarts += fault;
	guest->restart = true;
	return NULL;
}

void hspv_partition_stop(struct hspv_cpu *cpu, uint8_t owner, struct hspv_stop stop)
{
	struct hspv_guest *guest = &cpu->runtime->guests[owner];
	const char *obstacle = NULL;
	bool news, restart;

	hspv_lock(&guest->lock);
	/* A halt overrules a restart that is under way; nothing else is news by then. */
	news = atomic_load(&guest->state) < HSPV_STATE_STOPPING ||
	       (atomic_load(&guest->state) == HSPV_STATE_STOPPING && guest->restart &&
		!stop.restart);
	if (news) {
		obstacle = decide(&cpu->plan->partitions[owner], guest, &stop);
		atomic_store(&guest->state, HSPV_STATE_STOPPING);
		/* Until this hart is done here, it keeps the partition from starting again. */
		atomic_fetch_add(&guest->live, 1);
	}
	restart = guest->restart;
	hspv_unlock(&guest->lock);
	if (!news)
		return;
	hspv_for_each(other, cpu->runtime->cpus, cpu->plan->hart_count)
		if (other->guest == guest && other != cpu && atomic_load(&other->entered))
			cpu->port->kick(cpu->port->context, other->hart->id);
	(void)hspv_partition_disconnect(cpu, owner);
	if (guest == cpu->guest)
		hspv_console_flush(cpu);
	hspv_log_about(cpu, owner, "%s (%s%s%s)", restart ? "restarting" : "halted", stop.reason,
		       stop.detail ? stop.detail : "", obstacle ? obstacle : "");
	hspv_partition_release(cpu, owner);
}

void hspv_partition_fault(struct hspv_cpu *cpu, uint8_t owner, const char *reason, uint32_t fault,
			  uint64_t address)
{
	hspv_partition_stop(cpu, owner, (struct hspv_stop){ reason, NULL, true, fault, address });
}

bool hspv_partition_fail(struct hspv_cpu *cpu, const char *reason, const char *detail)
{
	hspv_partition_stop(cpu, cpu->hart->owner,
			    (struct hspv_stop){ reason, detail, false, HSPV_FAULT_START, 0 });
	return false;
}

void hspv_partition_release(struct hspv_cpu *cpu, uint8_t owner)
{
	struct hspv_guest *guest = &cpu->runtime->guests[owner];
	bool unasked;

	hspv_lock(&guest->lock);
	unasked = atomic_fetch_sub(&guest->live, 1) == 1 &&
		  atomic_load(&guest->state) != HSPV_STATE_STOPPING;
	if (!atomic_load(&guest->live) && !unasked) {
		if (guest->restart)
			hspv_partition_start(cpu, owner);
		else
			atomic_store(&guest->state, HSPV_STATE_HALTED);
	}
	hspv_unlock(&guest->lock);
	if (unasked)
		hspv_partition_stop(cpu, owner,
				    (struct hspv_stop){ .reason = "it has stopped all its harts" });
}
