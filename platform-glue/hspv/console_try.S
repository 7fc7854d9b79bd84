/* SPDX-License-Identifier: BSD-2-Clause */
/* glue_console_try(): calls glue_console_call(), and abandons it at its first trap. */
#include <sbi/riscv_encoding.h>

#define VECTOR 104(sp)
#define STATUS 112(sp)
#define FRAME_SIZE 128

.macro each_saved operation
	.set slot, 0
	.irp register, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
	\operation \register, slot(sp)
	.set slot, slot + 8
	.endr
.endm

	.section .text.glue_console_try, "ax", %progbits
	.option norelax
	.balign	4
	.globl	glue_console_try
glue_console_try:
	addi	sp, sp, -FRAME_SIZE
	each_saved sd
	lla	t0, .Ltrapped
	csrrw	t0, CSR_MTVEC, t0
	sd	t0, VECTOR
	csrr	t0, CSR_MSTATUS
	sd	t0, STATUS
	/* C code in OpenSBI leaves tp alone. */
	mv	tp, sp
	jal	glue_console_call
	j	1f

	.balign	4
.Ltrapped:
	mv	sp, tp
	li	a0, -1
1:	ld	t0, STATUS
	csrw	CSR_MSTATUS, t0
	ld	t0, VECTOR
	csrw	CSR_MTVEC, t0
	each_saved ld
	addi	sp, sp, FRAME_SIZE
	ret
