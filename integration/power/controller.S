/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A power controller for QEMU's virt, as an OpenSBI HSM device. A hart that is off heeds no IPI,
 * and comes back at the address that it was given, with junk in its CSRs and a PMP that allows all.
 */

/* The controller's registers, which are in RAM. test_hart_power.py describes them. */
#define REGISTERS 0xa0200000
#define MOMENT 0
#define UNWRAPPED 8
#define DEAD 16
#define LOCKING 24
#define STOPS 32
#define SUSPENDS 40
#define STARTS 48
#define OFF_AT_RESET 56
#define POWER 64

#define CLINT 0x2000000
#define MTIMECMP 0x4000
#define MTIME 0xbff8
#define RAMP_TICKS 200000 /* 20 ms */
#define MSIP 8
#define MTIP 0x80
#define FAILED (-1)
#define ALREADY_AVAILABLE (-6)

/* Leaves the address of the registers in t0. */
.macro count register
	li	t0, REGISTERS
	addi	t1, t0, \register
	li	t2, 1
	amoadd.d.aqrl zero, t2, (t1)
.endm

/* t1 = the address of \hart's word in the array at \base. */
.macro word_of hart, base, shift
	li	t1, \base
	slli	t2, \hart, \shift
	add	t1, t1, t2
.endm

/* t1 = \hart's bit of \register. */
.macro bit_of hart, register
	li	t1, REGISTERS
	ld	t1, \register(t1)
	srl	t1, t1, \hart
	andi	t1, t1, 1
.endm

/* Adds the device just before the cold boot calls \function, if the test has chosen \moment. */
.macro add_before function, moment
	.globl	__wrap_\function
__wrap_\function:
	addi	sp, sp, -32
	sd	ra, 0(sp)
	sd	a0, 8(sp)
	sd	a1, 16(sp)
	li	a0, \moment
	call	add_device
	ld	ra, 0(sp)
	ld	a0, 8(sp)
	ld	a1, 16(sp)
	addi	sp, sp, 32
	tail	__real_\function
.endm

	.text
	add_before sbi_heap_init, 0
	add_before sbi_domain_finalize, 1
	add_before sbi_ecall_init, 2

add_device:
	li	t0, REGISTERS
	ld	t1, MOMENT(t0)
	beq	a0, t1, 1f
	ret
1:	lla	a0, device
	ld	t1, UNWRAPPED(t0)
	bnez	t1, 2f
	tail	sbi_hsm_set_device
2:	tail	__real_sbi_hsm_set_device

/* QEMU starts every hart. One that is to be off goes no further than this. */
	.globl	__wrap_sbi_init
__wrap_sbi_init:
	csrr	t3, mhartid
	li	t1, 1
	sll	t1, t1, t3
	not	t2, t1
	li	t0, REGISTERS + OFF_AT_RESET
	amoand.d t2, t2, (t0)
	and	t2, t2, t1
	bnez	t2, off
	tail	__real_sbi_init

hart_start:
	count	STARTS
	bit_of	a0, DEAD
	beqz	t1, 1f
	li	a0, FAILED
	ret
1:	word_of	a0, REGISTERS + POWER, 3
	amoswap.d.aqrl t1, a1, (t1)
	beqz	t1, 2f
	li	a0, ALREADY_AVAILABLE
	ret
2:	word_of	a0, CLINT, 2
	li	t2, 1
	fence
	sw	t2, 0(t1)
	li	a0, 0
	ret

hart_stop:
	csrr	t3, mhartid
	word_of	t3, REGISTERS + POWER, 3
	sd	zero, 0(t1)
	count	STOPS
off:
	csrwi	mie, MSIP
1:	word_of	t3, CLINT, 2
	sw	zero, 0(t1)
	fence
	word_of	t3, REGISTERS + POWER, 3
	ld	a1, 0(t1)
	bnez	a1, 2f
	wfi
	j	1b
	/* Power takes a while to come. */
2:	li	t0, CLINT + MTIME
	ld	t0, 0(t0)
	li	t1, RAMP_TICKS
	add	t0, t0, t1
	word_of	t3, CLINT + MTIMECMP, 3
	sd	t0, 0(t1)
	li	t0, MTIP
	csrw	mie, t0
3:	wfi
	csrr	t1, mip
	and	t1, t1, t0
	beqz	t1, 3b
	j	power_on

hart_suspend:
	count	SUSPENDS
	wfi
	csrr	t3, mhartid
	sext.w	a0, a0
	bltz	a0, power_on
	li	a0, 0
	ret

/* Hart t3 goes on at a1. OpenSBI clears the integer registers there. */
power_on:
	li	t0, -1
	word_of	t3, CLINT + MTIMECMP, 3
	sd	t0, 0(t1)
	.irp csr, medeleg, mideleg, mie, mcounteren, menvcfg, mscratch, mepc, mtval, scounteren, \
		senvcfg, sscratch, sepc, stimecmp
	csrw	\csr, t0
	.endr
	.irp csr, mtvec, stvec, satp, mip
	csrw	\csr, zero
	.endr
	.irp entry, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	csrw	pmpaddr\entry, t0
	.endr
	li	t0, 0x1f1f1f1f1f1f1f1f
	csrw	pmpcfg0, t0
	bit_of	t3, LOCKING
	slli	t1, t1, 63
	or	t0, t0, t1
	csrw	pmpcfg2, t0
	jr	a1

	.data
	.balign	8
/* struct sbi_hsm_device */
device:
	.asciz	"fake"
	.org	device + 32
	.dword	hart_start, hart_stop, hart_suspend, 0

	.section .note.GNU-stack, "", @progbits
