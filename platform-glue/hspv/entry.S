/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A trap entry in front of OpenSBI's. It finishes S-mode's sw or c.sw to the PLIC, as
 * hspv_shortcut_store() decides. For all else, and after any trap of its own, it goes on to
 * OpenSBI's entry with every register as it came.
 */
#include <sbi/riscv_encoding.h>
#include <sbi/sbi_scratch.h>

/* The hart's stack, below its scratch space, is empty while the guest runs. */
#define SLOT(number) (-8 * (number))(tp)
#define FRAME_SIZE 144
#define ADDRESS SLOT(3)
/* Clearing this bit of mtvec turns glue_trap_entry into .Lnested_entry. */
#define NESTED 8

/* What the C function may change: ra, sp, t1, a0 to a7. */
.macro each_saved operation
	.irp number, 1, 2, 6, 10, 11, 12, 13, 14, 15, 16, 17
	\operation x\number, SLOT(\number)
	.endr
.endm

/* With the guest's rights. a5 holds MPRV. */
.macro fetch_half register, offset
	csrs	CSR_MSTATUS, a5
	lhu	\register, \offset(t0)
	csrc	CSR_MSTATUS, a5
.endm

.macro restore_the_rest
	ld	t0, SBI_SCRATCH_TMP0_OFFSET(tp)
	csrrw	tp, CSR_MSCRATCH, tp
.endm

	.section .text.glue_trap_entry, "ax", %progbits
	.option push
	.option norvc
	.option norelax
	.balign	2 * NESTED
.Lnested_entry:
	j	.Lnested
	nop

	.globl	glue_trap_entry
glue_trap_entry:
	csrrw	tp, CSR_MSCRATCH, tp
	sd	t0, SBI_SCRATCH_TMP0_OFFSET(tp)
	csrr	t0, CSR_MCAUSE
	addi	t0, t0, -CAUSE_STORE_ACCESS
	beqz	t0, 1f
.Lplain:
	restore_the_rest
	j	_trap_handler

1:	csrr	t0, CSR_MSTATUS
	slli	t0, t0, 62 - MSTATUS_MPP_SHIFT
	bltz	t0, .Lplain		/* From M-mode. */
	slli	t0, t0, 1
	bgez	t0, .Lplain		/* From U-mode. */
	each_saved sd
	addi	sp, tp, -FRAME_SIZE
	csrr	t0, CSR_MEPC
	csrr	a2, CSR_MTVAL
	sd	a2, ADDRESS
	csrci	CSR_MTVEC, NESTED
	/* A core may report 0, and the start of a page may be the rest of a misaligned store. */
	slli	a0, a2, 52
	beqz	a0, .Ldecline
	andi	a0, a2, 3
	bnez	a0, .Ldecline

	li	a5, MSTATUS_MPRV
	fetch_half a1, 0

	/* Leaves eight times the number of the data register in a3, and the next pc in a0. */
	li	a0, 0x707f
	and	a0, a0, a1
	li	a4, 0x2023		/* sw */
	bne	a0, a4, .Lcompressed
	fetch_half a3, 2
	srli	a3, a3, 1
	andi	a3, a3, 0xf8
	addi	a0, t0, 4
.Ldecoded:
	csrw	CSR_MEPC, a0
2:	auipc	a0, %pcrel_hi(.Lregisters)
	add	a0, a0, a3
	jalr	zero, %pcrel_lo(2b)(a0)
.Lhave_value:
	ld	a0, glue_shortcut_offset
	add	a0, a0, tp
	csrr	a3, CSR_SATP
	jal	hspv_shortcut_store
	beqz	a0, .Ldecline
	csrsi	CSR_MTVEC, NESTED
	each_saved ld
	restore_the_rest
	mret

.Lcompressed:
	li	a0, 0xe003
	and	a0, a0, a1
	li	a4, 0xc000		/* c.sw */
	bne	a0, a4, .Ldecline
	andi	a3, a1, 0x1c
	addi	a3, a3, 0x20
	slli	a3, a3, 1
	addi	a0, t0, 2
	j	.Ldecoded

	/* The trap came from M-mode, so of MPP the upper bit is new. */
.Lnested:
	li	a0, MSTATUS_MPRV | 2 << MSTATUS_MPP_SHIFT
	csrc	CSR_MSTATUS, a0
	csrwi	CSR_MCAUSE, CAUSE_STORE_ACCESS
	ld	a0, ADDRESS
	csrw	CSR_MTVAL, a0
.Ldecline:
	csrw	CSR_MEPC, t0
	csrsi	CSR_MTVEC, NESTED
	each_saved ld
	j	.Lplain

	/* For each register, eight bytes that put the guest's value of it in a1. */
.Lregisters:
	.irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, \
		22, 23, 24, 25, 26, 27, 28, 29, 30, 31
	.if \number == 4
	csrr	a1, CSR_MSCRATCH
	.elseif \number == 5
	ld	a1, SBI_SCRATCH_TMP0_OFFSET(tp)
	.elseif \number == 1 || \number == 2 || \number == 6 || (\number >= 10 && \number <= 17)
	ld	a1, SLOT(\number)
	.else
	mv	a1, x\number
	.endif
	j	.Lhave_value
	.endr
	.option pop
