/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The PMU extension's event_get_info. Each entry is copied in and its answer out, so the SBI
 * implementation never gets a guest's address.
 */
#include "core/event_info.h"

#include "base/sbi.h"
#include "core/guest.h"

/* An entry holds a 32-bit event, a 32-bit answer and 64 bits of data. */
#define ENTRY_SIZE 16U
#define ENTRY_ANSWER 4U
#define ENTRY_DATA 8U
#define MAX_ENTRIES 256U /* The call must end in bounded time. Linux asks about 52. */

long hspv_event_info(struct hspv_cpu *cpu, const struct hspv_regs *regs)
{
	uint64_t address = regs->x[HSPV_A0], count = regs->x[HSPV_A2], event, data;
	const struct hspv_port *port = cpu->port;

	if (!port->counts_event)
		return HSPV_SBI_NOT_SUPPORTED;
	if (regs->x[HSPV_A3] || !count || count > MAX_ENTRIES || address % ENTRY_SIZE)
		return HSPV_SBI_INVALID_PARAM;
	if (regs->x[HSPV_A1] ||
	    !hspv_partition_has_ram(cpu->partition, address, count * ENTRY_SIZE, HSPV_RW))
		return HSPV_SBI_INVALID_ADDRESS;
	for (; count; count--, address += ENTRY_SIZE)
		if (!hspv_guest_read(cpu, address, 4, &event) ||
		    !hspv_guest_read(cpu, address + ENTRY_DATA, 8, &data) ||
		    !hspv_guest_write(cpu, address + ENTRY_ANSWER, 4,
				      port->counts_event(port->context, (uint32_t)event, data)))
			return HSPV_SBI_FAILED;
	return HSPV_SBI_OK;
}
