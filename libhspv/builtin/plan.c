/* SPDX-License-Identifier: BSD-2-Clause */
/* The public functions that need the modules' planning halves, and the SoCs' tables. */
#include <hspv/runtime.h>

#include "builtin/list.h"
#include "planner/pmp/pmp.h"
#include "planner/review/review.h"
#include "planner/stages.h"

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

enum hspv_outcome hspv_plan_make(struct hspv_plan *plan, const struct hspv_input *input,
				 struct hspv_arena *arena)
{
	return hspv_plan_run(&(struct hspv_planner){
		.plan = plan, .input = input, .build = &build, .arena = arena });
}

enum hspv_outcome hspv_plan_review(struct hspv_plan *plan, const struct hspv_input *input,
				   struct hspv_arena *arena)
{
	return hspv_review_run(&(struct hspv_planner){
		.plan = plan, .input = input, .build = &build, .arena = arena });
}

void hspv_pmp_describe(const struct hspv_plan *plan, const struct hspv_partition *partition,
		       const struct hspv_pmp_entry *entries, unsigned int index, char *buffer,
		       size_t size)
{
	struct hspv_text text = hspv_text_over(buffer, size);

	hspv_describe_entry(&build, plan, partition, entries, index, &text);
}
