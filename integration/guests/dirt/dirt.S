/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Undoes the emulator's tidy reset. Every hart runs this from ROM before the first boot stage, and
 * leaves junk in the CSRs that the specification does not reset. Hart 0 first makes the stores that
 * the harness lists, which do the same to the interrupt controller and the timers. The last of them
 * let the others go on.
 */
#define MSIP 8
#define MEIP 0x800
#define MISELECT 0x350
#define SISELECT 0x150
#define VSISELECT 0x250
#define HSTATUS 0x600
#define VGEIN_SHIFT 12
#define EIDELIVERY 0x70
#define EITHRESHOLD 0x72
#define EIP 0x80
#define EIE 0xc0
#define WAKING_IDENTITY 63 /* As in harness/dirt.py. */

/* Sets a register of an interrupt file. The CSR that shows it follows the one that selects it. */
.macro set csr, select, value
	li	t0, \select
	csrw	\csr, t0
	csrw	\csr + 1, \value
.endm

/* Sets every bit of the registers from `first` to before `end`. */
.macro fill csr, first, end
	li	t0, \first
	li	t1, \end
1:	csrw	\csr, t0
	csrw	\csr + 1, s0
	addi	t0, t0, 2
	bne	t0, t1, 1b
.endm

/* Each of the emulator's 255 identities is pending and enabled. */
.macro soil_file csr, delivery, threshold
	li	t1, \delivery
	set	\csr, EIDELIVERY, t1
	li	t1, \threshold
	set	\csr, EITHRESHOLD, t1
	fill	\csr, EIP, EIP + 8
	fill	\csr, EIE, EIE + 8
.endm

	.option norvc
	.section .text.start, "ax"
	.globl _start, parameters
_start:
	lla	t0, skip
	csrw	mtvec, t0
	li	s0, -1
	csrr	s2, mhartid
	bnez	s2, wait

	lla	s1, stores
next_store:
	ld	t0, 0(s1)
	ld	t1, 8(s1)
	ld	t2, 16(s1)
	beqz	t2, wait
	addi	s1, s1, 24
	fence
	addi	t2, t2, -8
	beqz	t2, 1f
	sw	t1, 0(t0)
	j	next_store
1:	sd	t1, 0(t0)
	j	next_store

.macro sleep_until interrupt
	li	t1, \interrupt
	csrw	mie, t1
1:	wfi
	csrr	t0, mip
	and	t0, t0, t1
	beqz	t0, 1b
.endm

wait:
	ld	s1, files
	bnez	s1, wait_for_message
	sleep_until MSIP
	ld	t0, clint
	slli	t1, s2, 2
	add	t0, t0, t1
	sw	zero, 0(t0)
	j	soil_hart

/* A board with IMSICs need not have software interrupts. */
wait_for_message:
	li	t1, 1 << WAKING_IDENTITY
	set	MISELECT, EIE, t1
	li	t1, 1
	set	MISELECT, EIDELIVERY, t1
	sleep_until MEIP

	/* An even hart's machine-level file lets much through, and an odd one's nothing. */
	soil_file MISELECT, 1, 0xa5
	andi	t0, s2, 1
	beqz	t0, 2f
	soil_file MISELECT, 0, 1
2:	soil_file SISELECT, 1, 0xa5
	fill	SISELECT, 0x30, 0x40 /* The priorities of the hart's own interrupts. */
3:	addi	s1, s1, -1
	beqz	s1, soil_hart
	li	t0, 0x3f << VGEIN_SHIFT
	csrc	HSTATUS, t0
	slli	t0, s1, VGEIN_SHIFT
	csrs	HSTATUS, t0
	soil_file VSISELECT, 1, 0xa5
	j	3b

soil_hart:
	/* FS, VS, SIE, SPIE, SPP, SUM, MXR, TVM, TW and TSR. Reset clears only MIE and MPRV. */
	li	t0, 0x7c6722
	csrs	mstatus, t0
	/* Machine: medeleg, mideleg, mie, mcounteren, mvien, mvip, menvcfg, and mscratch to mip. */
	.irp csr, 0x302, 0x303, 0x304, 0x306, 0x308, 0x309, 0x30a, 0x340, 0x341, 0x343, 0x344
	csrw	\csr, s0
	.endr
	/* mcyclecfg, minstretcfg, fcsr, vcsr, ssp, scounteren, senvcfg, sscratch to stval, siselect. */
	.irp csr, 0x321, 0x322, 0x003, 0x00f, 0x011, 0x106, 0x10a, 0x140, 0x141, 0x142, 0x143, 0x150
	csrw	\csr, s0
	.endr
	/* Hypervisor: hedeleg to hgeie, henvcfg, htval, hvip, and vsstatus to vstval. */
	.irp csr, 0x602, 0x603, 0x604, 0x606, 0x607, 0x60a, 0x643, 0x645, 0x200, 0x240, 0x241, \
		0x242, 0x243
	csrw	\csr, s0
	.endr
	/* stimecmp and vstimecmp have expired. */
	csrwi	0x14d, 1
	csrwi	0x24d, 1
	.option arch, +v
	vsetvli	t0, zero, e8, m8, ta, ma
	.irp group, v0, v8, v16, v24
	vmv.v.i	\group, -1
	.endr

	/* As a boot loader may leave them: every PMP entry allows everything, and none is locked. */
	.irp entry, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	csrw	pmpaddr\entry, s0
	.endr
	li	t0, 0x1f1f1f1f1f1f1f1f
	csrw	pmpcfg0, t0
	csrw	pmpcfg2, t0

	ld	t0, reset_vector
	jr	t0

/* Skips the instruction, which this hart lacks. */
skip:
	csrr	t6, mepc
	addi	t6, t6, 4
	csrw	mepc, t6
	mret

/* harness/dirt.py fills these in. */
	.balign 8
parameters:
reset_vector:	.dword 0
clint:		.dword 0
files:		.dword 0 /* Of each hart: the supervisor's, and its guests'. */
/* An address, a value and a width each. A width of 0 ends them. */
stores:
