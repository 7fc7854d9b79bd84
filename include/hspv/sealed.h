/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Sealed plans: made on a host, carried in the device tree, and applied by a firmware that needs no
 * planner. hspv_plan_make() takes a tree that carries one.
 */
#ifndef HSPV_SEALED_H
#define HSPV_SEALED_H

#include <hspv/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The property of the configuration node that carries the plan. */
#define HSPV_SEALED_PROPERTY "hspv,sealed-plan"
/** Of the format. */
#define HSPV_SEALED_VERSION 1U

/** Of enabled harts, RAM banks and reserved ranges together. A tree with more is not sealed. */
#define HSPV_MAX_FACTS 1024

/** What a hspv_fact is about. */
enum hspv_fact_kind {
	HSPV_FACT_HART,	    /**< An enabled hart, with its ID as the base. */
	HSPV_FACT_RAM,	    /**< A bank. */
	HSPV_FACT_RESERVED, /**< A range of /reserved-memory or /memreserve/. */
	HSPV_FACT_SEGMENT,  /**< The address of a SEG register, with its value as the size. */
};

/** Something that a sealed plan takes to be true of the machine. */
struct hspv_fact {
	uint64_t base, size;
	uint8_t kind; /**< enum hspv_fact_kind */
	bool found;   /**< The boot tree has it too. */
};

/** What a sealed plan has beyond a plan that is made at boot. */
struct hspv_seal {
	const char *board; /**< The first string of the root's `compatible`. */
	struct hspv_fact *facts;
	const struct hspv_diagnostic *warnings; /**< What planning at boot would print. */
	uint32_t fact_count, warning_count;
	uint64_t firmware_top; /**< Bytes at the end of the firmware's RAM that modules have. */
	uint64_t next_address; /**< Where the previous stage was taken to start its payload. */
	bool starts_payload;   /**< A partition has no entry but that one. */
	uint32_t pmp_entries, pmp_granule; /**< As hspv_input had them. */
	uint8_t source[32];		   /**< The tree's hspv_tree_digest(). */
};

/** The result of hspv_plan_seal(). */
struct hspv_sealed {
	const uint8_t *bytes; /**< The value for HSPV_SEALED_PROPERTY, in the arena. */
	size_t size;
	size_t plan_size; /**< What it takes of a firmware's arena. */
};

/**
 * Makes the plan for a tree that carries none, and encodes it. It needs several times the arena of
 * hspv_plan_make(). If the tree has an `rng-seed`, even an empty one, guests get seeds from the one
 * that is there at boot.
 */
enum hspv_outcome hspv_plan_seal(struct hspv_sealed *sealed, const struct hspv_input *input,
				 struct hspv_arena *arena);

/**
 * A hash of the names and values in @tree, which the planner must be able to read. Seeds and a
 * sealed plan are left out, so it tells whether a tree has been edited since it was sealed.
 */
void hspv_tree_digest(const void *tree, uint8_t digest[32]);

/** Copies the tree of @partition, of any plan, to its `tree_size` bytes at @buffer. */
void hspv_partition_copy_tree(const struct hspv_partition *partition, void *buffer);

#ifdef __cplusplus
}
#endif

#endif
