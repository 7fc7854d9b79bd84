/* SPDX-License-Identifier: BSD-2-Clause */
/* Adds the devices' NMIs to OpenSBI's software events, and clears a hart's for a restart. */
#include <sbi/sbi_ecall.h>
#include <sbi/sbi_sse.h>
#include <sbi/sbi_trap.h>

#include "glue.h"

/*
 * The SBI's local events: RAS, double trap, PMU overflow, low-priority RAS and software. They are
 * numbers here because OpenSBI's releases name them differently.
 */
static const u32 local_events[] = { 0x00000000, 0x00000001, 0x00010000, 0x00100000, 0xffff0000 };

/* OpenSBI gives every hart the same events, so this is the most that any partition has. */
static u32 device_events;

static void enabled(u32 event)
{
	hspv_hart_event(glue_cpu(), event, HSPV_EVENT_ENABLED);
}

static void disabled(u32 event)
{
	hspv_hart_event(glue_cpu(), event, HSPV_EVENT_DISABLED);
}

static void completed(u32 event)
{
	hspv_hart_event(glue_cpu(), event, HSPV_EVENT_COMPLETED);
}

int glue_add_events(void)
{
	static const struct sbi_sse_cb_ops callbacks = { .enable_cb = enabled,
							 .disable_cb = disabled,
							 .complete_cb = completed };
	int error = 0;

	for (u32 owner = 0; owner < hspv_glue.plan.partition_count; owner++)
		device_events = MAX(device_events, hspv_glue.plan.partitions[owner].nmi_count);
	/* OpenSBI searches from the last one added. */
	for (u32 index = device_events; HSPV_WITH_NMI && index && !error; index--)
		error = glue_add_event(HSPV_EVENT_FIRST_DEVICE + index - 1, &callbacks);
	return error;
}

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

void glue_forget_events(void)
{
	sbi_sse_hart_unmask();
	for (unsigned int i = 0; i < array_size(local_events); i++)
		forget_event(local_events[i]);
	for (u32 index = 0; index < device_events; index++)
		forget_event(HSPV_EVENT_FIRST_DEVICE + index);
	sbi_sse_hart_mask();
}
