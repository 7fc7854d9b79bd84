/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Non-maskable interrupts, as the SBI implementation's local software events. A device's source is
 * enabled in the M-mode context of each hart that has enabled its event, and stays claimed until
 * the handler completes, so a line that never drops costs that hart alone.
 */
#include "runtime/state.h"

static void complete(struct hspv_cpu *cpu, uint32_t index)
{
	if (cpu->nmis_claimed >> index & 1)
		hspv_complete(cpu, cpu->partition->nmi_sources[index]);
	cpu->nmis_claimed &= ~(UINT32_C(1) << index);
}

void hspv_hart_event(struct hspv_cpu *cpu, uint32_t event, enum hspv_event_change change)
{
	uint32_t index = event - HSPV_EVENT_FIRST_DEVICE;

	if (!cpu->partition || index >= cpu->partition->nmi_count)
		return;
	/* First, as a PLIC ignores the completion of a source that is not enabled. */
	complete(cpu, index);
	if (change == HSPV_EVENT_ENABLED)
		hspv_set_priority(cpu, cpu->partition->nmi_sources[index], 1);
	if (change != HSPV_EVENT_COMPLETED)
		hspv_listen(cpu, cpu->partition->nmi_sources[index], change == HSPV_EVENT_ENABLED);
}

void hspv_nmis_drop(struct hspv_cpu *cpu)
{
	for (uint32_t index = 0; index < cpu->partition->nmi_count; index++)
		hspv_hart_event(cpu, HSPV_EVENT_FIRST_DEVICE + index, HSPV_EVENT_DISABLED);
}

void hspv_nmis_drain(struct hspv_cpu *cpu)
{
	for (uint32_t index = 0; index < cpu->partition->nmi_count; index++) {
		hspv_hart_event(cpu, HSPV_EVENT_FIRST_DEVICE + index, HSPV_EVENT_ENABLED);
		(void)hspv_hart_interrupt(cpu);
		hspv_hart_event(cpu, HSPV_EVENT_FIRST_DEVICE + index, HSPV_EVENT_DISABLED);
	}
}

void hspv_nmi_send(struct hspv_cpu *cpu, const struct hspv_guest *guest, unsigned int request)
{
	hspv_for_each(target, cpu->runtime->cpus, cpu->plan->hart_count) {
		if (target->guest != guest || !atomic_load(&target->entered))
			continue;
		atomic_fetch_or(&target->nmi_requests, request);
		cpu->port->kick(cpu->port->context, target->hart->id);
	}
}

bool hspv_hart_take_nmi(struct hspv_cpu *cpu, uint64_t pc)
{
	unsigned int requests;

	if (!atomic_load(&cpu->nmi_requests))
		return false;
	requests = atomic_exchange(&cpu->nmi_requests, 0);
	if ((requests & HSPV_NMI_LOG) && hspv_log_allowed(cpu))
		hspv_log(cpu, "hart %lu was at pc 0x%lx", cpu->hart->id, pc);
	if (!(requests & HSPV_NMI_RAISE))
		return false;
	atomic_store(&cpu->guest->nmi_pc, pc);
	atomic_fetch_add(&cpu->guest->nmis, 1);
	cpu->port->raise_event(cpu->port->context, HSPV_EVENT_SOFTWARE);
	return true;
}
