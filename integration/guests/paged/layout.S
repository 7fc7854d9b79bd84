/* SPDX-License-Identifier: BSD-2-Clause */
/* All that must lie in a page of its own. */
#include "../lib/sbi.h"
#include "paged.h"

#define SLOT(number) (32 + 8 * number)(t0)

.macro used_registers op
	\op	a0, SLOT(0)
	\op	a1, SLOT(1)
	\op	a6, SLOT(2)
	\op	a7, SLOT(3)
.endm

	.section .text.start, "ax"
	.globl _start, timer, sheets
_start:
	lla	t0, tick
	csrw	stvec, t0
	lla	sp, sheets
	tail	guest_main

/* The timer's handler. Every 64th time it also reads one of the sheets, if it is to roam. */
	.balign 4
tick:
	csrw	sscratch, t0
	lla	t0, timer
	used_registers sd
	csrr	a0, scause
	bgez	a0, .
	ld	a0, 8(t0)
	addi	a0, a0, 1
	sd	a0, 8(t0)
	ld	a1, 16(t0)
	beqz	a1, 1f
	andi	a1, a0, 63
	bnez	a1, 1f
	li	a1, SHEETS
	remu	a0, a0, a1
	slli	a0, a0, 12
	lla	a1, sheets
	add	a0, a0, a1
	ld	a0, (a0)
1:	rdtime	a0
	ld	a1, (t0)
	add	a0, a0, a1
	li	a7, SBI_TIME
	li	a6, SBI_TIME_SET
	ecall
	used_registers ld
	csrr	t0, sscratch
	sret

	.balign 8
timer:
	.space 64

	.balign PAGE_SIZE
	.space PAGE_SIZE

/* Each starts with a function of a0, and the rest is data. No two have the same of either. */
sheets:
	.set number, 1
	.rept SHEETS
	addi	a0, a0, number
	slli	a1, a0, 1 + number % 31
	xor	a0, a0, a1
	ret
	.balign SHEET_CODE_SIZE
	.fill (PAGE_SIZE - SHEET_CODE_SIZE) / 4, 4, number * 0x7f4a7d
	.set number, number + 1
	.endr
