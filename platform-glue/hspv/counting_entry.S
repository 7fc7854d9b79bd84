/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The trap entries of a managed partition's harts. Each begins as the entry that it stands for,
 * counts the trap by its cause, and goes on in that one. So a fast path's traps are counted too,
 * and no other partition pays for it.
 */
#include <hspv/control.h>

#include "entry.inc"

/* Counts the cause in @cause, among the words from byte @first on. It changes t0 and t2. */
.macro count cause, first
	andi	t2, \cause, HSPV_CAUSES - 1
	slli	t2, t2, 3
	ld	t0, FAST_TRAP_COUNTS(t1)
	add	t0, t0, t2
	.if \first
	addi	t0, t0, \first
	.endif
	li	t2, 1
	amoadd.d zero, t2, (t0)
.endm

/* Defines the entry @name, as far as a guest's exception that has been counted. */
.macro counting_entry name
	.section .text.\name, "ax", %progbits
	.globl	\name\()_aside, \name
/* An interrupt, and a fault of the firmware's own. */
\name\()_aside:
1:	begin
	count	t0, 8 * HSPV_CAUSES
	csrr	t0, CSR_MCAUSE
	j	glue_trap_entry + INTERRUPT_BEGUN
2:	ld	t0, SAVED_T0
	csrrw	tp, CSR_MSCRATCH, tp
	j	glue_trap_entry

	.balign	2 * NESTED
	j	glue_trap_entry - NESTED
	nop
\name:
	csrrw	tp, CSR_MSCRATCH, tp
	sd	t0, SAVED_T0
	csrr	t0, CSR_MCAUSE
	bltz	t0, 1b
	csrr	t0, CSR_MSTATUS
	slli	t0, t0, 63 - FROM_MACHINE
	bltz	t0, 2b
	begin
	csrr	t2, CSR_MCAUSE
	count	t2, 0
.endm

	.option push
	.option norvc
	.option norelax
	counting_entry glue_counting_entry
	j	glue_trap_entry + EXCEPTION_BEGUN

#ifdef HSPV_MACHINE_ENTRY
/* Only an illegal instruction is short of time. Any other exception begins again. */
	counting_entry glue_counting_machine_entry
	csrr	t0, CSR_MCAUSE
	addi	t0, t0, -CAUSE_ILLEGAL_INSTRUCTION
	bnez	t0, 3f
	j	glue_machine_entry + ILLEGAL_BEGUN
3:	ld	t0, SAVED_T0
	each	ld, 6, 7, 4
	j	glue_machine_entry
#endif
	.option pop
