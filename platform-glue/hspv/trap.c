/* SPDX-License-Identifier: BSD-2-Clause */
/* Hands each trap of a guest to libhspv, and gives it OpenSBI's handlers to pass traps on to. */
#include <sbi/sbi_ecall_interface.h>
#include <sbi/sbi_pmu.h>
#include <sbi/sbi_sse.h>
#include <sbi/sbi_timer.h>
#include <sbi/sbi_trap.h>

#include "glue.h"

_Static_assert(offsetof(struct sbi_trap_context, regs.mepc) == offsetof(struct hspv_regs, pc) &&
		       offsetof(struct sbi_trap_context, regs.mstatus) ==
			       offsetof(struct hspv_regs, status) &&
		       offsetof(struct sbi_trap_context, regs.t6) ==
			       offsetof(struct hspv_regs, x[31]) &&
		       offsetof(struct sbi_trap_info, cause) == offsetof(struct hspv_trap, cause) &&
		       offsetof(struct sbi_trap_info, tval) == offsetof(struct hspv_trap, value),
	       "libhspv works on OpenSBI's trap frame in place");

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

void glue_forward(void *context, struct hspv_regs *regs)
{
	struct sbi_trap_context *frame = (void *)regs;

	if (!(frame->trap.cause & MCAUSE_IRQ_MASK))
		__real_sbi_trap_handler(frame);
	else if (frame->trap.cause == (MCAUSE_IRQ_MASK | IRQ_M_TIMER))
		sbi_timer_process();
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

/* Not inlined, so that the wrapper below needs no frame. */
static __attribute__((noinline)) struct sbi_trap_context *handle(struct sbi_trap_context *frame)
{
	struct hspv_cpu *cpu = glue_cpu();
	enum hspv_verdict verdict;

	if (!cpu || (frame->regs.mstatus & MSTATUS_MPP) == MSTATUS_MPP)
		return __real_sbi_trap_handler(frame);
	verdict = hspv_hart_trap(cpu, (void *)frame, csr_read(CSR_SATP), (void *)&frame->trap);
	if (verdict == HSPV_EVENT)
		sbi_sse_process_pending_events(&frame->regs);
	else if (verdict == HSPV_STOP)
		glue_stop_hart();
	return frame;
}

/*
 * SBI calls that need no check go straight to OpenSBI. Without a configuration the shortcut names
 * none, and handle() passes everything on.
 */
struct sbi_trap_context *__wrap_sbi_trap_handler(struct sbi_trap_context *frame)
{
	if (frame->trap.cause == CAUSE_SUPERVISOR_ECALL &&
	    hspv_shortcut_call(glue_shortcut(), frame->regs.a7, frame->regs.a6))
		return __real_sbi_trap_handler(frame);
	return handle(frame);
}
