/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Non-maskable interrupts, as the SBI implementation's local software events. A device's source is
 * enabled in the M-mode context of each hart that has enabled its event, and stays claimed until
 * the handler completes, so a line that never drops costs that hart alone.
 */
#include "core/irq.h"
#include "core/report.h"

/* The module's state is one of these for each NMI source on each hart of its partition. */
struct nmi {
	struct hspv_irq irq;
	uint32_t event;
	bool claimed; /* This hart has yet to complete the source. */
};

static enum hspv_irq_result raise_event(struct hspv_cpu *cpu, void *state)
{
	struct nmi *nmi = state;

	nmi->claimed = true;
	cpu->port->raise_event(cpu->port->context, nmi->event);
	return HSPV_IRQ_EVENT;
}

void hspv_hart_event(struct hspv_cpu *cpu, uint32_t event, enum hspv_event_change change)
{
	const struct hspv_irqchip_ops *irqchip = cpu->runtime->irqchip;

	for (const struct hspv_irq *irq = cpu->irqs; irq; irq = irq->next) {
		struct nmi *nmi = irq->state;

		if (irq->handler != raise_event || nmi->event != event)
			continue;
		/* First, as a PLIC ignores the completion of a source that is not enabled. */
		if (nmi->claimed)
			irqchip->complete(cpu, irq->source);
		nmi->claimed = false;
		if (change == HSPV_EVENT_ENABLED)
			irqchip->enable(cpu, irq->source, true);
		if (change != HSPV_EVENT_COMPLETED)
			irqchip->listen(cpu, (uint32_t)irq->source, change == HSPV_EVENT_ENABLED);
	}
}

/* OpenSBI disables a stopping hart's events without telling. */
static void leave(struct hspv_cpu *cpu)
{
	for (uint32_t index = 0; index < cpu->partition->nmi_count; index++)
		hspv_hart_event(cpu, HSPV_EVENT_FIRST_DEVICE + index, HSPV_EVENT_DISABLED);
}

/* Before a start, while the guest has enabled no event: takes what the PLIC has latched. */
static const char *connect(struct hspv_cpu *cpu, void *state)
{
	(void)state;
	for (uint32_t index = 0; index < cpu->partition->nmi_count; index++) {
		hspv_hart_event(cpu, HSPV_EVENT_FIRST_DEVICE + index, HSPV_EVENT_ENABLED);
		(void)hspv_hart_interrupt(cpu);
		hspv_hart_event(cpu, HSPV_EVENT_FIRST_DEVICE + index, HSPV_EVENT_DISABLED);
	}
	return NULL;
}

static size_t size(const struct hspv_plan *plan)
{
	size_t count = 0;

	hspv_for_each(hart, plan->harts, plan->hart_count)
		count += hart->owner == HSPV_NOBODY ? 0 : plan->partitions[hart->owner].nmi_count;
	return count * sizeof(struct nmi);
}

/* From the last source to the first, as the one that is attached last is found soonest. */
static void init(struct hspv_runtime *runtime, void *state)
{
	struct nmi *nmi = state;

	hspv_for_each(cpu, runtime->cpus, runtime->plan->hart_count) {
		for (uint32_t index = cpu->partition ? cpu->partition->nmi_count : 0; index--;
		     nmi++) {
			nmi->event = HSPV_EVENT_FIRST_DEVICE + index;
			hspv_irq_attach(cpu, &nmi->irq, cpu->partition->nmi_sources[index],
					raise_event, nmi);
		}
	}
}

static void report_nmis(struct hspv_report *report, uint8_t owner)
{
	const struct hspv_partition *partition = &report->plan->partitions[owner];

	for (uint32_t i = 0; i < partition->nmi_count; i++)
		hspv_report_line(report, "  NMI event 0x%x: source %u", HSPV_EVENT_FIRST_DEVICE + i,
				 partition->nmi_sources[i]);
}

const struct hspv_module_ops hspv_nmi_module = {
	.size = size, .init = init, .connect = connect, .leave = leave, .report = report_nmis
};
