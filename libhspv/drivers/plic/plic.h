/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The PLIC's run-time half. plic.c drives it for the firmware, filter.c gives each partition its
 * own part of it, and virtual.c adds emulated devices' interrupts.
 */
#ifndef HSPV_DRIVERS_PLIC_PLIC_H
#define HSPV_DRIVERS_PLIC_PLIC_H

#include "core/mmio.h"
#include "drivers/plic/registers.h"

/* A guest's access. Foreign bits read as zero and ignore writes, as drivers set up every source. */
hspv_mmio_handler hspv_plic_access;

#endif
