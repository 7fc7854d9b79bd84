/* SPDX-License-Identifier: BSD-2-Clause */
/* From a tree to a sealed plan. No firmware links this. */
#ifndef HSPV_SEALED_PLAN_ENCODE_H
#define HSPV_SEALED_PLAN_ENCODE_H

#include "planner/common/planner.h"
#include "sealed/sealed.h"

typedef HSPV_LIST(uint8_t) hspv_bytes;

/* The strings and trees so far. Its tables hold offsets plus one, by the hash of what is there. */
struct hspv_pool {
	struct hspv_arena *arena;
	hspv_bytes bytes;
	uint32_t *strings, *newest;
	HSPV_LIST(uint32_t) older; /* By offset: the one before it that has the same hash. */
	bool has_tree;
};

/* plan_pool.c. Each of the last two returns an offset, and needs an arena that is not exhausted. */
void hspv_pool_init(struct hspv_pool *pool, struct hspv_arena *arena);
uint32_t hspv_pool_add_string(struct hspv_pool *pool, const char *string);
uint32_t hspv_pool_add_tree(struct hspv_pool *pool, const uint8_t *tree, uint32_t size);

/*
 * plan_encode.c. Encodes @plan, which has a seal and whole trees, into @arena. The result is empty
 * if that is exhausted, or if the plan has a part that no section of @build holds.
 */
struct hspv_value hspv_encode_plan(const struct hspv_plan *plan,
				   const struct hspv_sealed_build *build, struct hspv_arena *arena);

/* plan_seal.c. hspv_plan_seal(), with a planner that has its input, its build and its arena. */
enum hspv_outcome hspv_seal_run(struct hspv_planner *p, const struct hspv_sealed_build *build,
				struct hspv_sealed *sealed);

#endif
