/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Keeps a paged guest believing that paging is off. The firmware takes its page faults, and with
 * mstatus.TVM its accesses to satp and its address-translation fences. An SBI call's buffer is
 * reached through the frames.
 */
#include "base/cause.h"
#include "base/privileged.h"
#include "base/sbi.h"
#include "core/console.h"
#include "core/walk.h"
#include "features/pager/pager.h"

#define CSR_ACCESS_MASK 0xfff0007fU
#define CSR_ACCESS_SATP 0x18000073U
#define CSR_OPERATION 0x3000U /* 0 for what is no CSR access. */
#define SINVAL_VMA 0x16000073U
#define MAX_ATTRIBUTES 16U

/* False if a page has failed its hash, which stops the partition. */
static bool swap_in(struct hspv_cpu *cpu, uint64_t address, bool store, bool interruptible)
{
	struct hspv_pager *pager = cpu->guest->ops_state;
	uint32_t page = (uint32_t)((address - pager->plan->region.base) / HSPV_PAGE_SIZE);
	uint64_t entry = pager->entries[page];
	uint32_t altered = hspv_swap_in(pager, page, store, interruptible ? cpu->port : NULL);

	if (altered == HSPV_NO_PAGE) {
		/*
		 * A guest's page fault may come from a stale TLB alone, so it always needs the
		 * fence. The firmware's own access needs one only if it has changed an entry.
		 */
		if (interruptible || pager->entries[page] != entry)
			cpu->port->pager->fence(cpu->port->context, !entry);
		return true;
	}
	address = pager->plan->region.base + altered * HSPV_PAGE_SIZE;
	hspv_log(cpu, "the page at 0x%lx fails its hash", address);
	hspv_partition_fault(cpu, cpu->hart->owner, "integrity failure", HSPV_FAULT_INTEGRITY,
			     address);
	return false;
}

/*
 * Outside the paged region, a page fault becomes the access fault @refusal, which the guest would
 * have got without paging. No entry has the U bit, so U-mode cannot run at all.
 */
static enum hspv_verdict page_fault(struct hspv_cpu *cpu, struct hspv_regs *regs,
				    struct hspv_trap *trap, unsigned int right, uint64_t refusal)
{
	const struct hspv_paging *plan = cpu->partition->paging;
	bool user = !(regs->status & HSPV_STATUS_MPP);

	if (!user && hspv_range_has(plan->region, trap->value) && (plan->rights & right))
		return swap_in(cpu, trap->value, right == HSPV_W, true) ? HSPV_RESUME : HSPV_STOP;
	trap->cause = refusal;
	if (!user)
		return hspv_hart_access_fault(cpu, regs, 0, trap);
	if (hspv_log_allowed(cpu))
		hspv_log(cpu, "denied U-mode at pc 0x%lx, as the partition is paged", regs->pc);
	return HSPV_FAULT;
}

/* satp reads as Bare and ignores writes, as on a hart with no other mode. */
static enum hspv_verdict illegal_instruction(struct hspv_cpu *cpu, struct hspv_regs *regs,
					     uint32_t bits)
{
	/* A core need not report the instruction in mtval. */
	if ((bits & 3) != 3 && cpu->port->fetch(cpu->port->context, regs->pc, &bits))
		return HSPV_FORWARD;
	if ((bits & CSR_ACCESS_MASK) == CSR_ACCESS_SATP && (bits & CSR_OPERATION))
		regs->x[bits >> 7 & 31] = 0;
	else if ((bits & HSPV_FENCE_MASK) != HSPV_SFENCE_VMA &&
		 (bits & HSPV_FENCE_MASK) != SINVAL_VMA)
		return HSPV_FORWARD;
	regs->pc += 4;
	return HSPV_RESUME;
}

enum hspv_verdict hspv_hart_paged_trap(struct hspv_cpu *cpu, struct hspv_regs *regs,
				       struct hspv_trap *trap)
{
	/* The glue cannot tell a paged hart from another one whose satp is the firmware's. */
	if (!cpu->partition->paging)
		return HSPV_FAULT;
	switch (trap->cause) {
	case HSPV_CAUSE_FETCH_PAGE:
		return page_fault(cpu, regs, trap, HSPV_X, HSPV_CAUSE_FETCH_ACCESS);
	case HSPV_CAUSE_LOAD_PAGE:
		return page_fault(cpu, regs, trap, HSPV_R, HSPV_CAUSE_LOAD_ACCESS);
	case HSPV_CAUSE_STORE_PAGE:
		return page_fault(cpu, regs, trap, HSPV_W, HSPV_CAUSE_STORE_ACCESS);
	case HSPV_CAUSE_ILLEGAL:
		return illegal_instruction(cpu, regs, (uint32_t)trap->value);
	default:
		return HSPV_FORWARD;
	}
}

bool hspv_pager_resolve(struct hspv_cpu *cpu, uint64_t *address, bool store)
{
	const struct hspv_pager *pager = cpu->guest->ops_state;
	uint64_t offset = *address - pager->plan->region.base;

	if (!hspv_range_has(pager->plan->region, *address))
		return true;
	if (!swap_in(cpu, *address, store, false))
		return false;
	*address =
		HSPV_PTE_TARGET(pager->entries[offset / HSPV_PAGE_SIZE]) + offset % HSPV_PAGE_SIZE;
	return true;
}

/* The SBI implementation takes a physical buffer, and two neighbouring pages need not be one. */
long hspv_pager_attributes(struct hspv_cpu *cpu, const struct hspv_regs *regs, bool read)
{
	uint64_t words[MAX_ATTRIBUTES], address = regs->x[HSPV_A3];
	uint32_t count = (uint32_t)regs->x[HSPV_A2];
	long error;

	if (count > MAX_ATTRIBUTES)
		return HSPV_SBI_BAD_RANGE;
	if (address % 8)
		return HSPV_SBI_INVALID_ADDRESS;
	for (uint32_t i = 0; !read && i < count; i++)
		if (!hspv_guest_read(cpu, address + 8 * i, 8, &words[i]))
			return HSPV_SBI_FAILED;
	error = cpu->port->pager->attributes(cpu->port->context, read, (uint32_t)regs->x[HSPV_A0],
					     (uint32_t)regs->x[HSPV_A1], count, words);
	for (uint32_t i = 0; read && !error && i < count; i++)
		if (!hspv_guest_write(cpu, address + 8 * i, 8, words[i]))
			return HSPV_SBI_FAILED;
	return error;
}
