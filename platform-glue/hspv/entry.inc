/* SPDX-License-Identifier: BSD-2-Clause */
/* What the trap entries share: where they keep a guest's registers, and how they leave. */
#include <sbi/riscv_encoding.h>
#include <sbi/sbi_scratch.h>
#include <sbi/sbi_trap.h>

#include "fast.h"

/* The frame is at the top of the hart's stack, which lies below its scratch space, at tp. */
#define FRAME_SIZE ((SBI_TRAP_CONTEXT_SIZE + 15) & ~15)
#define SLOT(number) (8 * (number) - FRAME_SIZE)(tp)
#define REGS(name) SLOT(SBI_TRAP_REGS_##name)
#define INFO(name) SLOT(SBI_TRAP_REGS_last + SBI_TRAP_INFO_##name)
/* t0 is saved before it is known whether the stack is free. */
#define SAVED_T0 SBI_SCRATCH_TMP0_OFFSET(tp)

/* A C function may change ARGUMENTS, which include ra and sp, TEMPORARIES, and t0 to t2. */
#define ARGUMENTS 1, 2, 10, 11, 12, 13, 14, 15
#define TEMPORARIES 16, 17, 28, 29, 30, 31
#define PRESERVED 3, 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27
/* As bitmaps: what `begin` and `save_arguments` have put in the frame. */
#define SAVED_FIRST 0xd0
#define SAVED_ARGUMENTS 0xfc06
#define EVERY_REGISTER 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, \
	21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31

#define SW 0x2023
#define STORE_MASK 0x707f /* The bits that tell a store and its width. */

/* Bits of mstatus. */
#define FROM_SUPERVISOR 11 /* The lower bit of MPP. */
#define FROM_MACHINE 12
#define FROM_VIRTUAL 39
#define DOUBLE_TRAP 42

.macro each operation, numbers:vararg
	.irp number, \numbers
	\operation x\number, SLOT(\number)
	.endr
.endm

/* Saves t1, t2 and tp, gives mscratch its value back, and points t1 at the hart's block. */
.macro begin
	each	sd, 6, 7
	csrrw	t1, CSR_MSCRATCH, tp
	sd	t1, REGS(tp)
	ld	t1, glue_fast_offset
	add	t1, t1, tp
.endm

.macro finish t0_from=SAVED_T0
	ld	t0, \t0_from
	each	ld, 6, 7, 4
	mret
.endm

.macro save_arguments
	each	sd, ARGUMENTS
	addi	sp, tp, -FRAME_SIZE
.endm

/* With Smdbltrp, a trap inside the firmware is fatal until this is done. */
.macro allow_traps
	li	t1, 1 << DOUBLE_TRAP
	csrc	CSR_MSTATUS, t1
.endm

/* Completes the frame, and calls @function with it. */
.macro call_with_frame function
	ld	t0, SAVED_T0
	sd	t0, REGS(t0)
	csrr	t0, CSR_MEPC
	sd	t0, REGS(mepc)
	csrr	t0, CSR_MCAUSE
	sd	t0, INFO(cause)
	csrr	t0, CSR_MTVAL
	sd	t0, INFO(tval)
	csrr	t0, CSR_MSTATUS
	sd	t0, REGS(mstatus)
	allow_traps
	mv	a0, sp
	jal	\function
.endm

/* Returns to the guest as the frame now has it. C code has used tp to catch faults. */
.macro finish_from_frame numbers:vararg
	addi	tp, sp, FRAME_SIZE
	ld	t0, REGS(mstatus)
	csrw	CSR_MSTATUS, t0
	ld	t0, REGS(mepc)
	csrw	CSR_MEPC, t0
	each	ld, \numbers
	finish	REGS(t0)
.endm

/*
 * An instruction names its registers by number, so each table has eight bytes for each number: a
 * move, and then @leave. The guest's value is in the frame if the register has been saved.
 *
 * This one puts the guest's value in @result. It is for use after `save_arguments`.
 */
.macro read_table result, leave:vararg
	.irp number, EVERY_REGISTER
	.if \number == 5
	ld	\result, SAVED_T0
	.elseif 1 << \number & (SAVED_FIRST | SAVED_ARGUMENTS)
	ld	\result, SLOT(\number)
	.else
	mv	\result, x\number
	.endif
	\leave
	.endr
.endm

/* This one gives the guest @value. @saved is a bitmap of the registers still to be restored. */
.macro write_table value, saved, leave:vararg
	.irp number, EVERY_REGISTER
	.if \number == 5
	sd	\value, SAVED_T0
	.elseif 1 << \number & \saved
	sd	\value, SLOT(\number)
	.else
	mv	x\number, \value
	.endif
	\leave
	.endr
.endm
