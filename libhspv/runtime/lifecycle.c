/* SPDX-License-Identifier: BSD-2-Clause */
/* Starting and stopping harts and partitions. */
#include "runtime/state.h"

void hspv_runtime_start(struct hspv_cpu *cpu)
{
	const struct hspv_plan *plan = cpu->plan;

	/* A parked hart goes as far as hspv_hart_enter(), and then rests listening. */
	hspv_for_each(hart, plan->harts, plan->hart_count)
		if (hart->monitor && hart->owner == HSPV_NOBODY)
			(void)cpu->port->hart_start(cpu->port->context, hart->id, 0, 0);
	hspv_for_each(partition, plan->partitions, plan->partition_count) {
		uint64_t id = plan->harts[partition->boot_hart].id;

		if (cpu->port->hart_start(cpu->port->context, id, partition->entry, 0))
			hspv_uart_line(cpu, partition->name, "its boot hart cannot be started");
	}
}

static bool load_tree(const struct hspv_cpu *cpu)
{
	const struct hspv_partition *partition = cpu->partition;
	const uint64_t *words = partition->tree;

	if (hspv_range_empty(partition->tree_slot))
		return true;
	for (uint32_t offset = 0; offset < partition->tree_size; offset += 8)
		if (!hspv_write(cpu, partition->tree_slot.base + offset, 8, *words++))
			return false;
	return true;
}

enum hspv_verdict hspv_hart_enter(struct hspv_cpu *cpu, struct hspv_entry *entry)
{
	const struct hspv_partition *partition = cpu->partition;
	const struct hspv_hart *hart = cpu->hart;

	hspv_for_each(filter, cpu->plan->filters, hart->monitor ? cpu->plan->filter_count : 0)
		hspv_listen(cpu, filter->source, true);
	if (!partition)
		return HSPV_STOP;
	/* Before the state is read: a halt either sees this hart, or is seen by it. */
	atomic_store(&cpu->entered, true);
	if (!hspv_pmp_apply(&cpu->port->pmp, hart->pmp_first, hart->pmp, hart->pmp_count))
		hspv_halt(cpu, "a hart's PMP does not read back");
	if (atomic_load(&cpu->guest->state) == HSPV_STARTING) {
		*entry = (struct hspv_entry){ partition->entry, partition->argument,
					      partition->mode };
		atomic_store(&cpu->guest->state, HSPV_RUNNING);
		if (!load_tree(cpu))
			hspv_halt(cpu, "no RAM answers where its device tree goes");
	}
	return hspv_hart_poll(cpu);
}

void hspv_halt_partition(struct hspv_cpu *cpu, uint8_t owner, const char *reason)
{
	struct hspv_guest *guest = &cpu->runtime->guests[owner];

	if (atomic_exchange(&guest->state, HSPV_HALTED) == HSPV_HALTED)
		return;
	hspv_for_each(other, cpu->runtime->cpus, cpu->plan->hart_count)
		if (other->guest == guest && other != cpu && atomic_load(&other->entered))
			cpu->port->kick(cpu->port->context, other->hart->id);
	hspv_dma_set_open(cpu, owner, false);
	if (guest == cpu->guest)
		hspv_console_flush(cpu);
	hspv_log_about(cpu, owner, "halted (%s)", reason);
}

/*
 * The sender of a remote fence waits for every target, so none may stop meanwhile. Each side
 * announces itself before it looks for the other; sequential consistency lets one of them see it.
 */
bool hspv_fence_begin(struct hspv_cpu *cpu)
{
	atomic_fetch_add(&cpu->guest->fences, 1);
	cpu->fencing = !atomic_load(&cpu->guest->withdrawals);
	if (!cpu->fencing)
		atomic_fetch_sub(&cpu->guest->fences, 1);
	return cpu->fencing;
}

static void end_fence(struct hspv_cpu *cpu)
{
	if (cpu->fencing)
		atomic_fetch_sub(&cpu->guest->fences, 1);
	cpu->fencing = false;
}

enum hspv_verdict hspv_hart_poll(struct hspv_cpu *cpu)
{
	end_fence(cpu);
	if (cpu->remark_length)
		hspv_log_remarks(cpu);
	return atomic_load(&cpu->guest->state) == HSPV_RUNNING ? HSPV_RESUME : HSPV_STOP;
}

void hspv_hart_leave(struct hspv_cpu *cpu)
{
	struct hspv_guest *guest = cpu->guest;

	if (!guest) {
		cpu->port->hart_withdraw(cpu->port->context);
		return;
	}
	atomic_store(&cpu->entered, false);
	hspv_console_flush(cpu);
	atomic_fetch_add(&guest->withdrawals, 1);
	while (atomic_load(&guest->fences))
		cpu->port->serve(cpu->port->context);
	cpu->port->hart_withdraw(cpu->port->context);
	atomic_fetch_sub(&guest->withdrawals, 1);
}

void hspv_hart_fatal(struct hspv_cpu *cpu)
{
	if (!cpu->guest)
		return;
	end_fence(cpu);
	hspv_log_remarks(cpu);
	hspv_halt(cpu, "a fatal trap");
}
