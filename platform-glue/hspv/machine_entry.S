/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The trap entry of a hart that runs an M-mode guest. It finishes the guest's privileged
 * instructions and its stores to the CLINT with fewer than half of the registers saved. Every other
 * exception takes the plain path, and interrupts go on to entry.S.
 *
 * Like entry.S's fast paths, these make no work for hspv_hart_end_trap().
 */
#include "entry.inc"

/* These two slots of the frame are free until the plain path fills them in. */
#define SHORTCUT INFO(tval2)
#define INSTRUCTION INFO(tinst)

#define SD 0x3023
#define C_SW 0xc000
#define C_SD 0xe000
#define C_STORE_MASK 0xe003

/* Runs the eight bytes of @table for the register whose number, times eight, is in @index. */
.macro dispatch table, index, link
1:	auipc	t0, %pcrel_hi(\table)
	add	t0, t0, \index
	jalr	\link, %pcrel_lo(1b)(t0)
.endm

.macro begin_exception begun
	csrr	t0, CSR_MSTATUS
	slli	t0, t0, 63 - FROM_MACHINE
	bltz	t0, .Lordinary_entry
	begin
	.ifnb \begun
	.org	glue_machine_entry + \begun	/* counting_entry.S goes on here. */
	.endif
	save_arguments
.endm

/* Goes on with a0 at the hart's shortcut, a3 at the pc, and the guest's instruction in a1. */
.macro read_instruction
	ld	a0, FAST_MACHINE(t1)
	csrr	a3, CSR_MEPC
	ld	t0, MACHINE_BASE(a0)
	sub	t0, a3, t0
	ld	t1, MACHINE_SIZE(a0)
	bgeu	t0, t1, .Lplain
	ld	t1, MACHINE_CODE(a0)
	add	t0, t0, t1
	lhu	a1, 0(t0)
	lh	t0, 2(t0)
	slli	t0, t0, 16
	or	a1, a1, t0
.endm

	.section .text.glue_machine_entry, "ax", %progbits
	.option push
	.option norvc
	.option norelax
	.balign	4
	.globl	glue_machine_entry
glue_machine_entry:
	csrrw	tp, CSR_MSCRATCH, tp
	sd	t0, SAVED_T0
	csrr	t0, CSR_MCAUSE
	addi	t0, t0, -CAUSE_ILLEGAL_INSTRUCTION
	bnez	t0, .Lother_trap

/* An illegal instruction. It is read from the guest's code, as mtval cannot be relied on. */
	begin_exception ILLEGAL_BEGUN
	read_instruction
	sd	a3, MACHINE_PC(a0)
	addi	a3, a3, 4
	sd	a3, MACHINE_NEXT_PC(a0)
	csrr	t0, CSR_MSTATUS
	sd	t0, MACHINE_STATUS(a0)
	sd	zero, MACHINE_DECLINED(a0)
	sd	a0, SHORTCUT
	sd	a1, INSTRUCTION
	srli	t1, a1, 15 - 3
	andi	t1, t1, 0xf8
	dispatch .Lread_register, t1, ra
	jal	hspv_machine_emulate
	ld	a1, SHORTCUT
	ld	t0, MACHINE_DECLINED(a1)
	bnez	t0, .Lplain
	ld	t0, MACHINE_NEXT_PC(a1)
	csrw	CSR_MEPC, t0
	ld	t0, MACHINE_STATUS(a1)
	csrw	CSR_MSTATUS, t0
	ld	t1, INSTRUCTION
	srli	t1, t1, 7 - 3
	andi	t1, t1, 0xf8
	dispatch .Lwrite_register, t1, zero

.Lother_trap:
	csrr	t0, CSR_MCAUSE
	bltz	t0, .Lordinary_entry
	begin_exception

/*
 * An sd to the hart's own mtimecmp or an sw to its msip, or their compressed forms. a4 and a5 get
 * the two encodings, and t1 eight times the number of the data register.
 */
	csrr	t0, CSR_MCAUSE
	addi	t0, t0, -CAUSE_STORE_PAGE_FAULT
	bnez	t0, .Lplain
	read_instruction
	csrr	t2, CSR_MTVAL
	ld	t1, MACHINE_MTIMECMP(a0)
	li	a4, SD
	li	a5, C_SD
	beq	t2, t1, 3f
	ld	t1, MACHINE_MSIP(a0)
	bne	t2, t1, .Lplain
	li	a4, SW
	li	a5, C_SW
3:	li	t0, STORE_MASK
	and	t0, t0, a1
	bne	t0, a4, 1f
	srli	t1, a1, 20 - 3
	andi	t1, t1, 0xf8
	addi	a3, a3, 4
	j	2f
1:	li	t0, C_STORE_MASK
	and	t0, t0, a1
	bne	t0, a5, .Lplain
	andi	t1, a1, 0x1c
	slli	t1, t1, 1
	addi	t1, t1, 8 * 8
	addi	a3, a3, 2
2:	csrw	CSR_MEPC, a3
	dispatch .Lread_register, t1, ra
	mv	a1, t2
	each	sd, TEMPORARIES
	jal	hspv_shortcut_store_to_clint
	each	ld, TEMPORARIES
.Lfinish:
	each	ld, ARGUMENTS
	finish

.Lplain:
	each	sd, 0, TEMPORARIES, PRESERVED
	call_with_frame glue_exception
	finish_from_frame PRESERVED, TEMPORARIES, ARGUMENTS

/* An interrupt, or a fault of the firmware's own. */
.Lordinary_entry:
	ld	t0, SAVED_T0
	csrrw	tp, CSR_MSCRATCH, tp
	j	glue_trap_entry

.Lread_register:
	read_table a2, ret
.Lwrite_register:
	write_table a0, (SAVED_FIRST | SAVED_ARGUMENTS), j .Lfinish
	.option pop
