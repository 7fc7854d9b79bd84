/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A partition's watchdog runs on the M-mode timer of its boot hart, even while that is stopped.
 * Without Sstc the guest's timer is the same one, so on that hart the two are merged here.
 */
#include "runtime/state.h"

void hspv_arm_timer(const struct hspv_cpu *cpu)
{
	uint64_t deadline = hspv_is_running(cpu) ? atomic_load(&cpu->guest->watchdog) : UINT64_MAX;

	cpu->port->set_alarm(cpu->port->context, HSPV_MIN(deadline, cpu->guest_timer));
}

void hspv_set_guest_timer(struct hspv_cpu *cpu, uint64_t time)
{
	if (cpu->port->set_guest_timer(cpu->port->context, time))
		return;
	cpu->guest_timer = time;
	cpu->port->set_pending(cpu->port->context, HSPV_PENDING_TIMER, false);
	hspv_arm_timer(cpu);
}

void hspv_feed_watchdog(const struct hspv_cpu *cpu)
{
	atomic_store(&cpu->guest->watchdog, hspv_now(cpu) + cpu->partition->watchdog);
	/* Fed from another hart, it wakes once at the old time and sleeps again. */
	if (cpu->watches)
		hspv_arm_timer(cpu);
}

enum hspv_verdict hspv_hart_timer(struct hspv_cpu *cpu, uint64_t pc)
{
	uint64_t now;

	if (!HSPV_WITH_WATCHDOG || !cpu->watches)
		return HSPV_FORWARD;
	now = hspv_now(cpu);
	if (now >= cpu->guest_timer) {
		cpu->guest_timer = UINT64_MAX;
		cpu->port->set_pending(cpu->port->context, HSPV_PENDING_TIMER, true);
	}
	if (hspv_is_running(cpu) && now >= atomic_load(&cpu->guest->watchdog))
		hspv_stop_partition(cpu, cpu->hart->owner,
				    (struct hspv_stop){ .reason = "watchdog",
							.restart = true,
							.fault = HSPV_FAULT_WATCHDOG,
							.address = pc });
	hspv_arm_timer(cpu);
	return hspv_is_running(cpu) ? HSPV_RESUME : HSPV_STOP;
}
