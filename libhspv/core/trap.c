/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Routes each trap of a guest. Every route ends in hspv_hart_end_trap(), so whatever another hart
 * has asked of this one is done before the guest runs again.
 */
#include "base/cause.h"
#include "core/console.h"
#include "core/guest.h"
#include "core/hints.h"
#include "core/partition.h"
#include "core/virq.h"

enum hspv_verdict hspv_hart_poll(struct hspv_cpu *cpu)
{
	hspv_fence_end(cpu);
	if (cpu->sbi_output_length)
		hspv_log_sbi_output(cpu);
	hspv_virq_refresh(cpu);
	return atomic_load(&cpu->guest->state) == HSPV_STATE_RUNNING ? HSPV_RESUME : HSPV_STOP;
}

HSPV_APART enum hspv_verdict do_pending_work(struct hspv_cpu *cpu, uint64_t pc,
					     enum hspv_verdict verdict)
{
	if (hspv_hart_poll(cpu) == HSPV_STOP)
		verdict = HSPV_STOP;
	if (atomic_load(&cpu->requests) && cpu->runtime->serve_requests(cpu, pc) &&
	    verdict == HSPV_RESUME)
		verdict = HSPV_EVENT;
	return verdict;
}

/*
 * Most traps leave nothing to do. The loads can be relaxed: another hart's change comes with a
 * software interrupt, and the port orders them after the clearing of that interrupt.
 */
enum hspv_verdict hspv_hart_end_trap(struct hspv_cpu *cpu, uint64_t pc, enum hspv_verdict verdict)
{
	unsigned int work = (unsigned int)(cpu->fencing | cpu->sbi_output_length) |
			    atomic_load_explicit(&cpu->stale, memory_order_relaxed) |
			    atomic_load_explicit(&cpu->requests, memory_order_relaxed);

	return work || !hspv_is_running(cpu) ? do_pending_work(cpu, pc, verdict) : verdict;
}

static enum hspv_verdict route(struct hspv_cpu *cpu, struct hspv_regs *regs, uint64_t satp,
			       struct hspv_trap *trap)
{
	if (trap->cause == HSPV_CAUSE_SUPERVISOR_ECALL)
		return hspv_hart_ecall(cpu, regs);
	if (trap->cause == HSPV_CAUSE_SOFTWARE) {
		cpu->port->serve(cpu->port->context);
		if (cpu->guest->ops && cpu->guest->ops->kicked)
			cpu->guest->ops->kicked(cpu);
		return HSPV_EVENT; /* Another hart may have injected a software event. */
	}
	/* The top bit of mcause marks an interrupt. */
	if (trap->cause >> 63)
		return trap->cause == HSPV_CAUSE_TIMER ? hspv_hart_timer(cpu, regs->pc)
						       : HSPV_FORWARD;
	if ((trap->cause == HSPV_CAUSE_LOAD_ACCESS || trap->cause == HSPV_CAUSE_STORE_ACCESS ||
	     trap->cause == HSPV_CAUSE_FETCH_ACCESS) &&
	    !(cpu->guest->ops && cpu->guest->ops->takes_access_faults))
		return hspv_hart_access_fault(cpu, regs, satp, trap);
	return cpu->guest->ops ? cpu->guest->ops->trap(cpu, regs, trap) : HSPV_FORWARD;
}

/* Has the port deliver a fault, or forward any other trap, and watches for a dead guest. */
HSPV_INLINE void hand_over(struct hspv_cpu *cpu, struct hspv_regs *regs,
			   const struct hspv_trap *trap, enum hspv_verdict verdict)
{
	hspv_hints_before(cpu, regs, trap);
	(verdict == HSPV_FAULT ? cpu->port->redirect : cpu->port->forward)(cpu->port->context,
									   regs);
	hspv_hints_after(cpu, regs, trap);
}

enum hspv_verdict hspv_hart_deliver(struct hspv_cpu *cpu, struct hspv_regs *regs,
				    const struct hspv_trap *trap)
{
	hand_over(cpu, regs, trap, HSPV_FAULT);
	return hspv_hart_end_trap(cpu, regs->pc, HSPV_RESUME);
}

enum hspv_verdict hspv_hart_trap(struct hspv_cpu *cpu, struct hspv_regs *regs, uint64_t satp,
				 struct hspv_trap *trap)
{
	enum hspv_verdict verdict;

	/* First, as this is the path of a device's NMI. The SBI implementation never sees it. */
	if (trap->cause == HSPV_CAUSE_EXTERNAL) {
		verdict = hspv_hart_interrupt(cpu);
		return hspv_hart_end_trap(cpu, regs->pc, verdict);
	}
	verdict = route(cpu, regs, satp, trap);
	if (verdict == HSPV_FORWARD && trap->cause != HSPV_CAUSE_ILLEGAL) {
		cpu->port->forward(cpu->port->context, regs);
		verdict = HSPV_RESUME;
	} else if (verdict == HSPV_FORWARD || verdict == HSPV_FAULT) {
		hand_over(cpu, regs, trap, verdict);
		verdict = HSPV_RESUME;
	}
	return hspv_hart_end_trap(cpu, regs->pc, verdict);
}
