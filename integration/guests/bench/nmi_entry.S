/* SPDX-License-Identifier: BSD-2-Clause */
/* An SSE handler whose first instruction is a count. a7 points to bench.c's struct nmi. */
#include "../lib/sbi.h"

	.text
	.balign 4
	.globl nmi_entry
nmi_entry:
	rdinstret a6
	sd	a6, 0(a7)
	csrr	a6, sepc
	sd	a6, 8(a7)
	ld	a6, 16(a7)
	sw	zero, (a6)
	li	a7, SBI_SSE
	li	a6, SBI_SSE_COMPLETE
	ecall
	unimp
