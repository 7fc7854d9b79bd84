/* SPDX-License-Identifier: BSD-2-Clause */
/* Linked in place of the cache feature's run-time half: a table of operations with none in it. */
	.section .rodata
	.balign	8
	.globl	__wrap_hspv_cache_module
__wrap_hspv_cache_module:
	.zero	512

	.section .note.GNU-stack, "", @progbits
