/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * StarFive JH7100, from Linux's tree for the VisionFive and published boot logs.
 *
 * Its LIM is gone once the boot code has enabled all ways, so a pager has no trusted memory. The
 * tree's uncached DMA pool lies in the alias below, and goes to the remainder.
 */
#include "soc/socs.h"

static const char *const compatible[] = { "starfive,jh7100", NULL };

/* By the tree's dma-ranges, 0x107a000000 is 0xfa000000. That offset is assumed for all DRAM. */
static const struct hspv_soc_alias aliases[] = {
	{ { 0x0080000000, 0x0280000000 }, 0, 0, 0 },
	{ { 0x1000000000, 0x1200000000 }, 0, 0, 0 },
	{ { 0 }, 0, 0, 0 },
};

/* The number of PMP entries is not known. */
const struct hspv_soc hspv_soc_jh7100 = {
	.name = "JH7100",
	.compatible = compatible,
	.pmp_granule = 4096,
	.clint = HSPV_SIFIVE_CLINT,
	.aliases = aliases,
};
