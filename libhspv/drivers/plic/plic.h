/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The PLIC's run-time half. plic.c drives it for the firmware, filter.c gives each partition its
 * own part of it, and virtual.c adds emulated devices' interrupts.
 */
#ifndef HSPV_DRIVERS_PLIC_PLIC_H
#define HSPV_DRIVERS_PLIC_PLIC_H

#include "core/mmio.h"
#include "core/module.h"
#include "drivers/plic/registers.h"

/* A guest's access. Foreign bits read as zero and ignore writes, as drivers set up every source. */
hspv_mmio_handler hspv_plic_access;
/* The same, for a register of which the guest has no bit. */
hspv_mmio_handler hspv_plic_ignore;

/* The state of hspv_plic_module. */
struct hspv_plic_state {
	struct hspv_mmio mmio;
	/* Optional: hears of each ignored access to the enable words or the page of a @context. */
	void (*ignored_context)(struct hspv_cpu *cpu, uint64_t context);
};

extern const struct hspv_module_ops hspv_plic_module;

#endif
