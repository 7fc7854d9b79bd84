/* SPDX-License-Identifier: BSD-2-Clause */
/* Hands each trap of a guest to libhspv, and gives it OpenSBI's handlers to pass traps on to. */
#include <hspv/control.h>
#include <sbi/sbi_ecall.h>
#include <sbi/sbi_ecall_interface.h>
#include <sbi/sbi_error.h>
#include <sbi/sbi_illegal_insn.h>
#include <sbi/sbi_pmu.h>
#include <sbi/sbi_sse.h>
#include <sbi/sbi_trap.h>
#include <sbi/sbi_trap_ldst.h>

#include "glue.h"

_Static_assert(offsetof(struct sbi_trap_context, regs.mepc) == offsetof(struct hspv_regs, pc) &&
		       offsetof(struct sbi_trap_context, regs.mstatus) ==
			       offsetof(struct hspv_regs, status) &&
		       offsetof(struct sbi_trap_context, regs.t6) ==
			       offsetof(struct hspv_regs, x[31]) &&
		       offsetof(struct sbi_trap_info, cause) == offsetof(struct hspv_trap, cause) &&
		       offsetof(struct sbi_trap_info, tval) == offsetof(struct hspv_trap, value),
	       "libhspv works on OpenSBI's trap frame in place");

#define DELIVERING_CALLS                                                                           \
	(BIT(SBI_EXT_SSE_ENABLE) | BIT(SBI_EXT_SSE_COMPLETE) | BIT(SBI_EXT_SSE_INJECT) |           \
	 BIT(SBI_EXT_SSE_HART_UNMASK))

/* With OpenSBI's own type, so that a changed signature does not compile. */
__typeof__(sbi_trap_handler) __real_sbi_trap_handler, __wrap_sbi_trap_handler;

/*
 * With Smaia, OpenSBI's trap handler goes on to serve every interrupt that is pending and enabled,
 * and so would take those that are libhspv's. They are masked meanwhile.
 */
static __attribute__((noinline)) void forward_other_interrupt(struct sbi_trap_context *frame)
{
	const unsigned long routed = MIP_MSIP | MIP_MTIP | MIP_MEIP;
	unsigned long enabled = csr_read_clear(CSR_MIE, routed) & routed;

	__real_sbi_trap_handler(frame);
	csr_set(CSR_MIE, enabled);
}

/* Passes what OpenSBI emulates straight to its handler, skipping its trap handler for speed. */
static __attribute__((noinline)) void forward_exception(struct sbi_trap_context *frame)
{
	int error = SBI_ENOTSUPP;

	if (frame->trap.cause == CAUSE_ILLEGAL_INSTRUCTION) {
		error = sbi_illegal_insn_handler(frame);
	} else if (frame->trap.cause == CAUSE_MISALIGNED_LOAD) {
		sbi_pmu_ctr_incr_fw(SBI_PMU_FW_MISALIGNED_LOAD);
		error = sbi_misaligned_load_handler(frame);
	} else if (frame->trap.cause == CAUSE_MISALIGNED_STORE) {
		sbi_pmu_ctr_incr_fw(SBI_PMU_FW_MISALIGNED_STORE);
		error = sbi_misaligned_store_handler(frame);
	}
	/* An emulation that has failed fails again there, and is reported as fatal. */
	if (error)
		__real_sbi_trap_handler(frame);
}

void glue_forward(void *context, struct hspv_regs *regs)
{
	struct sbi_trap_context *frame = (void *)regs;

	if (!(frame->trap.cause & MCAUSE_IRQ_MASK))
		forward_exception(frame);
	else if (frame->trap.cause == (MCAUSE_IRQ_MASK | IRQ_M_TIMER))
		glue_pass_timer_on();
	else
		forward_other_interrupt(frame);
}

/* The PMU counts only the access faults that reach the guest: an emulated access is none. */
void glue_redirect(void *context, struct hspv_regs *regs)
{
	struct sbi_trap_context *frame = (void *)regs;

	if (frame->trap.cause == CAUSE_LOAD_ACCESS)
		sbi_pmu_ctr_incr_fw(SBI_PMU_FW_ACCESS_LOAD);
	else if (frame->trap.cause == CAUSE_STORE_ACCESS)
		sbi_pmu_ctr_incr_fw(SBI_PMU_FW_ACCESS_STORE);
	sbi_trap_redirect(&frame->regs, &frame->trap);
}

static __attribute__((noinline)) void stop(struct sbi_trap_context *frame)
{
	if (glue_trap_counts())
		glue_stop_recorded(frame);
	else
		glue_stop_hart();
}

void glue_act_on(enum hspv_verdict verdict, struct sbi_trap_context *frame)
{
	if (verdict == HSPV_EVENT)
		sbi_sse_process_pending_events(&frame->regs);
	else if (verdict == HSPV_STOP)
		stop(frame);
}

/*
 * Passes an SBI call straight to OpenSBI's handler of calls. Skipping its trap handler saves about
 * what the gate costs. All that the trap handler would add is to deliver software events, and only
 * SSE's DELIVERING_CALLS can make one due.
 */
static enum hspv_verdict forward_call(struct sbi_trap_context *frame)
{
	struct sbi_trap_regs *regs = &frame->regs;

	if (regs->a7 == SBI_EXT_PMU && regs->a6 >= SBI_EXT_PMU_COUNTER_CFG_MATCH &&
	    regs->a6 <= SBI_EXT_PMU_COUNTER_STOP) {
		glue_fast_counter_call(frame);
	} else if (regs->a7 == SBI_EXT_SSE && (DELIVERING_CALLS >> regs->a6 & 1)) {
		sbi_ecall_handler(frame);
		return HSPV_EVENT;
	} else {
		sbi_ecall_handler(frame);
	}
	return HSPV_RESUME;
}

static __attribute__((noinline)) struct sbi_trap_context *handle(struct sbi_trap_context *frame,
								 struct hspv_cpu *cpu)
{
	enum hspv_verdict verdict;

	if (frame->trap.cause == CAUSE_SUPERVISOR_ECALL) {
		verdict = hspv_hart_ecall(cpu, (void *)frame);
		if (verdict == HSPV_FORWARD)
			verdict = forward_call(frame);
		verdict = hspv_hart_end_trap(cpu, frame->regs.mepc, verdict);
	} else {
		verdict = hspv_hart_trap(cpu, (void *)frame, csr_read(CSR_SATP),
					 (void *)&frame->trap);
	}
	if (verdict != HSPV_RESUME)
		glue_act_on(verdict, frame);
	return frame;
}

void glue_trap(struct sbi_trap_context *frame)
{
	handle(frame, glue_cpu());
}

/*
 * What comes through OpenSBI's own entry. Without a configuration no hart has a guest. A managed
 * guest's trap is counted as in counting_entry.S.
 */
struct sbi_trap_context *__wrap_sbi_trap_handler(struct sbi_trap_context *frame)
{
	struct hspv_cpu *cpu = glue_unmanaged_cpu();
	unsigned long cause;

	if ((frame->regs.mstatus & MSTATUS_MPP) == MSTATUS_MPP || (!cpu && !glue_trap_counts()))
		return __real_sbi_trap_handler(frame);
	if (cpu)
		return handle(frame, cpu);
	cause = frame->trap.cause;
	glue_trap_counts()[cause % HSPV_CAUSES + (cause & MCAUSE_IRQ_MASK ? HSPV_CAUSES : 0)]++;
	return handle(frame, glue_cpu());
}
