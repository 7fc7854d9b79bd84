/* SPDX-License-Identifier: BSD-2-Clause */
/* SiFive FU540, from the Freedom E SDK's description of the HiFive Unleashed. */
#include <stddef.h>

#include "soc/socs.h"

/* QEMU's sifive_u names only the board. */
static const char *const compatible[] = { "sifive,fu540", "sifive,fu540-c000",
					  "sifive,hifive-unleashed-a00", NULL };

static const struct hspv_soc_block blocks[] = {
	{ HSPV_SIFIVE_CLINT, "the CLINT" },
	HSPV_SIFIVE_ZERO_DEVICE,
	{ { 0 }, NULL },
};

/* The PMP's granule is not known. */
const struct hspv_soc hspv_soc_fu540 = {
	.name = "FU540",
	.compatible = compatible,
	.pmp_entries = 8,
	.clint = HSPV_SIFIVE_CLINT,
	.blocks = blocks,
};
