/* SPDX-License-Identifier: BSD-2-Clause */
/* Hands each M-mode interrupt to the module that has attached to it. */
#include "core/irq.h"

#include "core/virq.h"

bool hspv_hart_listens(const struct hspv_cpu *cpu)
{
	return cpu->irqs;
}

enum hspv_verdict hspv_hart_interrupt(struct hspv_cpu *cpu)
{
	uint64_t source;

	if (cpu->claim && hspv_read(cpu, cpu->claim, 4, &source) && source) {
		const struct hspv_irq *irq = cpu->irqs;
		enum hspv_irq_result result;

		while (irq && irq->source != source)
			irq = irq->next;
		result = irq ? irq->handler(cpu, irq->state) : HSPV_IRQ_STUCK;
		if (result == HSPV_IRQ_EVENT)
			return hspv_is_running(cpu) ? HSPV_EVENT : HSPV_STOP;
		if (result == HSPV_IRQ_STUCK)
			cpu->runtime->irqchip->enable(cpu, source, false);
		cpu->runtime->irqchip->complete(cpu, source);
		/* The handler may have stopped a partition that this hart has a link to. */
		if (atomic_load(&cpu->entered))
			hspv_virq_refresh(cpu);
	}
	return cpu->guest && hspv_is_running(cpu) ? HSPV_RESUME : HSPV_STOP;
}

enum hspv_verdict hspv_hart_timer(struct hspv_cpu *cpu, uint64_t pc)
{
	if (!cpu->timer)
		return HSPV_FORWARD;
	cpu->timer->interrupt(cpu, pc);
	return hspv_is_running(cpu) ? HSPV_RESUME : HSPV_STOP;
}
