/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What a device tree does not say about a SoC: one constant table each.
 *
 * Use designated initialisers, as the structures grow. A BSP's tables are tried before the
 * library's.
 */
#ifndef HSPV_SOC_H
#define HSPV_SOC_H

#include <hspv/dma.h>

#ifdef __cplusplus
extern "C" {
#endif

/** hspv_soc.pmp_entries of a SoC whose harts have no PMP. */
#define HSPV_SOC_NO_PMP 0xff

/** A block that no partition may have, whether or not the tree describes it. */
struct hspv_soc_block {
	struct hspv_range range;
	const char *name;
};

/** One of several windows on the same memory or devices. */
struct hspv_soc_alias {
	struct hspv_range window;
	uint8_t space;	 /**< Windows with the same number show the same thing. */
	uint64_t offset; /**< Of the window's first byte in that thing. */
	/** The address of a PolarFire SEG register that moves the window, or 0. */
	uint64_t segment;
};

/** A master of the SoC's DMA filter. */
struct hspv_soc_master {
	const char *name; /**< As `hspv,dma-master` names it. */
	uint16_t id, slots;
	uint64_t device; /**< An address in the first window of its device, or 0 if that varies. */
};

/** A DMA filter that the tree does not describe. */
struct hspv_soc_filter {
	const struct hspv_dma_driver *driver;
	uint64_t base;
	uint32_t source;
	const struct hspv_soc_master *masters;
};

/** Way masks of DMA masters. */
struct hspv_soc_cache_master {
	uint16_t first, count;
	uint64_t device; /**< As above; 0 for all the devices that have no entry. */
};

/** A SiFive composable cache. The table names every one of its way masks. */
struct hspv_soc_cache {
	/** Hart h has the masks from @first_hart_mask + 2h: data, then instructions. */
	uint8_t first_hart_mask, harts;
	/**
	 * What the usual boot loader leaves, for a tool or emulator that cannot read it. If some of
	 * those ways are not usable, it is taken to run from them, and no more are enabled.
	 */
	uint8_t enabled_ways;
	uint32_t usable;
	struct hspv_range zero_device; /**< Cacheable addresses with no memory behind them. */
	const struct hspv_soc_cache_master *dma;
};

/** Bits of a 32-bit register that control one device. */
struct hspv_soc_field {
	uint16_t offset;
	uint32_t mask;
	uint32_t running; /**< Their value while the device works. */
	uint32_t device;  /**< An address in its first window. */
};

/** A page that one partition needs, but that also controls others' devices or the firmware's. */
struct hspv_soc_guard {
	struct hspv_range page;
	const struct hspv_soc_field *fields; /**< Any other bit cannot be written. */
};

/** Code that guards a SoC's shared registers, where a hspv_soc_guard cannot describe them. */
struct hspv_soc_driver;
/** For the clocks, resets and pins of the JH7110. */
extern const struct hspv_soc_driver hspv_jh7110_driver;

/** Every array ends with a zeroed element, and may be NULL. */
struct hspv_soc {
	const char *name;
	/** The table applies if the root node is compatible with any of these. */
	const char *const *compatible;
	/** PMP entries and granule (bytes) of the S-mode harts. 0 where unknown. */
	uint8_t pmp_entries;
	uint32_t pmp_granule;
	/** Where its CLINT is, for a tool to add to a tree that omits it. Empty where unknown. */
	struct hspv_range clint;
	const struct hspv_soc_block *blocks;
	/** The windows do not overlap. */
	const struct hspv_soc_alias *aliases;
	/**
	 * Ranges that hold nothing but what the tree describes. One PMP entry may span the unused
	 * parts. List only what a manual calls reserved: DRAM aliases hide in such gaps.
	 */
	const struct hspv_range *empty;
	/** Without it, cache ways need `hspv,cache-masters`, and there is no scratchpad. */
	const struct hspv_soc_cache *cache;
	const struct hspv_soc_filter *dma_filter;
	const struct hspv_soc_guard *guard;
	const struct hspv_soc_driver *driver; /**< In place of @guard. */
	/** If set, the SoC is refused with this message. */
	const char *unsupported;
};

/** The tables that come with the library, ending with NULL. */
extern const struct hspv_soc *const hspv_socs[];

/** A BSP's own, in the same form. The files in HSPV_SOC_SOURCES define it: see docs/porting.md. */
extern const struct hspv_soc *const hspv_bsp_socs[];

#ifdef __cplusplus
}
#endif

#endif
