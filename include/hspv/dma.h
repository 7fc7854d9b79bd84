/* SPDX-License-Identifier: BSD-2-Clause */
/* DMA filters: their part of the plan, and the one interface of their drivers. */
#ifndef HSPV_DMA_H
#define HSPV_DMA_H

#include <hspv/port.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A range that a master may reach, as HSPV_R and HSPV_W in @rights allow. */
struct hspv_dma_window {
	struct hspv_range range;
	uint8_t rights;
};

/** Some consecutive requester IDs of a filter, which have one owner. */
struct hspv_dma_master {
	const char *name;
	uint32_t id, id_count;
	uint32_t slots; /**< Windows that the filter has for it; 0 for any number. */
	uint8_t owner;	/**< HSPV_NOBODY: it has no windows, and so is blocked. */
	uint32_t window_count;
	const struct hspv_dma_window *windows;
};

/** One IOMMU or block of MPUs, and the masters behind it. */
struct hspv_dma_filter {
	const struct hspv_dma_driver *driver;
	uint64_t base;
	uint32_t source; /**< The PLIC source of its violations. */
	uint32_t master_count;
	struct hspv_dma_master *masters;
};

/** What a driver works with. One hart at a time calls it. */
struct hspv_dma_unit {
	const struct hspv_dma_filter *filter;
	const struct hspv_port *port;
	void *memory;  /**< Zeroed, private, 8-byte aligned, and at its physical address. */
	bool emulated; /**< A register may read as zero. */
};

/** An access that a filter has refused to the requester @id. */
struct hspv_dma_violation {
	uint64_t address;
	uint32_t id;
	bool write;
};

/** The limits and operations of one kind of filter. */
struct hspv_dma_driver {
	const char *name;
	/** Of the node that `iommus` and `iommu-map` point to. NULL if a SoC table names the
	 * filter. */
	const char *compatible;
	/** Windows are whole granules below the limit, and with @napot aligned powers of two. */
	uint64_t granule, limit;
	bool napot;
	/** Optional, while planning, when only port->read works: how many slots are locked. */
	unsigned int (*locked_slots)(const struct hspv_dma_unit *unit,
				     const struct hspv_dma_master *master);
	/** Optional: bytes of hspv_dma_unit.memory. */
	size_t (*memory_size)(const struct hspv_dma_filter *filter);
	/** Once: gives every master its windows and nothing else, and reads back. NULL, or what
	 * failed. */
	const char *(*apply)(const struct hspv_dma_unit *unit);
	/** Gives a master its windows, or takes them and silences it. False on failure. */
	bool (*set_open)(const struct hspv_dma_unit *unit, const struct hspv_dma_master *master,
			 bool open);
	/** Fetches and acknowledges one violation. False when there is none. */
	bool (*next_violation)(const struct hspv_dma_unit *unit,
			       struct hspv_dma_violation *violation);
};

/** The library's drivers. */
extern const struct hspv_dma_driver hspv_polarfire_mpu, hspv_riscv_iommu;

#ifdef __cplusplus
}
#endif

#endif
