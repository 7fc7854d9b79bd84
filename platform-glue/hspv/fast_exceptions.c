/* SPDX-License-Identifier: BSD-2-Clause */
/* Completes the trap frame of an exception that entry.S leaves to the plain path. */
#include <sbi/sbi_trap.h>

#include "fast.h"

/* Fills in the H extension's fields of @frame. Without that extension, mstatus.GVA reads as 0. */
static void fill_in(struct sbi_trap_context *frame, unsigned long tval2, unsigned long tinst)
{
	frame->trap.tval2 = tval2;
	frame->trap.tinst = tinst;
	frame->trap.gva = !!(frame->regs.mstatus & MSTATUS_GVA);
}

void glue_exception(struct sbi_trap_context *frame)
{
	if (csr_read(CSR_MISA) & BIT('H' - 'A'))
		fill_in(frame, csr_read(CSR_MTVAL2), csr_read(CSR_MTINST));
	else
		fill_in(frame, 0, 0);
	glue_trap(frame);
}

/*
 * The firmware's own faults may have overwritten mtinst since the guest's trap, so the frame gets
 * 0 for it, which the specification always allows.
 */
void glue_finish_access(enum hspv_verdict verdict, struct sbi_trap_context *frame)
{
	fill_in(frame, 0, 0);
	if (verdict == HSPV_FORWARD) {
		glue_trap(frame);
		return;
	}
	if (verdict == HSPV_FAULT)
		verdict = hspv_hart_deliver(glue_cpu(), (void *)frame, (void *)&frame->trap);
	glue_act_on(verdict, frame);
}
