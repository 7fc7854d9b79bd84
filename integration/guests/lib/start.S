/* SPDX-License-Identifier: BSD-2-Clause */
/* Entry points and the trap vector. tp holds the hart's id throughout. */
#include "guest.h"

#define STACK_SHIFT 13
#define TRAP_STACK_SIZE 2048

	.section .text.start, "ax"
	.globl _start, start_secondary
_start:
	lla	t0, bss_start
	lla	t1, bss_end
1:	bgeu	t0, t1, start_secondary
	sd	zero, (t0)
	addi	t0, t0, 8
	j	1b

	.balign 4
start_secondary:
	li	t0, GUEST_MAX_HARTS
	bgeu	a0, t0, 2f
	mv	tp, a0
	addi	t0, a0, 1
	slli	t0, t0, STACK_SHIFT
	lla	sp, stacks
	add	sp, sp, t0
	csrw	sscratch, sp
	addi	sp, sp, -TRAP_STACK_SIZE
	lla	t0, trap_vector
	csrw	stvec, t0
	call	guest_main
2:	wfi
	j	2b

.macro caller_saved op
	.set slot, 0
	.irp reg, ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7
	\op	\reg, slot(sp)
	.set slot, slot + 8
	.endr
.endm

	.balign 4
trap_vector:
	csrrw	sp, sscratch, sp
	addi	sp, sp, -128
	caller_saved sd
	mv	a0, ra
	call	guest_trap
	caller_saved ld
	addi	sp, sp, 128
	csrrw	sp, sscratch, sp
	sret

	.section .stacks, "aw", @nobits
stacks:
	.space GUEST_MAX_HARTS << STACK_SHIFT
