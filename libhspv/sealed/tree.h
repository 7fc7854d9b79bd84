/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads a tree that carries a sealed plan. The blob is 4-byte aligned, and may be damaged. */
#ifndef HSPV_SEALED_TREE_H
#define HSPV_SEALED_TREE_H

#include <hspv/sealed.h>

/* A property's value. @data is NULL if there is no such property. */
struct hspv_value {
	const uint8_t *data;
	uint32_t size;
};

/* The first property called @name of a node called @node, or of any node if that is NULL. */
struct hspv_value hspv_find_property(const void *tree, size_t size, const char *node,
				     const char *name);
/* Takes @count cells from the front of @value, or all that it has, as one number. */
uint64_t hspv_take_cells(struct hspv_value *value, uint64_t count);
/* Whether @value starts with the @length bytes at @start. */
bool hspv_value_starts(struct hspv_value value, const char *start, size_t length);

/*
 * hspv_plan_peek() for a sealed tree, or a firmware with no planner. It never gives 0, which would
 * boot as stock OpenSBI: a tree with no plan must be refused instead.
 */
uint64_t hspv_sealed_peek(const void *tree);

/*
 * Passes on the harts, RAM and reservations of the tree of @input. Returns false as soon as @visit
 * does, or after reporting that the tree cannot be read to its end.
 */
bool hspv_visit_facts(const struct hspv_input *input,
		      bool (*visit)(void *context, const struct hspv_fact *fact), void *context);

#endif
