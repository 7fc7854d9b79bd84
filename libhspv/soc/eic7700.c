/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * ESWIN EIC7700, from OpenSBI's code for it and a published boot log. Its harts speculate into
 * holes in the address map and take bus errors, unless locked entries deny those to M-mode too.
 * OpenSBI locks entries 2 and 6 for that, after the firmware has probed the PMP. Entry 6 denies
 * the lowest 512 GiB, so each hart must spend some of the five free entries before it on what
 * M-mode itself reaches: the firmware, its devices and every partition's RAM. The planner has no
 * such entries.
 */
#include "soc/socs.h"

static const char *const compatible[] = { "eswin,eic7700", NULL };

const struct hspv_soc hspv_soc_eic7700 = {
	.name = "EIC7700",
	.compatible = compatible,
	.pmp_entries = 8,
	.pmp_granule = 4096,
	.unsupported = "the EIC7700 needs locked PMP entries against speculative bus errors, and "
		       "they would shut the firmware out of RAM and devices",
};
