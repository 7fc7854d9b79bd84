/* SPDX-License-Identifier: BSD-2-Clause */
/* What a device tree does not say about a SoC: one constant table each. */
#ifndef HSPV_SOC_H
#define HSPV_SOC_H

#include <hspv/range.h>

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
};

/** The tables that come with the library, ending with NULL. */
extern const struct hspv_soc *const hspv_socs[];

/** A BSP's own, in the same form. The files in HSPV_SOC_SOURCES define it: see docs/porting.md. */
extern const struct hspv_soc *const hspv_bsp_socs[];

#ifdef __cplusplus
}
#endif

#endif
