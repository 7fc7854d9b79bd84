/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A device's non-maskable interrupts, as the SBI implementation's local software events. A source
 * is routed to the M-mode of each hart that has enabled its event, where core/irq.c claims it and
 * raises the event. It stays claimed until the guest's handler completes, so a line that never
 * drops costs that hart alone. Each hart changes only its own routing, and takes no lock.
 *
 * The partition's own accesses to such a source are ignored, as to a foreign one.
 */
#include "core/irq.h"
#include "core/report.h"

void hspv_hart_event(struct hspv_cpu *cpu, uint32_t event, enum hspv_event_change change)
{
	const struct hspv_irqchip_ops *irqchip = cpu->runtime->irqchip;
	uint32_t index = event - HSPV_EVENT_FIRST_DEVICE, source;

	if (!cpu->partition || index >= cpu->partition->nmi_count)
		return;
	source = cpu->partition->nmi_sources[index];
	/* First, as a PLIC ignores the completion of a source that is not enabled. */
	if (cpu->claimed_nmis >> index & 1)
		irqchip->complete(cpu, source);
	cpu->claimed_nmis &= (uint16_t) ~(1U << index);
	if (change == HSPV_EVENT_ENABLED)
		irqchip->enable(cpu, source, true);
	if (change != HSPV_EVENT_COMPLETED)
		irqchip->listen(cpu, source, change == HSPV_EVENT_ENABLED);
}

/* OpenSBI disables a stopping hart's events without calling hspv_hart_event(). */
static void leave(struct hspv_cpu *cpu)
{
	for (uint32_t index = 0; index < cpu->partition->nmi_count; index++)
		hspv_hart_event(cpu, HSPV_EVENT_FIRST_DEVICE + index, HSPV_EVENT_DISABLED);
}

/*
 * Discards the interrupts that the controller has latched since the guest last ran. The new guest
 * has enabled no event yet, so none is delivered.
 */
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

static void report_nmis(struct hspv_report *report, uint8_t owner)
{
	const struct hspv_partition *partition = &report->plan->partitions[owner];

	for (uint32_t i = 0; i < partition->nmi_count; i++)
		hspv_report_line(report, "  NMI event 0x%x: source %u", HSPV_EVENT_FIRST_DEVICE + i,
				 partition->nmi_sources[i]);
}

const struct hspv_module_ops hspv_nmi_module = { .connect = connect,
						 .leave = leave,
						 .report = report_nmis };
