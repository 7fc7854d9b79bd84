/* SPDX-License-Identifier: BSD-2-Clause */
/* Microchip PolarFire SoC, from its MSS Technical Reference Manual and bare-metal HAL. */
#include "soc/polarfire.h"

static const char *const compatible[] = { "microchip,mpfs", NULL };

const struct hspv_soc_block hspv_polarfire_blocks[] = {
	HSPV_SIFIVE_ZERO_DEVICE,
	{ { 0x20005000, 0x20006000 }, "the MPU and segment registers" },
	{ { 0 }, NULL },
};

/* What the windows below show. */
enum {
	DRAM,
	PERIPHERALS
};

/* The offsets are those that HSS sets on the Icicle: every window starts at the same byte. */
const struct hspv_soc_alias hspv_polarfire_aliases[] = {
	{ { 0x0080000000, 0x00c0000000 }, DRAM, 0, 0x20005d00 }, /* Cached. */
	{ { 0x1000000000, 0x1400000000 }, DRAM, 0, 0x20005d04 },
	{ { 0x00c0000000, 0x00d0000000 }, DRAM, 0, 0x20005e08 }, /* Not cached. */
	{ { 0x1400000000, 0x1800000000 }, DRAM, 0, 0x20005e0c },
	{ { 0x00d0000000, 0x00e0000000 }, DRAM, 0, 0x20005e10 }, /* Write-combining. */
	{ { 0x1800000000, 0x1c00000000 }, DRAM, 0, 0x20005e14 },
	/* APBBUS_CR puts each of these devices at one of two addresses. */
	{ { 0x20000000, 0x20002000 }, PERIPHERALS, 0, 0 },
	{ { 0x28000000, 0x28002000 }, PERIPHERALS, 0, 0 },
	{ { 0x20100000, 0x20200000 }, PERIPHERALS, 0x100000, 0 },
	{ { 0x28100000, 0x28200000 }, PERIPHERALS, 0x100000, 0 },
	{ { 0 }, 0, 0, 0 },
};

/* All devices but the PDMA come through the front port, which picks one of four masks at random. */
static const struct hspv_soc_cache_master cache_masters[] = { { 0, 1, 0x03000000 },
							      { 1, 4, 0 },
							      { 0 } };

/* HSS enables 12 ways, and runs from ways 8 to 11. */
const struct hspv_soc_cache hspv_polarfire_cache = {
	.first_hart_mask = 5,
	.harts = 5,
	.enabled_ways = 12,
	.usable = 0x00ff,
	.zero_device = HSPV_SIFIVE_ZERO_RANGE,
	.dma = cache_masters,
};

/* The PDMA has no MPU. What is behind a fabric interface (FIC) depends on the bitstream. */
static const struct hspv_soc_master masters[] = {
	{ "fic0", 0, 16, 0 },
	{ "fic1", 1, 16, 0 },
	{ "fic2", 2, 8, 0 },
	{ "crypto", 3, 4, 0 },
	{ "gem0", 4, 8, 0x20110000 },
	{ "gem1", 5, 8, 0x20112000 },
	{ "usb", 6, 4, 0x20201000 },
	{ "mmc", 7, 4, 0x20008000 },
	{ "scb", 8, 8, 0x37020000 },
	{ "trace", 9, 2, 0 },
	{ NULL, 0, 0, 0 },
};

/* The MPUs' violations are one cause of the maintenance interrupt, which is source 99. */
const struct hspv_soc_filter hspv_polarfire_filter = { &hspv_polarfire_mpu, 0x20005000, 99,
						       masters };

/* A device has the same bit in SUBBLK_CLOCK_CR and in SOFT_RESET_CR. */
/* clang-format off */
#define CONTROLS(bit, device) { 0x84, 1U << (bit), 1U << (bit), device }, { 0x88, 1U << (bit), 0, device }

static const struct hspv_soc_field fields[] = {
	CONTROLS(1, 0x20110000), CONTROLS(2, 0x20112000),				/* Ethernet */
	CONTROLS(3, 0x20008000),							/* MMC */
	CONTROLS(4, 0x20125000),							/* Timer */
	CONTROLS(5, 0x20000000), CONTROLS(6, 0x20100000), CONTROLS(7, 0x20102000),	/* UARTs */
	CONTROLS(8, 0x20104000), CONTROLS(9, 0x20106000),
	CONTROLS(10, 0x20108000), CONTROLS(11, 0x20109000),				/* SPI */
	CONTROLS(12, 0x2010a000), CONTROLS(13, 0x2010b000),				/* I2C */
	CONTROLS(14, 0x2010c000), CONTROLS(15, 0x2010d000),				/* CAN */
	CONTROLS(16, 0x20201000),							/* USB */
	CONTROLS(18, 0x20124000),							/* RTC */
	CONTROLS(19, 0x21000000),							/* QSPI */
	CONTROLS(20, 0x20120000), CONTROLS(21, 0x20121000), CONTROLS(22, 0x20122000),	/* GPIO */
	{ 0x118c, UINT32_MAX, 0, 0x2000318c },		/* The mailbox's interrupt */
	{ 0 },
};
/* clang-format on */

/*
 * The first page also has the MPU's violation status, the pin multiplexers and APBBUS_CR. The
 * second has the harts' resets and boot addresses.
 */
const struct hspv_soc_guard hspv_polarfire_guard = { { 0x20002000, 0x20004000 }, fields };

const struct hspv_soc hspv_soc_polarfire = {
	.name = "PolarFire SoC",
	.compatible = compatible,
	.pmp_entries = 16,
	.pmp_granule = 4,
	.clint = HSPV_SIFIVE_CLINT,
	.blocks = hspv_polarfire_blocks,
	.aliases = hspv_polarfire_aliases,
	.cache = &hspv_polarfire_cache,
	.dma_filter = &hspv_polarfire_filter,
	.guard = &hspv_polarfire_guard,
};
