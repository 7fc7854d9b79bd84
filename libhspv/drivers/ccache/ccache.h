/* SPDX-License-Identifier: BSD-2-Clause */
/* What the cache feature needs of the composable cache's driver at boot. */
#ifndef HSPV_DRIVERS_CCACHE_CCACHE_H
#define HSPV_DRIVERS_CCACHE_CCACHE_H

#include "core/state.h"
#include "drivers/ccache/registers.h"

/* Turns on the ways that the plan uses as cache. False if WayEnable does not read back. */
bool hspv_ccache_enable_ways(const struct hspv_cpu *cpu);

#endif
