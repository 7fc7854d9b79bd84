/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The privileged instructions of an M-mode guest, by the RISC-V privileged specification. Nothing
 * here reaches more than the guest could reach itself in S-mode, and the hart's own two counters.
 * The firmware builds this file and stubs.c to use only the registers that its trap entry saves.
 *
 * With `hspv,patch-code` these become their S-mode twins: mret, accesses to mepc, mcause, mtval and
 * mscratch, and setting or clearing MIE by an immediate with no result. A patched mret to U-mode no
 * longer traps itself, so the log has its target's pc.
 */
#include "base/privileged.h"
#include "features/machine_mode/machine.h"

#define OPCODE_SYSTEM 0x73U
/* With no result, and MIE as the immediate: csrsi and csrci of mstatus. */
#define SWITCH_MIE 0x30046073U
#define SWITCH_MASK (~0x1000U)
#define SOURCE_FIELD 0xf8000U
#define IMMEDIATE 0x4000U

/* An instruction's twin differs only in its upper half: in these bits of that. */
#define TO_TWIN 0x2000U
#define TO_SIE 0x0005U /* The immediate 8 becomes 2. */

enum {
	SATP = 0x180,
	MSTATUS = 0x300,
	MISA,
	MEDELEG,
	MIDELEG,
	MIE,
	MTVEC,
	MCOUNTEREN,
	MCOUNTINHIBIT = 0x320,
	MSCRATCH = 0x340, /* Then mepc, mcause and mtval, as in enum hspv_csr. */
	MIP = 0x344,
	FIRST_PMP = 0x3a0,
	LAST_PMP = 0x3ef,
	MCYCLE = 0xb00,
	MINSTRET = 0xb02,
	MVENDORID = 0xf11, /* Then marchid and mimpid. */
	MHARTID = 0xf14,
	MCONFIGPTR,
};

/* Fields of mstatus. MIE and MPIE lie two bits above SIE and SPIE, as mie's bits do above sie's. */
#define TWIN_SHIFT 2
#define SIE UINT64_C(0x2)
#define SPIE UINT64_C(0x20)
#define SPP UINT64_C(0x100)
#define MPP UINT64_C(0x1800)
#define MPRV UINT64_C(0x20000)
#define UNITS UINT64_C(0x6600)		   /* FS and VS */
#define FIXED UINT64_C(0x8000000f00018000) /* SD, SXL, UXL and XS */
#define INTERRUPTS UINT64_C(0x888)	   /* Software, timer and external. */

/*
 * Rewrites the instruction that has trapped, by one aligned store that no hart can see in part.
 * Returns @result, so that this can be its caller's last step.
 */
HSPV_APART uint64_t patch(struct hspv_machine_hart *hart, uint32_t upper_half, uint64_t result)
{
	uint64_t offset = hart->shortcut.pc - hart->shortcut.base;

	if (offset < hart->shortcut.size) {
		((volatile uint16_t *)hart->shortcut.code)[offset / 2 + 1] = (uint16_t)upper_half;
		hart->port.fence_code(hart->context);
	}
	return result;
}

bool hspv_is_patched(uint32_t instruction)
{
	uint32_t original = instruction ^ TO_TWIN << 16;

	return original == HSPV_MRET || ((original ^ TO_SIE << 16) & SWITCH_MASK) == SWITCH_MIE ||
	       ((original & 0x7f) == OPCODE_SYSTEM && (original & 0x3000) &&
		(original >> 20) - MSCRATCH < 4);
}

HSPV_INLINE uint64_t decline(struct hspv_machine_hart *hart, uint64_t why)
{
	hart->shortcut.declined = why;
	return 0;
}

HSPV_INLINE uint64_t access_status(struct hspv_machine_hart *hart, uint32_t instruction,
				   uint64_t clear, uint64_t set)
{
	uint64_t status = hart->shortcut.status;
	uint64_t old = (status & (FIXED | UNITS)) | (status & (SIE | SPIE)) << TWIN_SHIFT |
		       (status & SPP ? MPP : 0);
	uint64_t value = (old & ~clear) | set, modes = value & (MPP | MPRV);

	if (modes != MPP && modes)
		return decline(hart, HSPV_NOT_PROVIDED);
	hart->shortcut.status = (status & ~(UNITS | SIE | SPIE | SPP)) | (value & UNITS) |
				(value >> TWIN_SHIFT & (SIE | SPIE)) | (modes >> 3 & SPP);
	return hart->patches && (instruction & SWITCH_MASK) == SWITCH_MIE
		       ? patch(hart, instruction >> 16 ^ TO_TWIN ^ TO_SIE, old)
		       : old;
}

HSPV_INLINE uint64_t access_twin(const struct hspv_machine_hart *hart, uint32_t instruction,
				 uint64_t clear, uint64_t set)
{
	return hspv_change_csr(hart, (enum hspv_csr)(instruction >> 20 & 3), clear, set);
}

HSPV_APART uint64_t patch_twin(struct hspv_machine_hart *hart, uint32_t instruction, uint64_t clear,
			       uint64_t set)
{
	return patch(hart, instruction >> 16 ^ TO_TWIN, access_twin(hart, instruction, clear, set));
}

