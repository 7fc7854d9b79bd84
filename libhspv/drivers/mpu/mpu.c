/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The PolarFire SoC's memory protection units, as a DMA filter. Each AXI master has one, with a few
 * slots that each hold a NAPOT window. After boot the caller holds the filter's lock, which also
 * protects VIOLATION_ENABLE, a register that all masters share.
 */
#include <hspv/dma.h>

#include "base/list.h"

#define MASTER_STRIDE 0x100U
#define STATUS 0x80U
#define STATUS_ADDRESS ((UINT64_C(1) << 38) - 1)
#define STATUS_WRITE (UINT64_C(1) << 38)

#define ENTRY_FIXED_ONES UINT64_C(0x1ff) /* No window is smaller than 4 KiB. */
#define ENTRY_RIGHTS_SHIFT 56
#define ENTRY_NAPOT (UINT64_C(3) << 59)
#define ENTRY_LOCKED (UINT64_C(1) << 63)

/* In the system registers. Each MPU has one bit in the first two. */
#define VIOLATION_STATUS 0x200020f0U
#define VIOLATION_ENABLE 0x200020f4U
#define MAINTENANCE_ENABLE 0x20002140U
#define MAINTENANCE_MPU 0x2U

/* A register that does not answer reads as 0. */
static uint64_t get(const struct hspv_dma_unit *unit, uint64_t address, unsigned int width)
{
	uint64_t value;

	return unit->port->read(unit->port->context, address, width, &value) ? value : 0;
}

/* Writes a register, and checks that all but its @ignored bits read back. */
static bool set(const struct hspv_dma_unit *unit, uint64_t address, unsigned int width,
		uint64_t value, uint64_t ignored)
{
	bool written = unit->port->write(unit->port->context, address, width, value);
	uint64_t found = get(unit, address, width);

	return written && (!((found ^ value) & ~ignored) || (unit->emulated && !found));
}

static uint64_t block_of(const struct hspv_dma_unit *unit, const struct hspv_dma_master *master)
{
	return unit->filter->base + MASTER_STRIDE * master->id;
}

static unsigned int locked_slots(const struct hspv_dma_unit *unit,
				 const struct hspv_dma_master *master)
{
	unsigned int count = 0;

	for (uint32_t slot = 0; slot < master->slots; slot++)
		count += (get(unit, block_of(unit, master) + 8 * slot, 8) & ENTRY_LOCKED) != 0;
	return count;
}

/* The address is encoded as in a PMP's NAPOT entry: its trailing ones give the size. */
static uint64_t entry_for(const struct hspv_dma_window *window)
{
	return ENTRY_NAPOT | (uint64_t)window->rights << ENTRY_RIGHTS_SHIFT |
	       (window->range.base + hspv_range_size(window->range) / 2 - 1) >> 2;
}

/*
 * Every slot is written, as the earlier boot stage leaves them allowing everything. A blocked
 * master's interrupt is turned off, so one that keeps trying takes no hart's time.
 */
static bool set_open(const struct hspv_dma_unit *unit, const struct hspv_dma_master *master,
		     bool open)
{
	uint64_t bit = UINT64_C(1) << master->id, others = get(unit, VIOLATION_ENABLE, 4) & ~bit;
	bool taken = true;

	for (uint32_t slot = 0; slot < master->slots; slot++) {
		uint64_t entry =
			open && slot < master->window_count ? entry_for(&master->windows[slot]) : 0;

		taken = set(unit, block_of(unit, master) + 8 * slot, 8, entry, ENTRY_FIXED_ONES) &&
			taken;
	}
	(void)unit->port->write(unit->port->context, VIOLATION_STATUS, 4, bit);
	return set(unit, VIOLATION_ENABLE, 4, open ? others | bit : others, 0) && taken;
}

static const char *apply(const struct hspv_dma_unit *unit)
{
	hspv_for_each(master, unit->filter->masters, unit->filter->master_count)
		if (!set_open(unit, master, true))
			return master->name;
	return set(unit, MAINTENANCE_ENABLE, 4, get(unit, MAINTENANCE_ENABLE, 4) | MAINTENANCE_MPU,
		   0)
		       ? NULL
		       : "the violation interrupt";
}

static bool next_violation(const struct hspv_dma_unit *unit, struct hspv_dma_violation *violation)
{
	uint64_t flagged = get(unit, VIOLATION_STATUS, 4) & get(unit, VIOLATION_ENABLE, 4);

	hspv_for_each(master, unit->filter->masters, unit->filter->master_count) {
		uint64_t status;

		if (!(flagged >> master->id & 1))
			continue;
		status = get(unit, block_of(unit, master) + STATUS, 8);
		*violation = (struct hspv_dma_violation){ status & STATUS_ADDRESS, master->id,
							  (status & STATUS_WRITE) != 0 };
		return unit->port->write(unit->port->context, VIOLATION_STATUS, 4,
					 UINT64_C(1) << master->id);
	}
	return false;
}

const struct hspv_dma_driver hspv_polarfire_mpu = {
	.name = "the MPU",
	.granule = 4096,
	.limit = UINT64_C(1) << 38,
	.napot = true,
	.locked_slots = locked_slots,
	.apply = apply,
	.set_open = set_open,
	.next_violation = next_violation,
};
