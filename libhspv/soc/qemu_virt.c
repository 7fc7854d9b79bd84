/* SPDX-License-Identifier: BSD-2-Clause */
/* QEMU's virt machine, from the memory map in its hw/riscv/virt.c. */
#include "soc/socs.h"

static const char *const compatible[] = { "riscv-virtio", NULL };

/* Gaps that hold nothing, so that one PMP entry may span them. */
static const struct hspv_range empty[] = {
	{ 0x10000100, 0x10001000 }, /* After the UART. */
	{ 0x10009000, 0x10100000 }, /* After the virtio transports. */
	{ 0x10100018, 0x20000000 }, /* After fw_cfg. */
	{ 0x24000000, 0x30000000 }, /* After the flash, but for the tree's IMSICs. */
	{ 0 },
};

const struct hspv_soc hspv_soc_qemu_virt = {
	.name = "QEMU virt",
	.compatible = compatible,
	.pmp_entries = 16,
	.pmp_granule = 4,
	.empty = empty,
};
