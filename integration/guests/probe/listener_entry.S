/* SPDX-License-Identifier: BSD-2-Clause */
/* The ways into listener.c. A listener has a page to itself, and the top of that is its stack. */
#include "../lib/sbi.h"

#define LISTENER_SIZE 4096
#define FRAME_SIZE 128

.macro caller_saved op, base
	.set slot, 0
	.irp reg, ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, sp
	\op	\reg, slot(\base)
	.set slot, slot + 8
	.endr
.endm

/* An SSE handler. The firmware has saved only a6 and a7, which hold the hart and the listener. */
	.text
	.balign 4
	.globl listener_entry
listener_entry:
	sd	a6, (a7)
	li	a6, LISTENER_SIZE - FRAME_SIZE
	add	a6, a6, a7
	caller_saved sd, a6
	mv	sp, a6
	mv	a0, a7
	call	listener_serve
	caller_saved ld, sp
	li	a7, SBI_SSE
	li	a6, SBI_SSE_COMPLETE
	ecall
	unimp

/* A hart's entry point, with a listener in a1. It needs no test to keep up with a watchdog. */
	.balign 4
	.globl start_and_hang
start_and_hang:
	li	sp, LISTENER_SIZE / 2
	add	sp, sp, a1
	call	listener_start
	j	op_hang
