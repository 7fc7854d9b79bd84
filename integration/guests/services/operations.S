/* SPDX-License-Identifier: BSD-2-Clause */
/* What a script needs besides the probe guest's operations. */

	.text
	.option norvc
	.globl op_nothing, op_counted_ecall, op_waiting_ecall, op_loads
	.globl op_unknown_system, op_misaligned_load, op_take_interrupt, op_user_mode
	.globl user_read_time, op_take_external
op_nothing:
	ret

/* Gives in a1 the instructions that the hart's own counter saw after the ecall. */
op_counted_ecall:
	rdinstret t0
	ecall
	rdinstret a1
	sub	a1, a1, t0
	addi	a1, a1, -2
	ret

/* For a call that waits for another hart. QEMU lets that one run only when a timer is due. */
op_waiting_ecall:
	rdtime	t0
	addi	t0, t0, 200
	csrw	stimecmp, t0
	ecall
	ret

op_take_external:
	li	t0, 0x200
	csrw	sie, t0
op_take_interrupt:
	csrsi	sstatus, 2
1:	wfi
	j	1b

/* Runs the code at a0 in U-mode, until it traps to this guest. */
op_user_mode:
	csrwi	scounteren, 2
	li	t0, 0x100
	csrc	sstatus, t0
	csrw	sepc, a0
	sret

	.balign 8
user_read_time:
	rdtime	a1
	ecall

/* Loads a1 times from a0, which may fault. */
op_loads:
	mv	t0, ra
	lla	ra, 1f
1:	addi	a1, a1, -1
	bltz	a1, 2f
	lw	t1, (a0)
	j	1b
2:	jr	t0

/* The former uret: in the SYSTEM opcode, and no CSR access. */
op_unknown_system:
	.word	0x00200073
	ret

/*
 * QEMU does misaligned loads itself, and traps only atomic ones. So this stores a3 at a2, which
 * maps the next page in place of its own, and the firmware finds a plain load there.
 */
	.balign 4096
op_misaligned_load:
	sd	a3, (a2)
	lr.d	a1, (a0)
	ret

	.balign 4096
	nop
	ld	a1, (a0)
	ret
