/* SPDX-License-Identifier: BSD-2-Clause */
/* Where glue_stop_recorded() has a trap return to: in M-mode, with sp at the trap's frame. */
#include "entry.inc"

	.section .text.glue_complete_frame, "ax", %progbits
	.balign	4
	.globl	glue_complete_frame
glue_complete_frame:
	.irp number, PRESERVED
	sd	x\number, 8 * \number(sp)
	.endr
	mv	a0, sp
	j	glue_stop_with_frame
