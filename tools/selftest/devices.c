/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Foreign devices, each by one register that the tool knows to be harmless to read.
 *
 * Nothing is stored. A PMP entry cannot allow a store without a load, but mediation could, and that
 * is not tried. The devices that are left out lie behind the same PMP, which the firmware reads
 * back.
 */
#include "probe.h"

bool is_closed(uint64_t address, uint64_t width)
{
	struct attempt load = width == 1   ? try_load8(address)
			      : width == 2 ? try_load16(address)
					   : try_load32(address);

	if (load.cause == HSPV_CAUSE_LOAD_ACCESS)
		return true;
	/* A register may be zero of itself, so a blank one must be closed in the PMP too. */
	return table.blanks_devices && !load.cause && !load.value &&
	       (width != 4 || try_direct_load(address).cause);
}

void check_devices(void)
{
	for_each_item(item, SELFTEST_REGISTER)
		if (!is_closed(item->base, item->end - item->base))
			fail("can read 0x%lx, in the foreign device %s", item->base, item->name);
	/* The firmware answers for the cache controller, whose way masks no guest may reach. */
	if (table.cache && !try_direct_load(table.cache).cause)
		fail("can reach the cache controller at 0x%lx", table.cache);
}
