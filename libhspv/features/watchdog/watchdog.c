/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A partition's watchdog runs on the M-mode timer of its boot hart, even while that hart is
 * stopped. Without Sstc the guest's timer is the same one, so on that hart the two are merged here.
 * Any hart of the partition may feed the watchdog, by one atomic store, so there is no lock.
 */
#include "core/irq.h"
#include "core/partition.h"
#include "features/control/control.h"

/* The module's state is one of these for each partition. */
struct watchdog {
	_Atomic uint64_t expiry;
	/* Only the boot hart uses these three. */
	struct hspv_shared_timer times; /* The guest's is never, if it has Sstc. */
	uint64_t warned;		/* The expiry of which the last NMI gave warning. */
	uint32_t start; /* The value of hspv_cpu.start when a first period last began. */
};

/* Sets the boot hart's timer for what comes first: the warning, the expiry or the guest's timer. */
static void arm(struct hspv_cpu *cpu)
{
	struct watchdog *watchdog = cpu->guest->timer_state;
	uint64_t due = hspv_is_running(cpu) ? atomic_load(&watchdog->expiry) : UINT64_MAX;

	if (due != UINT64_MAX && due != watchdog->warned)
		due -= cpu->partition->warning;
	watchdog->times.own = due;
	cpu->port->set_alarm(cpu->port->context, HSPV_MIN(due, watchdog->times.guest));
}

/* With Sstc the port sets the guest's own timer. Without, the time is kept here. */
static void set_guest_timer(struct hspv_cpu *cpu, uint64_t time)
{
	struct watchdog *watchdog = cpu->guest->timer_state;

	if (cpu->port->set_guest_timer(cpu->port->context, time))
		return;
	watchdog->times.guest = time;
	cpu->port->set_pending(cpu->port->context, HSPV_PENDING_TIMER, false);
	arm(cpu);
}

static void interrupt(struct hspv_cpu *cpu, uint64_t pc)
{
	struct watchdog *watchdog = cpu->guest->timer_state;
	uint64_t now = hspv_now(cpu), expiry;

	if (now >= watchdog->times.guest) {
		watchdog->times.guest = UINT64_MAX;
		cpu->port->set_pending(cpu->port->context, HSPV_PENDING_TIMER, true);
	}
	expiry = hspv_is_running(cpu) ? atomic_load(&watchdog->expiry) : UINT64_MAX;
	if (now >= expiry) {
		/* Each of the partition's harts logs where it was. This one does so below. */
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

static void hart_stopped(struct hspv_cpu *cpu)
{
	((struct watchdog *)cpu->guest->timer_state)->times.guest = UINT64_MAX;
	arm(cpu);
}

/* The first period begins at the entry, so that no part of the start counts against the guest. */
static void enter(struct hspv_cpu *cpu)
{
	struct watchdog *watchdog = cpu->timer ? cpu->guest->timer_state : NULL;

	if (!watchdog)
		return;
	if (watchdog->start != cpu->start)
		atomic_store(&watchdog->expiry, hspv_now(cpu) + cpu->partition->watchdog);
	watchdog->start = cpu->start;
	arm(cpu);
}

/*
 * A store to the partition's own block. If it comes from another hart, the boot hart wakes once at
 * the old time and sleeps again.
 */
static enum hspv_access_result feed(struct hspv_cpu *cpu, struct hspv_access *access)
{
	struct watchdog *watchdog = cpu->guest->timer_state;

	if (access->offset % HSPV_CONTROL_STRIDE != HSPV_CONTROL_WATCHDOG)
		return HSPV_ACCESS_DENIED;
	atomic_store(&watchdog->expiry, hspv_now(cpu) + cpu->partition->watchdog);
	if (cpu->timer)
		arm(cpu);
	return HSPV_ACCESS_DONE;
}

static size_t size(const struct hspv_plan *plan)
{
	return hspv_range_empty(plan->control) ? 0
					       : plan->partition_count * sizeof(struct watchdog);
}

static void init(struct hspv_runtime *runtime, void *state)
{
	static const struct hspv_timer_ops ops = { interrupt, set_guest_timer, hart_stopped };
	struct hspv_control *control = hspv_module_state(runtime, &hspv_control_module);
	struct watchdog *watchdogs = state;

	control->store_own = feed;
	for (uint8_t owner = 0; owner < runtime->plan->partition_count; owner++) {
		const struct hspv_partition *partition = &runtime->plan->partitions[owner];

		watchdogs[owner].times.guest = UINT64_MAX;
		runtime->guests[owner].timer_state = &watchdogs[owner];
		if (partition->watchdog) {
			runtime->cpus[partition->boot_hart].timer = &ops;
			runtime->cpus[partition->boot_hart].shared_timer = &watchdogs[owner].times;
		}
	}
}

const struct hspv_module_ops hspv_watchdog_module = { .size = size, .init = init, .enter = enter };
