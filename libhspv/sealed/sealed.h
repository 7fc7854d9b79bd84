/* SPDX-License-Identifier: BSD-2-Clause */
/* The steps from a tree that carries a sealed plan to a plan that may be applied. */
#ifndef HSPV_SEALED_SEALED_H
#define HSPV_SEALED_SEALED_H

#include "sealed/section.h"

/* A property's value. @data is NULL if there is no such property. */
struct hspv_value {
	const uint8_t *data;
	uint32_t size;
};

/* tree.c. The first property called @name, in a blob of @size bytes that may be damaged. */
struct hspv_value hspv_find_property(const void *tree, size_t size, const char *name);
/* hspv_plan_peek() for a firmware with no planner. It is never 0: there is always a refusal. */
uint64_t hspv_sealed_peek(const void *tree);
/* Passes on the harts, RAM and reservations of @tree, until @visit returns false. */
bool hspv_visit_facts(const void *tree, bool (*visit)(void *context, const struct hspv_fact *fact),
		      void *context);

/* decode.c. Checks the version and the hash, and fills in the plan. False after an error. */
bool hspv_decode_plan(struct hspv_unsealer *u, struct hspv_value sealed);

/* check.c and match.c: the operations of the core's section. */
bool hspv_check_core(const struct hspv_plan *plan);
bool hspv_match_core(struct hspv_unsealer *u);

/* unseal.c. hspv_plan_make() for the @sealed plan of a tree. Refuses if there is none. */
enum hspv_outcome hspv_unseal(struct hspv_unsealer *u, struct hspv_value sealed);

#endif
