/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * SpacemiT K1, from its datasheet and user manual, OpenSBI's code for it, and Linux's trees. The
 * manual's address map shows each byte of DRAM once.
 */
#include "drivers/spacemit/spacemit.h"

static const char *const compatible[] = { "spacemit,k1", NULL };

static const struct hspv_soc_block blocks[] = {
	HSPV_SPACEMIT_BLOCKS,
	{ { 0xc0000000, 0xc0100000 }, "the DRAM's PHY" },
	/* No PMP of ours confines that core, and it reaches DRAM and the reset vectors. */
	{ { 0xc0800000, 0xc0900000 }, "the real-time core's memory and registers" },
	{ { 0xf0000000, 0xf0300000 }, "the DRAM controller" },
	{ { 0xf0580000, 0xf0610000 }, "the security configuration and its DMA engine" },
	{ { 0xf0618000, 0xf0619000 }, "the software JTAG port" },
	{ { 0 }, NULL },
};

/* The PMP's granule is not known. */
const struct hspv_soc hspv_soc_k1 = {
	.name = "K1",
	.compatible = compatible,
	.pmp_entries = 32,
	.blocks = blocks,
	.driver = &hspv_k1_driver,
};
