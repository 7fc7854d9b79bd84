/* SPDX-License-Identifier: BSD-2-Clause */
/* Gives libhspv all the registers of a managed partition's hart as that stops. */
#include <sbi/sbi_trap.h>

#include "glue.h"

void glue_complete_frame(void);
void __noreturn glue_stop_with_frame(struct sbi_trap_context *frame);

/*
 * The frame of a call or an interrupt lacks the registers that C code preserves, and saving them
 * would slow every such trap. They are the guest's again once the trap has returned, so it returns
 * to the firmware instead. The frame's details of the trap have been used, and make room.
 */
void glue_stop_recorded(struct sbi_trap_context *frame)
{
	struct sbi_trap_regs *regs = &frame->regs;

	frame->trap = (struct sbi_trap_info){ .cause = regs->mepc,
					      .tval = regs->mstatus,
					      .tval2 = regs->sp };
	regs->mepc = (unsigned long)glue_complete_frame;
	regs->mstatus = (regs->mstatus & ~(MSTATUS_MPIE | MSTATUS_MPV)) | MSTATUS_MPP;
	regs->sp = (unsigned long)frame;
}

void __noreturn glue_stop_with_frame(struct sbi_trap_context *frame)
{
	frame->regs.mepc = frame->trap.cause;
	frame->regs.mstatus = frame->trap.tval;
	frame->regs.sp = frame->trap.tval2;
	hspv_hart_keep_registers(glue_cpu(), (void *)frame);
	glue_stop_hart();
}
