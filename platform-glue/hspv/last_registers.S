/* SPDX-License-Identifier: BSD-2-Clause */
/* Where glue_stop_recorded() has a trap return to: in M-mode, with sp at the trap's frame. */

	.section .text.glue_complete_frame, "ax", %progbits
	.balign	4
	.globl	glue_complete_frame
glue_complete_frame:
	.irp number, 3, 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27
	sd	x\number, 8 * \number(sp)
	.endr
	mv	a0, sp
	j	glue_stop_with_frame
