/* SPDX-License-Identifier: BSD-2-Clause */
/* StarFive JH7110, from Linux's tree for the VisionFive 2 and a published boot log. */
#include <stddef.h>

#include "soc/socs.h"

static const char *const compatible[] = { "starfive,jh7110", NULL };

/* Whether its DRAM has an alias is not known. */
const struct hspv_soc hspv_soc_jh7110 = {
	.name = "JH7110",
	.compatible = compatible,
	.pmp_entries = 8,
	.pmp_granule = 4096,
	.clint = HSPV_SIFIVE_CLINT,
};
