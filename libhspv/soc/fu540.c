/* SPDX-License-Identifier: BSD-2-Clause */
/* SiFive FU540, from the Freedom E SDK's description of the HiFive Unleashed. */
#include "drivers/sifive/sifive.h"
#include "soc/socs.h"

/* QEMU's sifive_u names only the board. */
static const char *const compatible[] = { "sifive,fu540", "sifive,fu540-c000",
					  "sifive,hifive-unleashed-a00", NULL };

static const struct hspv_soc_block blocks[] = {
	{ HSPV_SIFIVE_CLINT, "the CLINT" },
	HSPV_SIFIVE_ZERO_DEVICE,
	{ { 0 }, NULL },
};

/* The way masks of the PDMA, ChipLink and Ethernet. Their only source is the Keystone monitor. */
static const struct hspv_soc_cache_master cache_masters[] = {
	{ 10, 1, 0x03000000 },
	{ 11, 9, 0 },
	{ 20, 1, 0x10090000 },
	{ 0 },
};

/* SiFive's first-stage loader leaves the last way off. */
static const struct hspv_soc_cache cache = {
	.first_hart_mask = 0,
	.harts = 5,
	.enabled_ways = 15,
	.usable = 0x7fff,
	.zero_device = HSPV_SIFIVE_ZERO_RANGE,
	.dma = cache_masters,
};

/* The PMP's granule is not known. */
const struct hspv_soc hspv_soc_fu540 = {
	.name = "FU540",
	.compatible = compatible,
	.pmp_entries = 8,
	.clint = HSPV_SIFIVE_CLINT,
	.blocks = blocks,
	.cache = &cache,
	.driver = &hspv_fu540_driver,
};
