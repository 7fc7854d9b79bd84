/* SPDX-License-Identifier: BSD-2-Clause */
/* The relay's entry and its stack. */
#include "ports.h"

	.section .text.start, "ax"
	.globl relay_start
relay_start:
	j	1f
	.org RELAY_MAGIC_OFFSET
	.asciz RELAY_MAGIC
	.space RELAY_STACK_SIZE
1:	lla	sp, 1b
	andi	sp, sp, -16
	lla	a0, ports
	tail	relay
