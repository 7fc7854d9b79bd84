/* SPDX-License-Identifier: BSD-2-Clause */
/* SiFive FU740, from the Freedom E SDK's description of the HiFive Unmatched. */
#include "drivers/sifive/sifive.h"
#include "soc/socs.h"

static const char *const compatible[] = { "sifive,fu740", "sifive,fu740-c000", NULL };

static const struct hspv_soc_block blocks[] = {
	{ HSPV_SIFIVE_CLINT, "the CLINT" },
	{ { 0x03000000, 0x03100000 }, "the DMA engine that Linux's tree omits" },
	HSPV_SIFIVE_ZERO_DEVICE,
	{ { 0 }, NULL },
};

const struct hspv_soc hspv_soc_fu740 = {
	.name = "FU740",
	.compatible = compatible,
	.pmp_entries = 8,
	.pmp_granule = 4096,
	.clint = HSPV_SIFIVE_CLINT,
	.blocks = blocks,
	.driver = &hspv_fu740_driver,
};
