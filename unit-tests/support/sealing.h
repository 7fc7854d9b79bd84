/* SPDX-License-Identifier: BSD-2-Clause */
/* Seals trees, and compares plans member by member, without the rows that the format is made of. */
#ifndef SUPPORT_SEALING_H
#define SUPPORT_SEALING_H

#include "sealed/sealed.h"

extern const struct hspv_sealed_build sealing_build; /* With everything. */

/* A tree with a plan. It is the same object each time; what it held before is then gone. */
struct sealed_tree {
	struct hspv_input input; /* With that tree, and the SoC tables of the original. */
	uint8_t *plan;		 /* In the tree. */
	size_t size;
};

/* For hspv_input.diagnose. Writes each error to the HSPV_DIAGNOSTIC_SIZE bytes at @text. */
void sealing_keep_error(void *text, const struct hspv_diagnostic *diagnostic);

/* NULL if the tree of @input is not accepted. Nothing is passed to its `diagnose`. */
struct sealed_tree *sealing_seal(const struct hspv_input *input);
/* @tree with the @size bytes at @plan as its sealed plan. */
struct sealed_tree *sealing_insert(const void *tree, const void *plan, size_t size);
/*
 * @tree with @plan, which has a seal, encoded as it is. NULL if the encoder leaves it incomplete.
 */
struct sealed_tree *sealing_forge(const void *tree, const struct hspv_plan *plan);
/* Makes the hash right again, after a change. */
void sealing_rehash(struct sealed_tree *sealed);

/* The first member in which the two differ, or NULL. */
const char *sealing_difference(const struct hspv_plan *a, const struct hspv_plan *b);

/* Seals the tree of @input, from which @plan was made, and decodes it. NULL, or what went wrong. */
const char *sealing_round_trip(const struct hspv_input *input, const struct hspv_plan *plan);
/* Its answer for some damaged trees that the planner can still read. */
extern const char sealing_uneditable[];

#endif
