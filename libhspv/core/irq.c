/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Serves the M-mode interrupts: a device's NMI, a module's source, and the timer. A stopped hart
 * gets here too, from where it waits. The controller gives a source to one hart at a time, so there
 * is no lock.
 */
#include "core/irq.h"

#include "core/module.h"
#include "core/virq.h"

_Static_assert(HSPV_MAX_NMIS <= 16, "hspv_cpu.claimed_nmis has a bit for each");

bool hspv_hart_listens(const struct hspv_cpu *cpu)
{
	return cpu->external_kicks || cpu->hart->monitor ||
	       (cpu->partition && cpu->partition->nmi_count);
}

/*
 * An NMI's latency matters, so its source is looked up in the plan and no module is called. The
 * source stays claimed until hspv_hart_event() hears that the guest's handler is done.
 */
static bool raise_if_nmi(struct hspv_cpu *cpu, uint64_t source)
{
	for (uint32_t index = 0; cpu->partition && index < cpu->partition->nmi_count; index++) {
		if (cpu->partition->nmi_sources[index] == source) {
			cpu->claimed_nmis |= (uint16_t)(1U << index);
			cpu->port->raise_event(cpu->port->context, HSPV_EVENT_FIRST_DEVICE + index);
			return true;
		}
	}
	return false;
}

HSPV_INLINE bool claim(const struct hspv_cpu *cpu, uint64_t *source)
{
	if (__builtin_expect(cpu->claim != 0, 1))
		return hspv_read(cpu, cpu->claim, 4, source) && *source;
	*source = cpu->runtime->irqchip->claim ? cpu->runtime->irqchip->claim(cpu) : 0;
	return *source;
}

enum hspv_verdict hspv_hart_interrupt(struct hspv_cpu *cpu)
{
	uint64_t source;
	bool served = false;

	if (claim(cpu, &source)) {
		if (raise_if_nmi(cpu, source))
			return hspv_is_running(cpu) ? HSPV_EVENT : HSPV_STOP;
		hspv_for_each_module(module, cpu->runtime, interrupt)
			served = served || module->ops->interrupt(cpu, module->state, source);
		/* A source that nothing clears would interrupt this hart for ever. */
		if (!served)
			cpu->runtime->irqchip->enable(cpu, source, false);
		cpu->runtime->irqchip->complete(cpu, source);
		/* A module may have stopped a partition that this hart's guest has a link to. */
		if (atomic_load(&cpu->entered))
			hspv_virq_refresh(cpu);
	}
	if (!cpu->guest || !hspv_is_running(cpu))
		return HSPV_STOP;
	/* With a kick, another hart may have injected a software event. */
	return cpu->external_kicks ? HSPV_EVENT : HSPV_RESUME;
}

enum hspv_verdict hspv_hart_timer(struct hspv_cpu *cpu, uint64_t pc)
{
	if (!cpu->timer)
		return HSPV_FORWARD;
	cpu->timer->interrupt(cpu, pc);
	return hspv_is_running(cpu) ? HSPV_RESUME : HSPV_STOP;
}
