/* SPDX-License-Identifier: BSD-2-Clause */
/* What the random guest can do. An access takes its address in a0 and its data in a1. */

#define SSTATUS_SPP 0x100

	.text
	.globl next_step, event_entry, perform
	.balign 4
next_step:
	mv	a0, tp
	j	start_secondary

/*
 * Counts an SSE event, which runs until some step completes it. It can arrive before a hart that
 * has just resumed has set tp, so the hart's ID is taken from the event's a6.
 */
	.balign 4
event_entry:
	mv	tp, a6
	li	a6, 1
	lla	a7, events
	amoadd.d zero, a6, (a7)
	j	next_step

	.pushsection .status, "aw", @nobits
	.balign 8
events:	.space 8
	.popsection

/* Runs the code at a1 with a0 to a7 from the array at a0, in the mode that sstatus.SPP names. */
perform:
	mv	t0, a0
	mv	t1, a1
	.irp number, 0, 1, 2, 3, 4, 5, 6, 7
	ld	a\number, 8 * \number(t0)
	.endr
	csrr	t0, sstatus
	andi	t0, t0, SSTATUS_SPP
	beqz	t0, 1f
	jr	t1
1:	csrw	sepc, t1
	sret

/* The test finds these by name: do_KIND_WIDTH_FORM. A width of 0 promises no access. */
.macro operation name, first, second
	.balign 4
do_\name:
	\first
	\second
	ebreak
.endm

	operation call, ecall, "mv ra, a0"
	operation network_0_chain, "call drive_network"

	operation load_4_c_lw, "c.lw a1, 0(a0)"
	operation load_8_c_ld, "c.ld a1, 0(a0)"
	operation store_4_c_sw, "c.sw a1, 0(a0)"
	operation store_8_c_sd, "c.sd a1, 0(a0)"
	operation load_4_c_lwsp, "mv sp, a0", "c.lwsp a1, 0(sp)"
	operation store_4_c_swsp, "mv sp, a0", "c.swsp a1, 0(sp)"

	.option norvc
	operation load_1_lb, "lb a1, 0(a0)"
	operation load_1_lbu, "lbu a1, 0(a0)"
	operation load_2_lh, "lh a1, 0(a0)"
	operation load_2_lhu, "lhu a1, 0(a0)"
	operation load_4_lw, "lw a1, 0(a0)"
	operation load_4_lwu, "lwu a0, 0(a0)"
	operation load_4_to_zero, "lw zero, 0(a0)"
	operation load_4_offset, "addi t6, a0, 2047", "lw s11, -2047(t6)"
	operation load_8_ld, "ld a1, 0(a0)"
	operation store_1_sb, "sb a1, 0(a0)"
	operation store_2_sh, "sh a1, 0(a0)"
	operation store_4_sw, "sw a1, 0(a0)"
	operation store_4_of_zero, "sw zero, 0(a0)"
	operation store_4_offset, "addi t6, a0, -2047", "sw a1, 2047(t6)"
	operation store_8_sd, "sd a1, 0(a0)"

	operation atomic_4_swap, "amoswap.w a1, a1, (a0)"
	operation atomic_8_or, "amoor.d a1, a1, (a0)"
	operation atomic_4_lr, "lr.w a1, (a0)"
	operation atomic_0_sc, "sc.d a1, a1, (a0)"

	/* The hart's interrupt file. These have no address, so they leave a0 alone. */
	operation file_0_write, "csrw 0x150, a1", "csrrw a2, 0x151, a2"
	operation file_0_claim, "csrrw a1, 0x15c, zero"

	operation other_1_fetch, "jr a0"
	operation other_0_mret, mret
	operation other_0_csr, "csrw pmpaddr0, a0"

	.option arch, +f, +d, +v, +zicboz
	operation other_1_zero_block, "cbo.zero (a0)"

	operation float_4_flw, "flw ft0, 0(a0)"
	operation float_8_fld, "fld ft0, 0(a0)"
	operation float_4_fsw, "fmv.d.x ft0, a1", "fsw ft0, 0(a0)"
	operation float_8_fsd, "fmv.d.x ft0, a1", "fsd ft0, 0(a0)"

	operation vector_4_load, "vsetivli zero, 1, e32, m1, ta, ma", "vle32.v v0, (a0)"
	operation vector_4_store, "vsetivli zero, 1, e32, m1, ta, ma", "vse32.v v0, (a0)"
	operation vector_128_load, "vsetivli zero, 16, e64, m8, ta, ma", "vle64.v v0, (a0)"
	operation vector_128_store, "vsetivli zero, 16, e64, m8, ta, ma", "vse64.v v0, (a0)"
	operation vector_1_first, "vsetivli zero, 16, e8, m1, ta, ma", "vle8ff.v v0, (a0)"
	operation vector_8_segments, "vsetivli zero, 2, e16, m1, ta, ma", "vsseg2e16.v v0, (a0)"
