/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The shared prologues and epilogues that -msave-restore calls, as the firmware links no libgcc.
 * Number N keeps ra and N saved registers, from the top of a 16-byte aligned frame downwards.
 */

.macro each_slot op, count
	.set slot, 0
	.irp reg, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
	.if slot <= \count
	\op	\reg, (frame - 8 - 8 * slot)(sp)
	.endif
	.set slot, slot + 1
	.endr
.endm

	.irp count, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
	.set frame, (\count + 2) / 2 * 16
	.section .text.save_restore_\count, "ax"
	.globl __riscv_save_\count, __riscv_restore_\count
	.hidden __riscv_save_\count, __riscv_restore_\count
__riscv_save_\count:
	addi	sp, sp, -frame
	each_slot sd, \count
	jr	t0
__riscv_restore_\count:
	each_slot ld, \count
	addi	sp, sp, frame
	ret
	.endr
