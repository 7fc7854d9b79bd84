/* SPDX-License-Identifier: BSD-2-Clause */
/* The trap handler of glue_catch_begin(). */

	.section .text.glue_skip_trap, "ax", %progbits
	.align	2
	.globl	glue_skip_trap
glue_skip_trap:
	csrr	tp, mepc
	addi	tp, tp, 4
	csrw	mepc, tp
	mret
