/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What the secure pager needs of the hart and of OpenSBI. mstatus.TVM marks a hart whose satp is
 * the firmware's: a paged guest's, or an M-mode guest's.
 */
#include <sbi/sbi_hart.h>
#include <sbi/sbi_sse.h>
#include <sbi/sbi_trap.h>

#include "glue.h"

#define PAGE_FAULTS                                                                                \
	(BIT(CAUSE_FETCH_PAGE_FAULT) | BIT(CAUSE_LOAD_PAGE_FAULT) | BIT(CAUSE_STORE_PAGE_FAULT))

__typeof__(sbi_trap_redirect) __real_sbi_trap_redirect, __wrap_sbi_trap_redirect;

static void __noreturn enter_paged(unsigned long hart_id, const struct hspv_entry *entry)
{
	csr_write(CSR_STVEC, entry->pc);
	glue_enter_translated(hart_id, entry);
}

static bool take_paging(void *context, u64 satp)
{
	/* A virtual machine would reach the frames without the tables. */
	if (misa_extension('H'))
		return false;
	/* cbo.inval must write back, or it would bring up what a frame held before. */
	if (sbi_hart_has_extension(sbi_scratch_thishart_ptr(), SBI_HART_EXT_ZICBOM))
		csr_clear(CSR_MENVCFG, (ENVCFG_CBIE_INV ^ ENVCFG_CBIE_FLUSH) << ENVCFG_CBIE_SHIFT);
	hspv_glue.enter[current_hartindex()] = enter_paged;
	csr_write(CSR_SATP, satp);
	csr_clear(CSR_MEDELEG, PAGE_FAULTS);
	csr_set(CSR_MSTATUS, MSTATUS_TVM);
	return csr_read(CSR_SATP) == satp && !(csr_read(CSR_MEDELEG) & PAGE_FAULTS) &&
	       (csr_read(CSR_MSTATUS) & MSTATUS_TVM);
}

/* Whether an interrupt waits that the guest or the firmware would take at once. */
static bool interrupted(void *context)
{
	unsigned long pending = csr_read(CSR_MIP) & csr_read(CSR_MIE);

	return pending &&
	       ((csr_read(CSR_MSTATUS) & MSTATUS_SIE) || (pending & ~csr_read(CSR_MIDELEG)));
}

/* Fences all addresses, as on some SiFive cores a fence of one leaves the instruction TLB alone. */
static void fence(void *context, bool code)
{
	__asm__ volatile("sfence.vma" ::: "memory");
	if (code)
		__asm__ volatile("fence.i" ::: "memory");
}

static long attributes(void *context, bool read, u32 event, u32 first, u32 count, u64 *words)
{
	return read ? sbi_sse_read_attrs(event, first, count, (unsigned long)words, 0)
		    : sbi_sse_write_attrs(event, first, count, (unsigned long)words, 0);
}

const struct hspv_pager_port glue_pager_port = {
	.take_paging = take_paging,
	.interrupted = interrupted,
	.fence = fence,
	.attributes = attributes,
};

/*
 * OpenSBI's emulation hands the guest the page faults that it runs into. Once one is served the pc
 * is still at the instruction, so the guest runs that again.
 */
static __attribute__((noinline)) int redirect_paged(struct sbi_trap_regs *regs,
						    const struct sbi_trap_info *info)
{
	struct hspv_trap trap = { info->cause, info->tval };
	struct sbi_trap_info refusal = *info;

	if (trap.cause < BITS_PER_LONG && (PAGE_FAULTS & BIT(trap.cause)) &&
	    hspv_hart_paged_trap(glue_cpu(), (void *)regs, &trap) != HSPV_FAULT)
		return 0;
	refusal.cause = trap.cause;
	return __real_sbi_trap_redirect(regs, &refusal);
}

int __wrap_sbi_trap_redirect(struct sbi_trap_regs *regs, const struct sbi_trap_info *info)
{
	return regs->mstatus & MSTATUS_TVM ? redirect_paged(regs, info)
					   : __real_sbi_trap_redirect(regs, info);
}
