/* SPDX-License-Identifier: BSD-2-Clause */
/* Microchip PolarFire SoC, from its MSS Technical Reference Manual and bare-metal HAL. */
#include <stddef.h>

#include "soc/socs.h"

static const char *const compatible[] = { "microchip,mpfs", NULL };

static const struct hspv_soc_block blocks[] = {
	HSPV_SIFIVE_ZERO_DEVICE,
	{ { 0x20005000, 0x20006000 }, "the MPU and segment registers" },
	{ { 0 }, NULL },
};

enum {
	DRAM,
	PERIPHERALS
};

/* The offsets are those that HSS sets on the Icicle: every window starts at the same byte. */
static const struct hspv_soc_alias aliases[] = {
	{ { 0x0080000000, 0x00c0000000 }, DRAM, 0, 0x20005d00 }, /* Cached. */
	{ { 0x1000000000, 0x1400000000 }, DRAM, 0, 0x20005d04 },
	{ { 0x00c0000000, 0x00d0000000 }, DRAM, 0, 0x20005e08 }, /* Not cached. */
	{ { 0x1400000000, 0x1800000000 }, DRAM, 0, 0x20005e0c },
	{ { 0x00d0000000, 0x00e0000000 }, DRAM, 0, 0x20005e10 }, /* Write-combining. */
	{ { 0x1800000000, 0x1c00000000 }, DRAM, 0, 0x20005e14 },
	/* APBBUS_CR puts each of these devices at one of two addresses. */
	{ { 0x20000000, 0x20002000 }, PERIPHERALS, 0, 0 },
	{ { 0x28000000, 0x28002000 }, PERIPHERALS, 0, 0 },
	{ { 0x20100000, 0x20200000 }, PERIPHERALS, 0x100000, 0 },
	{ { 0x28100000, 0x28200000 }, PERIPHERALS, 0x100000, 0 },
	{ { 0 }, 0, 0, 0 },
};

const struct hspv_soc hspv_soc_polarfire = {
	.name = "PolarFire SoC",
	.compatible = compatible,
	.pmp_entries = 16,
	.pmp_granule = 4,
	.clint = HSPV_SIFIVE_CLINT,
	.blocks = blocks,
	.aliases = aliases,
};
