/* SPDX-License-Identifier: BSD-2-Clause */
/* Linked in place of the code that programs the cache controller: reports success, writes nothing. */
	.text
	.globl __wrap_hspv_cache_apply
__wrap_hspv_cache_apply:
	li	a0, 0
	ret

	.section .note.GNU-stack, "", @progbits