/* mie or mip, whose twin is @csr. */
HSPV_APART uint64_t access_interrupts(const struct hspv_machine_hart *hart, enum hspv_csr csr,
				      uint64_t clear, uint64_t set)
{
	return hspv_change_csr(hart, csr, clear >> TWIN_SHIFT, set >> TWIN_SHIFT) << TWIN_SHIFT &
	       INTERRUPTS;
}

HSPV_APART uint64_t change_vector(struct hspv_machine_hart *hart, uint64_t clear, uint64_t set)
{
	uint64_t old = hart->vector;

	return hspv_set_vector(hart, (old & ~clear) | set) ? old : decline(hart, HSPV_NOT_PROVIDED);
}

HSPV_INLINE uint64_t access_other(struct hspv_machine_hart *hart, uint32_t instruction,
				  uint64_t clear, uint64_t set)
{
	uint32_t csr = instruction >> 20;

	/*
	 * CSRs from 0xc00 on are read-only. csrrw always writes, and the other operations do unless
	 * their source is x0 or 0.
	 */
	if (csr >= 0xc00 && (!(instruction & 0x2000) || (instruction & SOURCE_FIELD)))
		return decline(hart, HSPV_NOT_PRIVILEGED);
	switch (csr) {
	case MHARTID:
		return hart->cpu->hart->guest_id;
	case MTVEC:
		return clear | set ? change_vector(hart, clear, set) : hart->vector;
	case MCYCLE:
		return hspv_change_csr(hart, HSPV_CSR_MCYCLE, clear, set);
	case MINSTRET:
		return hspv_change_csr(hart, HSPV_CSR_MINSTRET, clear, set);
	case MISA:
		return hspv_change_csr(hart, HSPV_CSR_MISA, 0, 0);
	case MVENDORID:
	case MVENDORID + 1:
	case MVENDORID + 2:
		return hspv_change_csr(hart, (enum hspv_csr)(HSPV_CSR_MVENDORID + csr - MVENDORID),
				       0, 0);
	case SATP:
	case MEDELEG:
	case MIDELEG:
	case MCOUNTINHIBIT:
		return set ? decline(hart, HSPV_NOT_PROVIDED) : 0;
	case MCOUNTEREN:
	case MCONFIGPTR:
		return 0;
	default:
		/* A hart may have no PMP entry, and then has these as zero. */
		if (csr >= FIRST_PMP && csr <= LAST_PMP)
			return 0;
		/* These two bits of the number give the least mode that has the CSR. */
		return decline(hart,
			       (csr & 0x300) == 0x300 ? HSPV_NOT_PROVIDED : HSPV_NOT_PRIVILEGED);
	}
}

/* As sret would, which also leaves U-mode in SPP, as mret does in MPP. */
HSPV_APART uint64_t return_from_trap(struct hspv_machine_hart *hart)
{
	uint64_t status = hart->shortcut.status;

	if (!(status & SPP))
		return decline(hart, HSPV_NOT_PROVIDED);
	hart->shortcut.status = (status & ~(SIE | SPP)) | SPIE | (status & SPIE) >> 4;
	hart->shortcut.next_pc = hspv_change_csr(hart, HSPV_CSR_SEPC, 0, 0);
	return hart->patches ? patch(hart, HSPV_MRET >> 16 ^ TO_TWIN, 0) : 0;
}

uint64_t hspv_machine_emulate(struct hspv_machine_shortcut *shortcut, uint32_t instruction,
			      uint64_t operand)
{
	struct hspv_machine_hart *hart = (struct hspv_machine_hart *)shortcut;
	uint32_t csr = instruction >> 20, operation = instruction >> 12 & 3;
	uint64_t clear = 0;

	if ((instruction & 0x7f) != OPCODE_SYSTEM)
		return decline(hart, HSPV_NOT_PRIVILEGED);
	if (!operation) {
		if (instruction == HSPV_MRET)
			return return_from_trap(hart);
		/* The guest takes paging to be off, so it has nothing to fence. */
		return (instruction & HSPV_FENCE_MASK) == HSPV_SFENCE_VMA
			       ? 0
			       : decline(hart, HSPV_NOT_PRIVILEGED);
	}
	if (instruction & IMMEDIATE)
		operand = (instruction & SOURCE_FIELD) >> 15;
	/* 1 writes, 2 sets and 3 clears. From here the operand is the bits to set. */
	if (operation == 1) {
		clear = UINT64_MAX;
	} else if (operation == 3) {
		clear = operand;
		operand = 0;
	}
	if (csr == MSTATUS)
		return access_status(hart, instruction, clear, operand);
	if (csr - MSCRATCH < 4)
		return hart->patches ? patch_twin(hart, instruction, clear, operand)
				     : access_twin(hart, instruction, clear, operand);
	if (csr != MIE && csr != MIP)
		return access_other(hart, instruction, clear, operand);
	if (operand & ~INTERRUPTS)
		return decline(hart, HSPV_NOT_PROVIDED);
	/* The M-mode bits of mip are read-only. */
	return csr == MIE ? access_interrupts(hart, HSPV_CSR_SIE, clear, operand)
			  : access_interrupts(hart, HSPV_CSR_SIP, 0, 0);
}
