/* SPDX-License-Identifier: BSD-2-Clause */
/* What the tour cannot say in C. */
	.option arch, +d
	.option norvc
	.text

/* Each raises an exception at once. a0 is an address. */
.macro raises name, instruction:vararg
	.globl \name
\name:	\instruction
	ret
.endm

raises raise_by_nonsense, .word 0xffffffff
raises raise_by_float, fmv.d.x f0, zero
raises raise_by_ebreak, ebreak
raises raise_by_load, lw a0, (a0)
raises raise_by_store, sw a0, (a0)
raises raise_by_atomic, lr.w a0, (a0)
raises raise_by_jump, jr a0

#define FLOATS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, \
	23, 24, 25, 26, 27, 28, 29, 30, 31
/* All but sp, tp, t0 and the arguments a0 to a2. */
#define INTEGERS 1, 3, 6, 7, 8, 9, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, \
	28, 29, 30, 31

/*
 * hold_registers(seed, counter, goal) fills the registers from a seed that suits fcsr, and spins
 * until the counter reaches the goal. It returns how many of them have changed.
 */
	.globl hold_registers
hold_registers:
	addi	sp, sp, -256
	fscsr	a0
	.irp n, INTEGERS
	sd	x\n, 8 * \n(sp)
	addi	x\n, a0, 32 * \n
	.endr
	.irp n, FLOATS
	addi	t0, a0, 32 * \n
	fcvt.d.l f\n, t0
	.endr

1:	ld	t0, (a1)
	bltu	t0, a2, 1b

	frcsr	t0
	sub	t0, t0, a0
	snez	a1, t0
.macro count_change register, n
	sub	t0, \register, a0
	addi	t0, t0, -32 * \n
	snez	t0, t0
	add	a1, a1, t0
.endm
	.irp n, FLOATS
	fcvt.l.d t0, f\n
	count_change t0, \n
	.endr
	.irp n, INTEGERS
	count_change x\n, \n
	ld	x\n, 8 * \n(sp)
	.endr
	addi	sp, sp, 256
	mv	a0, a1
	ret
