/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A BSP's SoC table and DMA driver, written for release 0.1.0. The SoC is made up: it is QEMU's
 * virt machine, where one virtio transport stands in for a key store and another for a DMA filter.
 * That filter confines nothing on QEMU. host.c stands in for its registers, to watch the driver.
 */
#include <hspv/soc.h>
#include <stddef.h>

enum {
	FILTER_ID = 0x00,
	FILTER_ACKNOWLEDGE = 0x64,
	FILTER_VIOLATION = 0x60,
	FILTER_OPEN = 0x14
};

#define FILTER_MAGIC 0x74726976

static bool get(const struct hspv_dma_unit *unit, uint64_t offset, uint64_t *value)
{
	return unit->port->read(unit->port->context, unit->filter->base + offset, 4, value);
}

static bool put(const struct hspv_dma_unit *unit, uint64_t offset, uint64_t value)
{
	return unit->port->write(unit->port->context, unit->filter->base + offset, 4, value);
}

/* FILTER_OPEN cannot be read, so the driver keeps a copy. */
static size_t memory_size(const struct hspv_dma_filter *filter)
{
	(void)filter;
	return sizeof(uint32_t);
}

static bool set_open(const struct hspv_dma_unit *unit, const struct hspv_dma_master *master,
		     bool open)
{
	uint32_t *bits = unit->memory;

	*bits = open ? *bits | 1U << master->id : *bits & ~(1U << master->id);
	return put(unit, FILTER_OPEN, *bits);
}

static const char *apply(const struct hspv_dma_unit *unit)
{
	const struct hspv_dma_master *masters = unit->filter->masters;
	uint64_t id;

	if (!get(unit, FILTER_ID, &id) || id != FILTER_MAGIC)
		return "its ID";
	for (uint32_t i = 0; i < unit->filter->master_count; i++)
		if (!set_open(unit, &masters[i], masters[i].window_count != 0))
			return masters[i].name;
	return NULL;
}

static bool next_violation(const struct hspv_dma_unit *unit, struct hspv_dma_violation *violation)
{
	uint64_t address;

	if (!get(unit, FILTER_VIOLATION, &address) || !address)
		return false;
	*violation = (struct hspv_dma_violation){ .address = address, .id = 0, .write = true };
	return put(unit, FILTER_ACKNOWLEDGE, 1);
}

static const struct hspv_dma_driver driver = {
	.name = "the BSP's filter",
	.granule = 0x1000,
	.limit = UINT64_C(1) << 38,
	.memory_size = memory_size,
	.apply = apply,
	.set_open = set_open,
	.next_violation = next_violation,
};

static const struct hspv_soc_master masters[] = {
	{ .name = "disk", .id = 0, .slots = 8, .device = 0x10001000 },
	{ .name = "spare", .id = 1, .slots = 8 },
	{ .name = NULL },
};

static const struct hspv_soc_filter filter = {
	.driver = &driver, .base = 0x10007000, .source = 7, .masters = masters
};

static const char *const compatible[] = { "example,released-soc", NULL };

static const struct hspv_soc_block blocks[] = {
	{ .range = { 0x10007000, 0x10008000 }, .name = "the DMA filter" },
	{ .range = { 0x10008000, 0x10009000 }, .name = "the key store" },
	{ .name = NULL },
};

static const struct hspv_soc_alias aliases[] = {
	{ .window = { 0x80000000, 0xc0000000 }, .space = 1 },
	{ .window = { 0x1080000000, 0x10c0000000 }, .space = 1 },
	{ .space = 0 },
};

static const struct hspv_range empty[] = { { 0x10000100, 0x10001000 }, { 0 } };

#ifndef SOC_NAME /* make-variables.txt sets it through HSPV_CFLAGS. */
#define SOC_NAME Released
#endif
#define QUOTE(text) #text
#define STRING(macro) QUOTE(macro)

static const struct hspv_soc soc = {
	.name = STRING(SOC_NAME),
	.compatible = compatible,
	.pmp_entries = 16,
	.pmp_granule = 4,
	.clint = { 0x2000000, 0x2010000 },
	.blocks = blocks,
	.aliases = aliases,
	.empty = empty,
	.dma_filter = &filter,
};

const struct hspv_soc *const hspv_bsp_socs[] = { &soc, NULL };
