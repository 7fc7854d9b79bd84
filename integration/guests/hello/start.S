/* SPDX-License-Identifier: BSD-2-Clause */
#include "partition.h"

	.section .text.start, "ax"
	.globl	_start
_start:
	/* The firmware starts the boot hart alone, with its ID in a0. */
	li	t0, HSPV_BOOT_ID
	bne	a0, t0, 3f

	/* The linker makes other addresses relative to gp. */
	.option	push
	.option	norelax
	lla	gp, __global_pointer$
	.option	pop
	lla	sp, __stack_top
	lla	t0, __bss_start
	lla	t1, __bss_end
1:	bgeu	t0, t1, 2f
	sd	zero, (t0)
	addi	t0, t0, 8
	j	1b
2:	call	hello
3:	wfi
	j	3b
