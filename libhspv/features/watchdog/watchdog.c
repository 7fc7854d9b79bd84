/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A partition's watchdog runs on the M-mode timer of its boot hart, even while that is stopped.
 * Without Sstc the guest's timer is the same one, so on that hart the two are merged here.
 */
#include "core/irq.h"
#include "core/module.h"
#include "core/partition.h"
#include "features/control/control.h"

/* The module's state is one of these for each partition. */
struct watchdog {
	struct hspv_timer timer; /* First, so that hspv_cpu.timer points to the whole. */
	struct hspv_mmio mmio;
	_Atomic uint64_t expiry;
	/* Only the boot hart uses these three. */
	uint64_t guest_timer; /* UINT64_MAX if it is not set, or if the guest has Sstc. */
	uint64_t warned;      /* The expiry of which the last NMI gave warning. */
	uint32_t start;	      /* The partition's start in which the period last began. */
};

/* NULL on any hart but the boot hart of a partition with a watchdog. */
static struct watchdog *watchdog_of(const struct hspv_cpu *cpu)
{
	return (struct watchdog *)cpu->timer;
}

static void arm(struct hspv_cpu *cpu)
{
	struct watchdog *watchdog = watchdog_of(cpu);
	uint64_t due;

	if (!watchdog)
		return;
	due = hspv_is_running(cpu) ? atomic_load(&watchdog->expiry) : UINT64_MAX;
	if (due != UINT64_MAX && due != watchdog->warned)
		due -= cpu->partition->warning;
	cpu->port->set_alarm(cpu->port->context, HSPV_MIN(due, watchdog->guest_timer));
}

static void set_guest_timer(struct hspv_cpu *cpu, uint64_t time)
{
	if (cpu->port->set_guest_timer(cpu->port->context, time))
		return;
	watchdog_of(cpu)->guest_timer = time;
	cpu->port->set_pending(cpu->port->context, HSPV_PENDING_TIMER, false);
	arm(cpu);
}

static void interrupt(struct hspv_cpu *cpu, uint64_t pc)
{
	struct watchdog *watchdog = watchdog_of(cpu);
	uint64_t now = hspv_now(cpu), expiry;

	if (now >= watchdog->guest_timer) {
		watchdog->guest_timer = UINT64_MAX;
		cpu->port->set_pending(cpu->port->context, HSPV_PENDING_TIMER, true);
	}
	expiry = hspv_is_running(cpu) ? atomic_load(&watchdog->expiry) : UINT64_MAX;
	if (now >= expiry) {
		hspv_control_send_nmi(cpu, cpu->guest, HSPV_NMI_LOG);
		hspv_partition_fault(cpu, cpu->hart->owner, "watchdog", HSPV_FAULT_WATCHDOG, pc);
		(void)hspv_hart_take_nmi(cpu, pc);
	} else if (now >= expiry - cpu->partition->warning && watchdog->warned != expiry) {
		watchdog->warned = expiry;
		/* Not logged: the line would take the time that the guest has left. */
		hspv_control_send_nmi(cpu, cpu->guest, HSPV_NMI_RAISE);
	}
	arm(cpu);
}

static void renew(const struct hspv_cpu *cpu, struct watchdog *watchdog)
{
	atomic_store(&watchdog->expiry, hspv_now(cpu) + cpu->partition->watchdog);
}

/* The first period begins at the entry, so that no part of the start counts against the guest. */
static void enter(struct hspv_cpu *cpu)
{
	struct watchdog *watchdog = watchdog_of(cpu);

	if (watchdog && watchdog->start != cpu->start) {
		watchdog->start = cpu->start;
		renew(cpu, watchdog);
	}
	arm(cpu);
}

/* If another hart feeds it, the boot hart wakes once at the old time and sleeps again. */
static enum hspv_access_result feed(struct hspv_cpu *cpu, struct hspv_access *access)
{
	if (access->width != 8)
		return HSPV_ACCESS_DENIED;
	renew(cpu, (struct watchdog *)access->state + cpu->hart->owner);
	arm(cpu);
	return HSPV_ACCESS_DONE;
}

static void hart_stopped(struct hspv_cpu *cpu)
{
	watchdog_of(cpu)->guest_timer = UINT64_MAX;
	arm(cpu);
}

static size_t size(const struct hspv_plan *plan)
{
	return hspv_range_empty(plan->control) ? 0
					       : plan->partition_count * sizeof(struct watchdog);
}

static void init(struct hspv_runtime *runtime, void *state)
{
	for (uint8_t owner = 0; owner < runtime->plan->partition_count; owner++) {
		const struct hspv_partition *partition = &runtime->plan->partitions[owner];
		uint64_t address = runtime->plan->control.base + owner * HSPV_CONTROL_STRIDE +
				   HSPV_CONTROL_WATCHDOG;
		struct hspv_mmio word = { { address, address + 8 }, feed, state, true, NULL };
		struct watchdog *watchdog = (struct watchdog *)state + owner;

		if (hspv_has_control_page(partition))
			hspv_mmio_attach(&runtime->guests[owner], &watchdog->mmio, word);
		watchdog->timer = (struct hspv_timer){ interrupt, set_guest_timer, hart_stopped };
		watchdog->guest_timer = UINT64_MAX;
		if (partition->watchdog)
			runtime->cpus[partition->boot_hart].timer = &watchdog->timer;
	}
}

const struct hspv_module_ops hspv_watchdog_module = { .size = size, .init = init, .enter = enter };
