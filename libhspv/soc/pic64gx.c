/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Microchip PIC64GX, from its HSS and bare-metal HAL. Their MPUs, segment registers, cache, system
 * registers and interrupts are the PolarFire SoC's, and HSS sets up the Curiosity Kit's DRAM
 * windows and ways as it does the Icicle's.
 */
#include "soc/polarfire.h"

static const char *const compatible[] = { "microchip,pic64gx", NULL };

/* The PMP's granule is not known. */
const struct hspv_soc hspv_soc_pic64gx = {
	.name = "PIC64GX",
	.compatible = compatible,
	.pmp_entries = 16,
	.clint = HSPV_SIFIVE_CLINT,
	.blocks = hspv_polarfire_blocks,
	.aliases = hspv_polarfire_aliases,
	.cache = &hspv_polarfire_cache,
	.dma_filter = &hspv_polarfire_filter,
	.guard = &hspv_polarfire_guard,
};
