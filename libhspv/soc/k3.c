/* SPDX-License-Identifier: BSD-2-Clause */
/* SpacemiT K3, from SpacemiT's OpenSBI, Linux's trees and clock driver, and a boot log. */
#include "drivers/spacemit/spacemit.h"

static const char *const compatible[] = { "spacemit,k3", NULL };

static const struct hspv_soc_block blocks[] = {
	HSPV_SPACEMIT_BLOCKS,
	/* Linux's tree ends the CLINT's `reg` before them. */
	{ { 0xe0820000, 0xe0828000 }, "the harts' timers" },
	/* Linux's tree gives them 64 KiB in `reg`, but 4 MiB by its index bits. */
	{ { 0xf1000000, 0xf1400000 }, "the machine-level interrupt files" },
	{ { 0 }, NULL },
};

/* Whether DRAM has aliases is not known, and the driver warns of that. */
const struct hspv_soc hspv_soc_k3 = {
	.name = "K3",
	.compatible = compatible,
	.pmp_entries = 16,
	.pmp_granule = 4096,
	.blocks = blocks,
	.driver = &hspv_k3_driver,
};
