/* SPDX-License-Identifier: BSD-2-Clause */
/* The kernel's reset code and its trap handler. */
#include "kernel.h"

	.option arch, +d
	.section .text.start, "ax"
	.globl _start, trap_entry, vector_table
_start:
	csrw	mie, zero
	csrr	t0, mhartid
	addi	t0, t0, -FIRST_HART
	li	t1, HARTS
	bgeu	t0, t1, park
	lla	sp, first_stack
	beqz	t0, 2f

	/* The second hart touches no memory until the first calls it. */
	lla	sp, second_stack
	csrsi	mie, 1 << IRQ_SOFTWARE
1:	wfi
	csrr	t0, mip
	andi	t0, t0, 1 << IRQ_SOFTWARE
	beqz	t0, 1b
	fence
	j	4f

2:	lla	t0, bss_start
	lla	t1, bss_end
3:	sd	zero, (t0)
	addi	t0, t0, 8
	bltu	t0, t1, 3b
4:	call	kernel_start
park:	wfi
	j	park

/* All but sp and tp. */
.macro integers op
	.irp n, 1, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, \
		25, 26, 27, 28, 29, 30, 31
	\op	x\n, 8 * \n(sp)
	.endr
.endm

.macro floats op
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, \
		23, 24, 25, 26, 27, 28, 29, 30, 31
	\op	f\n, FRAME_F + 8 * \n(sp)
	.endr
.endm

/* Jumps unless the mstatus in t0 says that the task has used floating point. */
.macro unless_dirty label
	li	t1, MSTATUS_FS
	and	t0, t0, t1
	bne	t0, t1, \label
.endm

/* The benchmark's targets are for a handler with just these five accesses to M-mode CSRs. */
	.balign 4
trap_entry:
	addi	sp, sp, -FRAME_SIZE
	integers sd
	csrr	t0, mstatus
	sd	t0, FRAME_STATUS(sp)
	unless_dirty 1f
	floats	fsd
	frcsr	t0
	sd	t0, FRAME_FCSR(sp)
1:	csrr	a1, mcause
	csrr	t0, mepc
	sd	t0, FRAME_PC(sp)
	mv	a0, sp
	call	kernel_trap

	mv	sp, a0
	ld	t0, FRAME_PC(sp)
	csrw	mepc, t0
	ld	t0, FRAME_STATUS(sp)
	csrw	mstatus, t0
	unless_dirty 2f
	floats	fld
	ld	t0, FRAME_FCSR(sp)
	fscsr	t0
2:	integers ld
	addi	sp, sp, FRAME_SIZE
	mret

	.balign 64
	.option push
	.option norvc
vector_table:
	j	trap_entry
	.irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
	j	vector_\n
	.endr
	.option pop

/* Each notes its number. With no register free, it finds the hart's structure through mscratch. */
	.irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
vector_\n:
	csrrw	t0, mscratch, t0
	sd	t1, HART_SPILL(t0)
	li	t1, \n
	sd	t1, HART_VECTOR(t0)
	ld	t1, HART_SPILL(t0)
	csrrw	t0, mscratch, t0
	j	trap_entry
	.endr

	.section .stacks, "aw", @nobits
	.space STACK_SIZE
first_stack:
	.space STACK_SIZE
second_stack:
