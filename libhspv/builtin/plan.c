/* SPDX-License-Identifier: BSD-2-Clause */
/* The public functions that lead to a plan: through the planner, or from a sealed one. */
#include <hspv/runtime.h>

#include "builtin/list.h"
#include "planner/pmp/pmp.h"
#include "planner/review/review.h"
#include "planner/stages.h"
#include "sealed/plan_encode.h"

/*
 * A row for each module that has this half. If it is left out the row is NULL, and the linker drops
 * its code. `halves` is the name of one of the three macros that keep or drop a row.
 */
#define DECLARE(name, halves, built, names) extern const struct hspv_plan_ops hspv_##name##_plan;
#define ROW(name, halves, built, names) halves((built) ? &hspv_##name##_plan : NULL)
#define LEFT_OUT(name, halves, built, names) halves((built) ? NULL : (names))
#define BOTH(row) row,
#define PLAN(row) row,
#define RUN(row)

#define HSPV_SOC(name) extern const struct hspv_soc hspv_soc_##name;
HSPV_CHOSEN_SOCS
#undef HSPV_SOC
#define HSPV_SOC(name) &hspv_soc_##name,
const struct hspv_soc *const hspv_socs[] = { HSPV_CHOSEN_SOCS NULL };

HSPV_MODULES(DECLARE)
static const struct hspv_plan_ops *const modules[] = { HSPV_MODULES(ROW) };
static const char *const left_out[] = { HSPV_MODULES(LEFT_OUT) };
static const struct hspv_build build = { modules,   HSPV_COUNT(modules), left_out,
					 hspv_socs, EVERY_SOC,		 hspv_runtime_size };

#define DECLARE_SECTION(name, built) extern const struct hspv_section hspv_##name##_section;
#define SECTION(name, built) (built) ? &hspv_##name##_section : NULL,

HSPV_SECTIONS(DECLARE_SECTION)
static const struct hspv_section *const sections[] = { HSPV_SECTIONS(SECTION) };
static const struct hspv_sealed_build sealed_build = { sections, HSPV_COUNT(sections), hspv_socs,
						       CHANNEL_KINDS, hspv_runtime_size };

/* A build that takes no sealed plan leaves the tree to the planner, which refuses the property. */
HSPV_INLINE enum hspv_outcome make(struct hspv_plan *plan, const struct hspv_input *input,
				   struct hspv_arena *arena,
				   enum hspv_outcome (*run)(struct hspv_planner *p))
{
	struct hspv_value sealed = { 0 };

	if (TAKES_SEALED)
		sealed = hspv_find_property(input->tree, input->tree_size, NULL,
					    HSPV_SEALED_PROPERTY);
	if (sealed.data || !HAS_PLANNER)
		return hspv_unseal(&(struct hspv_unsealer){ plan, input, arena, &sealed_build },
				   sealed);
	return run(&(struct hspv_planner){
		.plan = plan, .input = input, .build = &build, .arena = arena });
}

enum hspv_outcome hspv_plan_make(struct hspv_plan *plan, const struct hspv_input *input,
				 struct hspv_arena *arena)
{
	return make(plan, input, arena, hspv_plan_run);
}

enum hspv_outcome hspv_plan_review(struct hspv_plan *plan, const struct hspv_input *input,
				   struct hspv_arena *arena)
{
	return make(plan, input, arena, hspv_review_run);
}

enum hspv_outcome hspv_plan_seal(struct hspv_sealed *sealed, const struct hspv_input *input,
				 struct hspv_arena *arena)
{
	return hspv_seal_run(
		&(struct hspv_planner){ .input = input, .build = &build, .arena = arena },
		&sealed_build, sealed);
}

uint64_t hspv_plan_peek(const void *tree)
{
	uint64_t size = HAS_PLANNER ? hspv_config_peek(tree) : 0;

	/* A sealed plan counts even in a tree that has lost the rest of its configuration. */
	if (!HAS_PLANNER || (TAKES_SEALED && !size &&
			     hspv_find_property(tree, SIZE_MAX, NULL, HSPV_SEALED_PROPERTY).data))
		return hspv_sealed_peek(tree);
	return size;
}

void hspv_pmp_describe(const struct hspv_plan *plan, const struct hspv_partition *partition,
		       const struct hspv_pmp_entry *entries, unsigned int index, char *buffer,
		       size_t size)
{
	struct hspv_text text = hspv_text_over(buffer, size);

	hspv_describe_entry(&build, plan, partition, entries, index, &text);
}
