/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A SoC table from outside the library: see docs/porting.md. The SoC is made up. It is QEMU's virt
 * machine under another name, with one virtio transport standing in for a key store.
 */
#include <hspv/soc.h>
#include <stddef.h>

static const char *const compatible[] = { "example,soc1", NULL };

static const struct hspv_soc_block blocks[] = {
	{ .range = { 0x10008000, 0x10009000 }, .name = "the key store" },
	{ .name = NULL },
};

static const struct hspv_range empty[] = {
	{ 0x10000100, 0x10001000 }, /* After the UART. */
	{ 0 },
};

static const struct hspv_soc soc1 = {
	.name = "Example SoC1",
	.compatible = compatible,
	.pmp_entries = 16,
	.pmp_granule = 4,
	.blocks = blocks,
	.empty = empty,
};

const struct hspv_soc *const hspv_bsp_socs[] = { &soc1, NULL };
