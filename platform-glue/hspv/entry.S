/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The entry for a guest's traps. It saves registers only as it comes to need them: four for rdtime
 * and the timer, those of a C call for other SBI calls and interrupts, and all for an exception
 * that the firmware may emulate. Each goes into its place in a trap frame of OpenSBI's, so a fast
 * path that declines just goes on saving, and ends in the plain path, glue_trap().
 *
 * A fast path leaves without hspv_hart_end_trap(). It makes no work for that function, and another
 * hart's work comes with a software interrupt that is marked for the plain path.
 *
 * A hart takes only the plain path while one of its PMU firmware counters runs, or if OpenSBI has
 * an erratum's entry for it. Otherwise the fast paths decline these:
 * - rdtime from a virtual machine, or with no instruction in mtval;
 * - legacy calls, and on a watchdog's hart a timer interrupt before the guest's time;
 * - IPIs and fences to a stopped hart, with an IMSIC, or where OpenSBI has a SoC's own fences;
 * - IPIs, fences and channels' interrupts for a hart ID above 60;
 * - a page walk with no address in mtval, or that meets T-Head's I/O mappings, Svnapot, a read-only
 *   page, or a table beyond the first four private RAM ranges;
 * - PLIC stores for contexts 0, 32 and above 63, or to a channel's word while its line is high.
 */
#include "entry.inc"

#define TIME_EXTENSION 0x54494d45
#define RDTIME (0xc0102073 - (1 << 32))
#define RD_FIELD 0xf80
#define C_SW_FUNCTION 6
#define UPPER_HALF INFO(tinst) /* Of a faulting instruction, if that has one. */

.macro step_over
	csrr	t0, CSR_MEPC
	addi	t0, t0, 4
	csrw	CSR_MEPC, t0
.endm

.macro pass_timer_on
	li	t0, MIP_STIP
	csrs	CSR_MIP, t0
	finish
.endm

	.section .text.glue_trap_entry, "ax", %progbits
	.option push
	.option norvc
	.option norelax
	.balign	2 * NESTED
	j	.Lnested
	j	.Linterrupt_begun

	.globl	glue_trap_entry
glue_trap_entry:
	csrrw	tp, CSR_MSCRATCH, tp
	sd	t0, SAVED_T0
	csrr	t0, CSR_MCAUSE
	bltz	t0, .Linterrupt		/* Always a guest's: the firmware enables none for itself. */
	csrr	t0, CSR_MSTATUS
	slli	t0, t0, 63 - FROM_MACHINE
	bltz	t0, .Lfirmware
	begin
	.org	glue_trap_entry + EXCEPTION_BEGUN	/* Fails if the above outgrows that. */
	csrr	t2, CSR_MCAUSE
	addi	t0, t2, -CAUSE_ILLEGAL_INSTRUCTION
	beqz	t0, .Lillegal
	addi	t0, t2, -CAUSE_STORE_ACCESS
	bnez	t0, .Lnot_store

/*
 * A store or load access fault. The library's shortcuts translate its address, and finish a
 * kernel's sw or c.sw to the PLIC. t1 keeps the lower half of the instruction.
 */
.Laccess:
	save_arguments
	sd	t2, INFO(cause)
	csrr	t0, CSR_MEPC
	sd	t0, REGS(mepc)
	csrr	a2, CSR_MTVAL
	sd	a2, INFO(tval)
	csrr	a4, CSR_MSTATUS
	sd	a4, REGS(mstatus)
	addi	a0, t1, FAST_SHORTCUT
	srli	a5, a4, FROM_VIRTUAL
	andi	a5, a5, 1 | 1 << (DOUBLE_TRAP - FROM_VIRTUAL)
	bnez	a5, .Lvirtual_or_double
.Lfetch:
	csrci	CSR_MTVEC, NESTED
	li	a5, MSTATUS_MPRV	/* With the guest's rights. */
	csrs	CSR_MSTATUS, a5
	lhu	t1, 0(t0)
	andi	a1, t1, 3
	beqz	a1, .Lquadrant_0
	li	a3, STORE_MASK
	and	t2, a3, t1
	li	a3, SW
	bne	t2, a3, .Lnot_sw
	lhu	a3, 2(t0)
	csrc	CSR_MSTATUS, a5
	sd	a3, UPPER_HALF
	srli	a3, a3, 1
	andi	a3, a3, 0xf8
	addi	t0, t0, 4
/* A store of 32 bits. a3 is eight times the number of its data register, and t0 the next pc. */
.Lword:
	slli	a5, a4, 63 - FROM_SUPERVISOR
	bgez	a5, .Lother_access
	csrw	CSR_MEPC, t0
