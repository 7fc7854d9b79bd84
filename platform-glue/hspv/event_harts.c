/* SPDX-License-Identifier: BSD-2-Clause */
/* The two places where OpenSBI's software events show a guest the ID of its hart. */
#include <sbi/sbi_ecall_interface.h>
#include <sbi/sbi_sse.h>
#include <sbi/sbi_trap.h>

#include "glue.h"

__typeof__(sbi_sse_process_pending_events) __real_sbi_sse_process_pending_events,
	__wrap_sbi_sse_process_pending_events;
__typeof__(sbi_sse_read_attrs) __real_sbi_sse_read_attrs, __wrap_sbi_sse_read_attrs;

/* A delivery sets the pc to the handler, and a6 to the hart's ID. */
static __attribute__((noinline)) void deliver_renumbered(struct sbi_trap_regs *regs)
{
	unsigned long pc = regs->mepc, a6 = regs->a6;

	__real_sbi_sse_process_pending_events(regs);
	if (regs->mepc != pc || regs->a6 != a6)
		regs->a6 = hspv_hart_guest_id(glue_cpu());
}

void __wrap_sbi_sse_process_pending_events(struct sbi_trap_regs *regs)
{
	if (hspv_glue.renumbers)
		deliver_renumbered(regs);
	else
		__real_sbi_sse_process_pending_events(regs);
}

/* The gate allows only local events, whose preferred hart is the caller, and has checked @low. */
int __wrap_sbi_sse_read_attrs(u32 event, u32 first, u32 count, unsigned long low,
			      unsigned long high)
{
	int error = __real_sbi_sse_read_attrs(event, first, count, low, high);
	u32 index = SBI_SSE_ATTR_PREFERRED_HART - first;

	if (hspv_glue.renumbers && !error && index < count)
		((unsigned long *)low)[index] = hspv_hart_guest_id(glue_cpu());
	return error;
}
