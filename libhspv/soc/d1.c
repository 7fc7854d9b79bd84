/* SPDX-License-Identifier: BSD-2-Clause */
/* Allwinner D1 and D1s, from the open C906 core and published boot logs. They have one hart. */
#include "soc/socs.h"

static const char *const compatible[] = { "allwinner,sun20i-d1", "allwinner,sun20i-d1s", NULL };

const struct hspv_soc hspv_soc_d1 = {
	.name = "D1",
	.compatible = compatible,
	.pmp_entries = 8,
	.pmp_granule = 4096,
	.clint = { 0x14000000, 0x14010000 },
};
