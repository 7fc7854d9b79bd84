/* SPDX-License-Identifier: BSD-2-Clause */
/* Linked ahead of the library's entry point, so that the guest's first instruction is a count. */

	.section .text.start, "ax"
	rdinstret t0
	lla	t1, bench_status
	sd	t0, (t1)
	j	_start
