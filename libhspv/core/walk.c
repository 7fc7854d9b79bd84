/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A page-table walk as in the RISC-V privileged specification, for an access that the hart has
 * already translated once. It sets no accessed or dirty bit. It reads with M-mode's rights, so each
 * entry's address is first checked against the partition's RAM.
 */
#include "core/walk.h"

#include "base/pte.h"

#define SATP_BARE 0U
#define SATP_SV39 8U
#define SATP_SV57 10U
#define PAGE_BITS 12U
#define LEVEL_BITS 9U
#define PPN_MASK ((UINT64_C(1) << 44) - 1)

#define PTE_RIGHTS_SHIFT 1
#define PTE_PPN_SHIFT 10
/* Svnapot's 64 KiB page. T-Head cores use bit 63 for I/O instead, and then set bit 60 too. */
#define PTE_NAPOT_MASK (UINT64_C(0x9) << 60 | 0xfU << PTE_PPN_SHIFT)
#define PTE_NAPOT (UINT64_C(0x8) << 60 | 0x8U << PTE_PPN_SHIFT)
#define NAPOT_BITS 16U

/* Whether the leaf @entry allows @right to the mode in @status, by its MPP, SUM and MXR. */
static bool permits(uint64_t entry, uint64_t status, unsigned int right)
{
	unsigned int rights = entry >> PTE_RIGHTS_SHIFT & HSPV_RWX;

	/* Writable but not readable is reserved. */
	if ((rights & HSPV_RW) == HSPV_W)
		return false;
	if ((status & HSPV_STATUS_MXR) && (rights & HSPV_X))
		rights |= HSPV_R;
	if (!(status & HSPV_STATUS_MPP))
		return (entry & HSPV_PTE_USER) && (rights & right);
	if ((entry & HSPV_PTE_USER) && (right == HSPV_X || !(status & HSPV_STATUS_SUM)))
		return false;
	return rights & right;
}

enum hspv_walk_result hspv_walk(const struct hspv_cpu *cpu, uint64_t satp, uint64_t status,
				uint64_t address, unsigned int right, uint64_t *physical)
{
	unsigned int mode = (unsigned int)(satp >> 60), shift;
	uint64_t base = (satp & PPN_MASK) << PAGE_BITS, entry, sign;

	*physical = address;
	if (mode == SATP_BARE)
		return HSPV_WALK_OK;
	if (mode < SATP_SV39 || mode > SATP_SV57)
		return HSPV_WALK_UNMAPPED;
	shift = PAGE_BITS + LEVEL_BITS * (mode - SATP_SV39 + 3);
	/* The bits above a virtual address's width must all equal its top bit. */
	sign = address >> (shift - 1);
	if (sign && sign != UINT64_MAX >> (shift - 1))
		return HSPV_WALK_UNMAPPED;
	do {
		if (shift == PAGE_BITS)
			return HSPV_WALK_UNMAPPED;
		shift -= LEVEL_BITS;
		*physical = base + 8 * (address >> shift & ((1U << LEVEL_BITS) - 1));
		if (!hspv_partition_has_ram(cpu->partition, *physical, 8, HSPV_R) ||
		    !hspv_read(cpu, *physical, 8, &entry))
			return HSPV_WALK_FOREIGN;
		if (!(entry & HSPV_PTE_VALID))
			return HSPV_WALK_UNMAPPED;
		base = HSPV_PTE_TARGET(entry);
	} while (!(entry >> PTE_RIGHTS_SHIFT & HSPV_RWX));

	/* A superpage must be aligned to its size. */
	if (!permits(entry, status, right) || base % (UINT64_C(1) << shift))
		return HSPV_WALK_UNMAPPED;
	if (shift == PAGE_BITS && (entry & PTE_NAPOT_MASK) == PTE_NAPOT)
		shift = NAPOT_BITS;
	*physical = (base >> shift << shift) | (address & ((UINT64_C(1) << shift) - 1));
	return HSPV_WALK_OK;
}