1:	auipc	a5, %pcrel_hi(.Lread_register)
	add	a5, a5, a3
	jalr	zero, %pcrel_lo(1b)(a5)
.Lhave_value:
	csrr	a3, CSR_SATP
	jal	hspv_shortcut_store_or_locate
	csrsi	CSR_MTVEC, NESTED
	bgez	a0, .Lemulate
	each	ld, ARGUMENTS
	finish

/* The compressed instructions that c.sw is among. It stores one of x8 to x15. */
.Lquadrant_0:
	csrc	CSR_MSTATUS, a5
	srli	a1, t1, 13
	addi	a1, a1, -C_SW_FUNCTION
	bnez	a1, .Lother_access
	andi	a3, t1, 0x1c
	slli	a3, a3, 1
	addi	a3, a3, 8 * 8
	addi	t0, t0, 2
	j	.Lword

.Lnot_sw:
	addi	a1, a1, -3
	bnez	a1, 1f
	lhu	t2, 2(t0)
1:	csrc	CSR_MSTATUS, a5
	sd	t2, UPPER_HALF
.Lother_access:
	mv	a1, a4
	csrr	a3, CSR_SATP
	jal	hspv_shortcut_locate
	csrsi	CSR_MTVEC, NESTED
	j	.Lemulate

/* A virtual machine's address would need a second stage of translation. */
.Lvirtual_or_double:
	andi	a5, a5, 1
	bnez	a5, .Lexception
	allow_traps
	j	.Lfetch

/* The fetch, the walk or the store has faulted. The guest's fault is in the frame. */
.Lnested:
	csrsi	CSR_MTVEC, NESTED
	addi	sp, tp, -FRAME_SIZE
	ld	a0, REGS(mstatus)
	csrw	CSR_MSTATUS, a0
	allow_traps
	li	a0, 0
/* hspv_shortcut_access() does the rest, with the physical address in a0, or 0 for none. */
.Lemulate:
	mv	a4, a0
	ld	a3, UPPER_HALF
	slli	a3, a3, 16
	addw	a3, a3, t1
	each	sd, 0, TEMPORARIES, PRESERVED
	ld	t0, SAVED_T0
	sd	t0, REGS(t0)
	ld	a0, glue_fast_offset
	add	a0, a0, tp
	ld	a0, FAST_CPU(a0)
	mv	a1, sp
	addi	a2, sp, SBI_TRAP_REGS_SIZE
	jal	hspv_shortcut_access
	beqz	a0, .Lfinish_exception
	mv	a1, sp
	jal	glue_finish_access
.Lfinish_exception:
	finish_from_frame PRESERVED, TEMPORARIES, ARGUMENTS

/* rdtime, if the core has put it in mtval. U-mode may read only if scounteren allows it. */
.Lillegal:
	csrr	t0, CSR_MTVAL
	li	t2, RDTIME
	subw	t0, t0, t2
	li	t2, ~RD_FIELD
	and	t2, t2, t0
	bnez	t2, .Lother_exception
	ld	t1, FAST_TIME(t1)
	beqz	t1, .Lother_exception
	csrr	t2, CSR_MSTATUS
	slli	t2, t2, 63 - FROM_VIRTUAL
	bltz	t2, .Lother_exception	/* A virtual machine's time has an offset. */
	slli	t2, t2, FROM_VIRTUAL - FROM_SUPERVISOR
	bltz	t2, 1f
	csrr	t2, CSR_SCOUNTEREN
	andi	t2, t2, COUNTER_TIME
	beqz	t2, .Lother_exception
1:	ld	t1, 0(t1)
	srli	t0, t0, 4
2:	auipc	t2, %pcrel_hi(.Lwrite_register)
	add	t2, t2, t0
	jalr	zero, %pcrel_lo(2b)(t2)

.Lother_exception:
	save_arguments
.Lexception:
	each	sd, 0, TEMPORARIES, PRESERVED
	call_with_frame glue_exception
	j	.Lfinish_exception

.Lnot_call:
	addi	t0, t2, -CAUSE_LOAD_ACCESS
	beqz	t0, .Laccess
	j	.Lother_exception

.Lnot_store:
	addi	t0, t2, -CAUSE_SUPERVISOR_ECALL
	bnez	t0, .Lnot_call

