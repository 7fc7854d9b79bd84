/* SPDX-License-Identifier: BSD-2-Clause */
/* The sweeper's entry, and its way into and out of a trial. It has one hart, and no .bss. */

#define STACK_SIZE 1024
#define MSTATUS_MPP 0x1800

	.section .text.start, "ax"
	.globl _start
_start:
	lla	sp, stack + STACK_SIZE
	call	settle
	tail	sweep

/* Puts back the registers that a trial may have changed, and that the next one relies on. */
	.globl settle
settle:
	csrw	mie, zero
	li	t0, MSTATUS_MPP
	csrw	mstatus, t0
	lla	t0, trap_vector
	csrw	mtvec, t0
	ret

/* Calls the code at a2. Returns the a1 that it leaves and 0, or 0 and the bit of a trap. */
	.globl attempt
attempt:
	mv	t6, ra
	jalr	a2
	mv	a0, a1
	li	a1, 0
	jr	t6

	.balign 4
trap_vector:
	csrr	a0, mcause
	li	a1, 1
	bgez	a0, 1f
	slli	a1, a1, 32
1:	sll	a1, a1, a0
	li	a0, 0
	jr	t6

	.section .stacks, "aw", @nobits
	.balign 16
stack:
	.space STACK_SIZE
