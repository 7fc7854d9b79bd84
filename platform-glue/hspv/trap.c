/* SPDX-License-Identifier: BSD-2-Clause */
/* Hands each trap of a guest to libhspv, and gives it OpenSBI's handlers to pass traps on to. */
#include <sbi/sbi_ecall.h>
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

/* Only these two extensions need more than OpenSBI's handler of calls. */
static __attribute__((noinline)) void forward_followed_call(struct sbi_trap_context *frame)
{
	unsigned long base = frame->regs.a0, mask = frame->regs.a1, extension = frame->regs.a7;

	sbi_ecall_handler(frame);
	if (extension == SBI_EXT_SSE)
		sbi_sse_process_pending_events(&frame->regs);
	else
		glue_fast_follow_counters(&frame->regs, base, mask);
}

void glue_forward(void *context, struct hspv_regs *regs)
{
	struct sbi_trap_context *frame = (void *)regs;

	if (frame->trap.cause == CAUSE_SUPERVISOR_ECALL) {
		if (frame->regs.a7 == SBI_EXT_SSE || frame->regs.a7 == SBI_EXT_PMU)
			forward_followed_call(frame);
		else
			sbi_ecall_handler(frame);
	} else if (!(frame->trap.cause & MCAUSE_IRQ_MASK)) {
		__real_sbi_trap_handler(frame);
	} else if (frame->trap.cause == (MCAUSE_IRQ_MASK | IRQ_M_TIMER)) {
		sbi_timer_process();
	} else {
		forward_other_interrupt(frame);
	}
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

static void act_on(enum hspv_verdict verdict, struct sbi_trap_context *frame)
{
	if (verdict == HSPV_EVENT)
		sbi_sse_process_pending_events(&frame->regs);
	else if (verdict == HSPV_STOP)
		glue_stop_hart();
}

struct sbi_trap_context *glue_trap(struct sbi_trap_context *frame)
{
	act_on(hspv_hart_trap(glue_cpu(), (void *)frame, csr_read(CSR_SATP), (void *)&frame->trap),
	       frame);
	return frame;
}

void glue_access(struct sbi_trap_context *frame, u32 instruction, u64 physical)
{
	enum hspv_verdict verdict = hspv_shortcut_access(
		glue_cpu(), (void *)frame, (void *)&frame->trap, instruction, physical);

	if (verdict == HSPV_FORWARD)
		glue_trap(frame);
	else
		act_on(verdict, frame);
}

/* What comes through OpenSBI's own entry. Without a configuration no hart has a guest. */
struct sbi_trap_context *__wrap_sbi_trap_handler(struct sbi_trap_context *frame)
{
	if (!glue_cpu() || (frame->regs.mstatus & MSTATUS_MPP) == MSTATUS_MPP)
		return __real_sbi_trap_handler(frame);
	return glue_trap(frame);
}
