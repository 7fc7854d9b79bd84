/* SPDX-License-Identifier: BSD-2-Clause */
/* What OpenSBI keeps of a hart across a stop, which a restarted partition must not find. */
#include <sbi/sbi_ecall.h>
#include <sbi/sbi_hart.h>
#include <sbi/sbi_sse.h>
#include <sbi/sbi_trap.h>

#include "glue.h"

/* RAS, double trap, PMU overflow, low-priority RAS and software. Releases name them differently. */
static const u32 local_events[] = { 0x00000000, 0x00000001, 0x00010000, 0x00100000, 0xffff0000 };

/* No call clears a pending event, so it is delivered to a frame that is thrown away. */
static void forget_event(u32 event)
{
	unsigned long defaults[2] = { 0 };
	struct sbi_ecall_return ignored;
	struct sbi_trap_regs frame = { 0 };

	sbi_sse_register(event, 0, 0);
	sbi_sse_write_attrs(event, SBI_SSE_ATTR_PRIO, array_size(defaults), (unsigned long)defaults,
			    0);
	if (sbi_sse_enable(event))
		return;
	sbi_sse_process_pending_events(&frame);
	sbi_sse_complete(&frame, &ignored);
	sbi_sse_disable(event);
	sbi_sse_unregister(event);
}

void glue_hart_reset(void *context)
{
	if (sbi_hart_has_extension(sbi_scratch_thishart_ptr(), SBI_HART_EXT_SSTC))
		csr_write(CSR_STIMECMP, -1UL);
	sbi_sse_hart_unmask();
	for (unsigned int i = 0; i < array_size(local_events); i++)
		forget_event(local_events[i]);
	sbi_sse_hart_mask();
}
