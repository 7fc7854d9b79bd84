/* SPDX-License-Identifier: BSD-2-Clause */
/* Leaf functions for a test to call. An access takes its address in a0 and its data in a1. */
#include "../lib/registers.h"
#include "../lib/sbi.h"

#define SSTATUS_FS_VS 0x6600

.macro operation name, first, second, third
	.balign 4
	.globl \name
\name:
	\first
	\second
	\third
	ret
.endm

/* Makes sp the base register. The trap vector does not use the interrupted stack. */
.macro through_sp name, instruction
	.balign 4
	.globl \name
\name:
	mv	t0, sp
	mv	t1, ra
	lla	ra, 1f
	mv	sp, a0
	\instruction a1, 0(sp)
1:	mv	sp, t0
	jr	t1
.endm

	.text
	operation op_c_lw, "c.lw a1, 0(a0)"
	operation op_c_ld, "c.ld a1, 0(a0)"
	operation op_c_sw, "c.sw a1, 0(a0)"
	operation op_c_sd, "c.sd a1, 0(a0)"
	through_sp op_c_lwsp, c.lwsp
	through_sp op_c_swsp, c.swsp

	.option norvc
	.irp form, lb, lbu, lh, lhu, lw, lwu, ld, sb, sh, sw, sd
	operation op_\form, "\form a1, 0(a0)"
	.endr
	operation op_lw_zero, "lw zero, 0(a0)"
	operation op_sw_zero, "sw zero, 0(a0)"
	operation op_lw_offset, "addi a1, a0, 2044", "lw a1, -2044(a1)"
	operation op_sw_offset, "addi t6, a0, -2044", "mv t5, a1", "sw t5, 2044(t6)"
	operation op_amoswap, "amoswap.w a1, a1, (a0)"
	operation op_lr, "lr.w a1, (a0)"
	operation op_fetch, "jr a0"

	operation op_ecall, ecall
	operation op_set_satp, "csrw satp, a0", sfence.vma, "csrr a1, satp"
	operation op_set_sie, "csrw sie, a0"
	operation op_take_sip, "csrrc a1, sip, a0"
	operation op_read_mstatus, "csrr a1, mstatus"
	operation op_read_time, "rdtime a1"
	operation op_hang, "j ."
	operation op_mret, mret
	operation op_reserved_system, ".word 0x00004073"

	.globl op_enable_units
op_enable_units:
	li	t0, SSTATUS_FS_VS
	csrs	sstatus, t0
	ret

	.globl stop_hart
stop_hart:
	li	a7, SBI_HSM
	li	a6, SBI_HSM_STOP
	ecall
	ret

/* An SSE handler that adds 1 to the word that its argument points to. */
	.globl count_event
count_event:
	li	a6, 1
	amoadd.d zero, a6, (a7)
	li	a7, SBI_SSE
	li	a6, SBI_SSE_COMPLETE
	ecall

/*
 * Loads x1 to x31 from `registers`, runs whatever the test has put at `tried`, and stores them
 * back. The instruction must not fault.
 */
	.globl op_with_registers, tried, registers
op_with_registers:
	fence.i
	lla	x31, registers
	all_but_x31 sd, 256
	all_but_x31 ld, 0
	ld	x31, 248(x31)
tried:	nop
	csrw	stval, x31
	lla	x31, registers
	all_but_x31 sd, 0
	csrr	x30, stval
	sd	x30, 248(x31)
	all_but_x31 ld, 256
	ret

	operation op_flip, "sd a1, 0(a0)", "sd a2, 0(a0)", "sd a3, 0(a0)"
	operation op_fresh_call, sfence.vma, "jr a2"

	.pushsection .data
	.balign 8
registers:
	.space 512
	.popsection

	.option arch, +f, +d, +v
	operation op_flw, "flw ft0, 0(a0)"
	operation op_vle, "vsetvli t0, zero, e8, m8, ta, ma", "vle8.v v0, (a0)"
	operation op_vse, "vsetvli t0, zero, e8, m8, ta, ma", "vse8.v v0, (a0)"

/* Changes what S-mode can of a hart that has every extension, short of harming the probe. */
	.globl op_soil_hart
op_soil_hart:
	li	t0, SSTATUS_FS_VS
	csrs	sstatus, t0
	li	t1, -1
	/* fcsr, vcsr, scounteren, senvcfg, sstateen0, siselect, and the hypervisor's. */
	.irp csr, 0x003, 0x00f, 0x106, 0x10a, 0x10c, 0x150, 0x602, 0x603, 0x605, 0x606, 0x60a, 0x643, \
		0x645, 0x200, 0x240, 0x241, 0x242, 0x243
	csrw	\csr, t1
	.endr
	csrwi	0x24d, 1	/* vstimecmp, which makes VSTIP pending. */
	li	t0, 3 << 32	/* sstatus.UXL becomes 32 bits. */
	csrr	t2, sstatus
	xor	t2, t2, t0
	csrw	sstatus, t2
	fmv.d.x	ft11, t1
	vsetvli	t0, zero, e8, m8, ta, ma
	vmv.v.i	v24, -1
	ret

/* Sets the firmware feature in a0 to a1, and reboots with no indirect jump in between. */
	.globl op_reboot_with_feature
op_reboot_with_feature:
	li	a2, 0
	li	a6, 0
	li	a7, SBI_FWFT
	ecall
	li	a0, 1
	li	a1, 0
	li	a7, SBI_SRST
	ecall
	ret

/* Has the hart's interrupt file deliver the identities in the bitmap a0. */
	.globl op_open_file, op_claim_from_file, op_read_file
op_open_file:
	li	t0, 0xc0
	csrw	0x150, t0	/* siselect */
	csrw	0x151, a0	/* sireg */
	li	t0, 0x72
	csrw	0x150, t0
	csrw	0x151, zero
	li	t0, 0x70
	csrw	0x150, t0
	csrwi	0x151, 1
	ret

/* Gives in a1 the identity that it has claimed, or 0. */
op_claim_from_file:
	csrrw	a1, 0x15c, zero	/* stopei */
	srli	a1, a1, 16
	ret

/* Gives in a1 the file's register that a0 selects. */
op_read_file:
	csrw	0x150, a0
	csrr	a1, 0x151
	ret

/* Writes a1 to the register that a0 selects, in the guest file a2 or for 0 in the hart's own. */
	.globl op_write_file
op_write_file:
	bnez	a2, 1f
	csrw	0x150, a0
	csrw	0x151, a1
	ret
1:	li	t0, 0x3f << 12
	csrc	0x600, t0	/* hstatus.VGEIN */
	slli	a2, a2, 12
	csrs	0x600, a2
	csrw	0x250, a0	/* vsiselect */
	csrw	0x251, a1	/* vsireg */
	ret
