/* SPDX-License-Identifier: BSD-2-Clause */
/* What the paths guest cannot say in C. */
#include "../lib/registers.h"

/* In trial.c's struct trial. */
#define BEFORE 0
#define AFTER 256
#define KEPT 512

	.text
	.option norvc
	.balign 4
	.globl enter_trial, end_trial, trial_code
enter_trial:
	mv	x31, a0
	all_but_x31 sd, KEPT
	lla	t0, end_trial
	csrw	stvec, t0
	csrw	sscratch, x31
	all_but_x31 ld, BEFORE
	ld	x31, BEFORE + 248(x31)
	sret

/* A trial ends here by a trap, or in S-mode by a jump, which leaves the CSRs as they were. */
end_trial:
	csrrw	x31, sscratch, x31
	all_but_x31 sd, AFTER
	csrr	t0, sscratch
	sd	t0, AFTER + 248(x31)
	csrr	t0, sstatus
	sd	t0, AFTER(x31)
	all_but_x31 ld, KEPT
	ret

	.globl op_marked_ecall, marked_return
op_marked_ecall:
	ecall
marked_return:
	ret

/* Takes the pending interrupts in a0, after a trap that has let any of the firmware's own in. */
	.globl op_settled_sip
op_settled_sip:
	mv	t0, a0
	li	a6, 0
	li	a7, 0x10
	ecall
	csrrc	a1, sip, t0
	and	a1, a1, t0
	ret

/* A partition's entry point, as no test could keep up with its watchdog. */
	.globl start_watched
start_watched:
	lla	sp, trial_code + 8192
	mv	a0, a1
	j	watched

	.balign 4096
trial_code:
	.space 8192
