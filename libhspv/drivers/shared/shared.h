/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A shared controller is a block of clock gates, resets or pins that one partition needs, but that
 * also controls the devices of others. The firmware mediates it, and filters each store. A SoC's
 * table describes a simple one by its fields; for any other it names a driver with these
 * operations.
 */
#ifndef HSPV_DRIVERS_SHARED_SHARED_H
#define HSPV_DRIVERS_SHARED_SHARED_H

#include "core/mmio.h"

struct hspv_shared_ops {
	/* Optional, at boot. False if a register does not answer or does not settle. */
	bool (*apply)(const struct hspv_cpu *cpu);
	/* Performs a 32-bit store to hspv_plan.guard.page, by a partition that has that address. */
	hspv_mmio_handler *store;
	/*
	 * Optional: registers that a boot loader uses though no tree gives them to its partition,
	 * and the handler that stands in for them.
	 */
	struct hspv_range stub;
	hspv_mmio_handler *access_stub;
};

/*
 * Changes the bits @mask of a 32-bit register, by a read and a write. It takes no lock: after boot
 * only the controller's owner writes there, and it cannot change the other bits.
 */
bool hspv_shared_write_bits(const struct hspv_cpu *cpu, uint64_t address, uint32_t mask,
			    uint64_t value);

/* Performs the part of a store that falls on the bits @mask. */
enum hspv_access_result hspv_shared_store(const struct hspv_cpu *cpu,
					  const struct hspv_access *access, uint32_t mask);

#endif
