/* SPDX-License-Identifier: BSD-2-Clause */
/* StarFive JH7110, from Linux's and U-Boot's trees for the VisionFive 2, and U-Boot's manual. */
#include "soc/socs.h"

static const char *const compatible[] = { "starfive,jh7110", NULL };

/* DRAM has two windows. The second is not cached. */
static const struct hspv_soc_alias aliases[] = {
	{ { 0x040000000, 0x240000000 }, 0, 0, 0 },
	{ { 0x240000000, 0x440000000 }, 0, 0, 0 },
	{ { 0 }, 0, 0, 0 },
};

/* Which way mask belongs to which hart is not known, so there is no table of the cache. */
const struct hspv_soc hspv_soc_jh7110 = {
	.name = "JH7110",
	.compatible = compatible,
	.pmp_entries = 8,
	.pmp_granule = 4096,
	.clint = HSPV_SIFIVE_CLINT,
	.aliases = aliases,
	.driver = &hspv_jh7110_driver,
};