/* set_timer. A timer that a watchdog shares is set to the earlier of the two times. */
	li	t0, TIME_EXTENSION
	bne	a7, t0, .Lother_call
	bnez	a6, .Lother_call
	ld	t0, FAST_TIMECMP(t1)
	beqz	t0, .Lsstc
	ld	t1, FAST_SHARED_TIMER(t1)
	beqz	t1, 1f
	sd	a0, SHARED_GUEST(t1)
	ld	t1, SHARED_OWN(t1)
	bltu	a0, t1, 1f
	mv	a0, t1
1:	sd	a0, 0(t0)
	li	t0, MIP_STIP
	csrc	CSR_MIP, t0
	li	t0, MIP_MTIP
	csrs	CSR_MIE, t0
.Ltimer_is_set:
	li	a0, 0
	li	a1, 0
.Lstep_over:
	step_over
	finish

.Lsstc:
	lbu	t0, FAST_HAS_SSTC(t1)
	beqz	t0, .Lother_call
	csrw	CSR_STIMECMP, a0
	j	.Ltimer_is_set

/* Any other SBI call. glue_fast_call() returns its value, or declines. */
.Lother_call:
	save_arguments
	each	sd, TEMPORARIES
	mv	a5, t1
	jal	glue_fast_call
	bltz	a0, .Lcall_or_interrupt
	sd	zero, REGS(a0)
	sd	a0, REGS(a1)
	step_over
.Lrestore_for_call:
	each	ld, TEMPORARIES, ARGUMENTS
	finish

/* An interrupt. The timer's becomes the guest's, and stays masked until the next set_timer. */
.Linterrupt:
	begin
.Linterrupt_begun:
	addiw	t0, t0, -IRQ_M_TIMER
	bnez	t0, .Lother_interrupt
	ld	t0, FAST_TIMECMP(t1)
	beqz	t0, .Lplain_interrupt
	ld	t2, FAST_SHARED_TIMER(t1)
	bnez	t2, .Lshared_timer
	li	t0, MIP_MTIP
	csrc	CSR_MIE, t0
	pass_timer_on

/*
 * A timer that a watchdog shares. The interrupt is the guest's only if the guest's time has come,
 * as a chip may keep it pending for a while after the timer was set later. The timer then goes on
 * to the watchdog's time. Reading it back lets the interrupt end, which saves another trap.
 */
.Lshared_timer:
	ld	t1, FAST_TIME(t1)
	ld	t1, 0(t1)
	ld	tp, SHARED_GUEST(t2)
	bltu	t1, tp, .Lown_timer
	csrr	tp, CSR_MSCRATCH
	ld	t1, SHARED_OWN(t2)
	sd	t1, 0(t0)
	ld	t1, 0(t0)
	li	t0, -1
	sd	t0, SHARED_GUEST(t2)
	pass_timer_on

.Lown_timer:
	csrr	tp, CSR_MSCRATCH
	j	.Lplain_interrupt

/* A software interrupt: the receiving end of fast_mailbox.c. t2 gets the mailbox's word. */
.Lother_interrupt:
	addi	t0, t0, IRQ_M_TIMER - IRQ_M_SOFT
	bnez	t0, .Lplain_interrupt
	ld	t0, FAST_MSIP(t1)
	beqz	t0, .Lplain_interrupt
	sw	zero, 0(t0)
	fence
	addi	t1, t1, FAST_MAILBOX
	amoswap.d.aq t2, zero, (t1)
	andi	t0, t2, MAILBOX_IPI
	csrs	CSR_MIP, t0
	bne	t0, t2, 1f
	finish
1:	save_arguments
	each	sd, TEMPORARIES
	mv	a0, t1
	mv	a1, t2
	jal	glue_serve_mailbox
	beqz	a0, .Lrestore_for_call
/* A change of a virtual interrupt, with no other work, needs no trap frame. */
	addi	a0, a0, -MAILBOX_LINES
	bnez	a0, .Lcall_or_interrupt
	ld	a0, glue_fast_offset
	add	a0, a0, tp
	ld	a0, FAST_CPU(a0)
	jal	hspv_shortcut_refresh
	j	.Lrestore_for_call

.Lplain_interrupt:
	save_arguments
	each	sd, TEMPORARIES
/* No handler of a call or an interrupt looks at a PRESERVED register, so the frame has none. */
.Lcall_or_interrupt:
	call_with_frame glue_trap
	finish_from_frame TEMPORARIES, ARGUMENTS

/* The firmware's own faults are OpenSBI's. */
.Lfirmware:
	ld	t0, SAVED_T0
	csrrw	tp, CSR_MSCRATCH, tp
	j	_trap_handler

.Lread_register:
	read_table a1, j .Lhave_value
.Lwrite_register:
	write_table t1, SAVED_FIRST, j .Lstep_over
	.option pop
