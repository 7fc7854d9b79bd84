/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A hart's way into and out of its guest: hspv_hart_enter() at each start or resume, and at a stop
 * hspv_hart_leave() and then hspv_hart_stopped(). Each runs on the hart that it concerns.
 */
#include "core/console.h"
#include "core/guest.h"
#include "core/irq.h"
#include "core/module.h"
#include "core/partition.h"

/* Bits of the C910's mhint that keep sfence.vma and fence from being sent to the other harts. */
#define NO_BROADCASTS (UINT64_C(3) << 21)

/*
 * Sets the registers that keep this hart in its partition, at every entry, since a stop or a
 * suspend may have changed them. Returns NULL, or the register that does not read back.
 */
static const char *confine(const struct hspv_cpu *cpu)
{
	const struct hspv_hart *hart = cpu->hart;

	if (!hspv_pmp_apply(&cpu->port->pmp, hart->pmp_first, hart->pmp, hart->pmp_count))
		return "a hart's PMP";
	if (hart->broadcasts &&
	    (~cpu->port->set_hints(cpu->port->context, NO_BROADCASTS) & NO_BROADCASTS))
		return "a hart's mhint";
	return cpu->guest->ops ? cpu->guest->ops->enter(cpu) : NULL;
}

void hspv_rewrite_pmp_entry(const struct hspv_port *port, unsigned int index, uint64_t address,
			    uint8_t config)
{
	port->pmp.write(port->pmp.context, index, (struct hspv_pmp_entry){ address, config });
	port->flush_tlb(port->context);
}

static void join_partition(struct hspv_cpu *cpu, struct hspv_entry *entry)
{
	const char *failed;

	/* Before the state is read, so that a stop either kicks this hart or is seen by it. */
	atomic_store(&cpu->entered, true);
	failed = confine(cpu);
	if (failed)
		(void)hspv_partition_fail(cpu, failed, " does not read back");
	if (atomic_load(&cpu->guest->state) == HSPV_STATE_STARTING)
		hspv_partition_prepare(cpu, entry);
	/* After a restart the guest must not find the timer or the events of the one before. */
	if (cpu->start && cpu->start != cpu->guest->starts)
		cpu->port->hart_reset(cpu->port->context);
	cpu->start = cpu->guest->starts;
	cpu->entry = entry->pc;
	/* confine() has reopened the claim register, so the virtual interrupts are judged anew. */
	cpu->claim_closed = false;
	atomic_store(&cpu->stale, cpu->guest->virqs != NULL);
	if (cpu->guest->ops && cpu->guest->ops->begin && hspv_is_running(cpu))
		cpu->guest->ops->begin(cpu, entry);
}

enum hspv_verdict hspv_hart_enter(struct hspv_cpu *cpu, struct hspv_entry *entry)
{
	/* A hart that resumes from a suspend has not left, and keeps its interrupts. */
	if (!atomic_load(&cpu->entered))
		cpu->runtime->irqchip->reset_hart(cpu);
	if (cpu->guest)
		join_partition(cpu, entry);
	hspv_for_each_module(module, cpu->runtime, enter)
		module->ops->enter(cpu);
	return cpu->guest ? hspv_hart_poll(cpu) : HSPV_STOP;
}

void hspv_hart_leave(struct hspv_cpu *cpu)
{
	struct hspv_guest *guest = cpu->guest;

	if (!guest) {
		cpu->port->hart_withdraw(cpu->port->context);
		return;
	}
	atomic_store(&cpu->entered, false);
	hspv_for_each_module(module, cpu->runtime, leave)
		module->ops->leave(cpu);
	hspv_console_flush(cpu);
	/*
	 * See hspv_fence_begin(). A fence's sender may be waiting for this very hart to serve it.
	 */
	atomic_fetch_add(&guest->withdrawals, 1);
	while (atomic_load(&guest->fences))
		cpu->port->serve(cpu->port->context);
	cpu->port->hart_withdraw(cpu->port->context);
	atomic_fetch_sub(&guest->withdrawals, 1);
}

void hspv_hart_stopped(struct hspv_cpu *cpu)
{
	if (!cpu->guest)
		return;
	/* A request that came too late was for the guest that has just stopped. */
	atomic_store(&cpu->requests, 0);
	if (cpu->timer)
		cpu->timer->hart_stopped(cpu);
	hspv_partition_release(cpu, cpu->hart->owner);
}

void hspv_hart_fatal(struct hspv_cpu *cpu)
{
	if (!cpu->guest)
		return;
	hspv_fence_end(cpu);
	hspv_log_sbi_output(cpu);
	/* A fatal trap during a start would recur at the next, so then there is no restart. */
	hspv_partition_stop(cpu, cpu->hart->owner,
			    (struct hspv_stop){ .reason = "a fatal trap",
						.restart = hspv_is_running(cpu),
						.fault = HSPV_FAULT_TRAP });
}
