/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Clears the hart's state that neither a reset nor OpenSBI's start of a hart defines, and that a
 * boot loader or the last guest may have set. It runs under glue_catch_begin(), which skips each
 * instruction that this hart lacks. A CSR is given by its number where some release of OpenSBI has
 * no name for it.
 *
 * OpenSBI sets the rest. At each start it clears mstatus but for FS and VS, mip and the
 * floating-point state, and resets mtvec, mscratch, mie, the delegation and counter controls, msip
 * and mtimecmp. It also sets the bits of menvcfg and mstateen0 that the tree's extensions need. At
 * each entry to a guest it clears satp, sscratch and sie, and points stvec at the entry. The glue
 * adds its own mtvec, mstatus.UXL and TVM, and mie.MEIE, and empties the TLBs and the instruction
 * cache.
 */
#include <sbi/riscv_encoding.h>

#define LOWER_MODE_64 (2 << 32) /* hstatus.VSXL and vsstatus.UXL */

.macro clear csrs:vararg
	.irp csr, \csrs
	csrw	\csr, zero
	.endr
.endm

	.section .text.glue_clear_hart, "ax", %progbits
	.option norvc
	.globl	glue_clear_hart
glue_clear_hart:
	/* The timers first: some harts ignore these writes once the envcfg registers are clear. */
	li	t1, -1
	csrw	CSR_STIMECMP, t1
	csrw	0x24d, t1			/* vstimecmp */

	clear	CSR_SEPC, CSR_SCAUSE, CSR_STVAL, CSR_SENVCFG, CSR_SISELECT
	clear	CSR_SSTATEEN0, CSR_SSTATEEN1, CSR_SSTATEEN2, CSR_SSTATEEN3
	clear	0x011, 0x017, 0x181, 0x5a8	/* ssp, jvt, srmcfg, scontext */
	clear	0x14e, 0x14f, 0x15f		/* sctrctl, sctrstatus, sctrdepth */

	csrr	t0, CSR_MISA
	andi	t0, t0, 1 << ('H' - 'A')
	beqz	t0, 1f
	/* A width of 0 is illegal, so writing it could leave the last guest's. */
	li	t0, LOWER_MODE_64
	csrw	CSR_HSTATUS, t0
	csrw	CSR_VSSTATUS, t0
	clear	CSR_HEDELEG, CSR_HIDELEG, CSR_HIE, CSR_HTIMEDELTA, CSR_HCOUNTEREN
	clear	CSR_HGEIE, CSR_HVIEN, CSR_HVICTL, CSR_HENVCFG, CSR_HTVAL, CSR_HTINST, CSR_HGATP
	clear	CSR_HVIP, CSR_HVIPRIO1, CSR_HVIPRIO2
	clear	CSR_HSTATEEN0, CSR_HSTATEEN1, CSR_HSTATEEN2, CSR_HSTATEEN3
	clear	CSR_VSTVEC, CSR_VSSCRATCH, CSR_VSEPC, CSR_VSCAUSE, CSR_VSTVAL
	clear	CSR_VSATP, CSR_VSISELECT
	clear	0x24e, 0x6a8			/* vsctrctl, hcontext */

	/* OpenSBI only adds to menvcfg and mstateen0, and a guest's FWFT calls change the first. */
1:	clear	CSR_MENVCFG, CSR_MSTATEEN0, CSR_MVIEN, CSR_MVIP, CSR_MCYCLECFG, CSR_MINSTRETCFG

	/* The vector instructions are spelt out, as an assembler may not know them. */
	li	t0, MSTATUS_VS
	csrs	CSR_MSTATUS, t0
	clear	0x008, 0x00f			/* vstart, vcsr */
	.insn	i 0x57, 7, t0, zero, 0xc3	/* vsetvli t0, zero, e8, m8, ta, ma */
	.irp group, 0, 8, 16, 24
	.insn	r 0x57, 3, 0x2f, x\group, x0, x0	/* vmv.v.i v\group, 0 */
	.endr
	.insn	r 0x57, 7, 0x40, t0, zero, t1	/* vsetvl t0, zero, t1: an illegal type, as at reset */
	ret
