/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A partition's watchdog runs on the M-mode timer of its boot hart, even while that is stopped.
 * Without Sstc the guest's timer is the same one, so on that hart the two are merged here.
 */
#include "runtime/state.h"

void hspv_arm_timer(const struct hspv_cpu *cpu)
{
	uint64_t due = atomic_load(&cpu->guest->watchdog);

	if (!hspv_is_running(cpu))
		due = UINT64_MAX;
	else if (due != cpu->warned)
		due -= cpu->partition->warning;
	cpu->port->set_alarm(cpu->port->context, HSPV_MIN(due, cpu->guest_timer));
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

static void expire(struct hspv_cpu *cpu, uint64_t pc)
{
	hspv_nmi_send(cpu, cpu->guest, HSPV_NMI_LOG);
	hspv_stop_partition(cpu, cpu->hart->owner,
			    (struct hspv_stop){ .reason = "watchdog",
						.restart = true,
						.fault = HSPV_FAULT_WATCHDOG,
						.address = pc });
	(void)hspv_hart_take_nmi(cpu, pc);
}

enum hspv_verdict hspv_hart_timer(struct hspv_cpu *cpu, uint64_t pc)
{
	uint64_t now, expiry;

	if (!HSPV_WITH_WATCHDOG || !cpu->watches)
		return HSPV_FORWARD;
	now = hspv_now(cpu);
	if (now >= cpu->guest_timer) {
		cpu->guest_timer = UINT64_MAX;
		cpu->port->set_pending(cpu->port->context, HSPV_PENDING_TIMER, true);
	}
	expiry = hspv_is_running(cpu) ? atomic_load(&cpu->guest->watchdog) : UINT64_MAX;
	if (now >= expiry) {
		expire(cpu, pc);
	} else if (now >= expiry - cpu->partition->warning && cpu->warned != expiry) {
		cpu->warned = expiry;
		/* Not logged: the line would take the time that the guest has left. */
		hspv_nmi_send(cpu, cpu->guest, HSPV_NMI_RAISE);
	}
	hspv_arm_timer(cpu);
	return hspv_is_running(cpu) ? HSPV_RESUME : HSPV_STOP;
}
