/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A partition's life: starting, running, stopping, and then halted or starting again. Its state
 * changes under its lock. Its own harts do the work of stopping, and the last one to go makes the
 * final change, so no hart ever waits for another.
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
	/* A parked hart that serves DMA violations goes as far as hspv_hart_enter(), and waits. */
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

	/* Backwards, so that the partition's DMA is blocked before a link shows it to be down. */
	for (uint32_t i = cpu->runtime->module_count; i--;) {
		const struct hspv_module *module = &cpu->runtime->modules[i];
		const char *problem = module->ops->disconnect
					      ? module->ops->disconnect(cpu, module->state, owner)
					      : NULL;

		failed = failed ? failed : problem;
	}
	return failed;
}

/*
 * Records a fault and sets @guest->restart, under the guest's lock. If a wanted restart is refused,
 * returns the reason for the log.
 */
static const char *decide_restart(const struct hspv_partition *partition, struct hspv_guest *guest,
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
	const char *refusal = NULL;
	bool takes_effect, restart;

	hspv_lock(&guest->lock);
	/* Once a partition is stopping, only a halt that overrules its restart changes anything. */
	takes_effect = atomic_load(&guest->state) < HSPV_STATE_STOPPING ||
		       (atomic_load(&guest->state) == HSPV_STATE_STOPPING && guest->restart &&
			!stop.restart);
	if (takes_effect) {
		refusal = decide_restart(&cpu->plan->partitions[owner], guest, &stop);
		atomic_store(&guest->state, HSPV_STATE_STOPPING);
		/*
		 * The calling hart counts as live, so no restart begins before it has disconnected.
		 */
		atomic_fetch_add(&guest->live, 1);
	}
	restart = guest->restart;
	hspv_unlock(&guest->lock);
	if (!takes_effect)
		return;
	hspv_for_each(other, cpu->runtime->cpus, cpu->plan->hart_count)
		if (other->guest == guest && other != cpu && atomic_load(&other->entered))
			cpu->port->kick(cpu->port->context, other->hart->id);
	(void)hspv_partition_disconnect(cpu, owner);
	if (guest == cpu->guest)
		hspv_console_flush(cpu);
	hspv_log_about(cpu, owner, "%s (%s%s%s)", restart ? "restarting" : "halted", stop.reason,
		       stop.detail ? stop.detail : "", refusal ? refusal : "");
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
	bool stopped_itself;

	hspv_lock(&guest->lock);
	/* The guest has stopped its last hart through SBI, and nothing had asked it to stop. */
	stopped_itself = atomic_fetch_sub(&guest->live, 1) == 1 &&
			 atomic_load(&guest->state) != HSPV_STATE_STOPPING;
	if (!atomic_load(&guest->live) && !stopped_itself) {
		if (guest->restart)
			hspv_partition_start(cpu, owner);
		else
			atomic_store(&guest->state, HSPV_STATE_HALTED);
	}
	hspv_unlock(&guest->lock);
	if (stopped_itself)
		hspv_partition_stop(cpu, owner,
				    (struct hspv_stop){ .reason = "it has stopped all its harts" });
}
