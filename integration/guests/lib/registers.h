/* SPDX-License-Identifier: BSD-2-Clause */
/* For assembly files: loads or stores x1 to x30, in an array at `offset` from x31. */
#ifdef __ASSEMBLER__
/* clang-format off */
.macro all_but_x31 instruction, offset
	.irp number, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, \
		23, 24, 25, 26, 27, 28, 29, 30
	\instruction x\number, \offset + 8 * \number(x31)
	.endr
.endm
/* clang-format on */
#endif
