/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The review: what a tool says of a finished plan. These stages change nothing in the plan, and no
 * firmware links them, so they cost M-mode no code.
 *
 * Only the review warns with stock-region, stock-hart, stock-start, whole-space, node-moved,
 * pool-ram and flush-traps, and it has most cases of assumed and suspect-value. Its comparison with
 * stock OpenSBI leaves out the properties that stock lacks.
 */
#ifndef HSPV_PLANNER_REVIEW_REVIEW_H
#define HSPV_PLANNER_REVIEW_REVIEW_H

#include "planner/claims/claims.h"

/* hspv_plan_run(), and then the review. */
enum hspv_outcome hspv_review_run(struct hspv_planner *p);

/* The stages. The first two also run on a refused plan. */
void hspv_review_opensbi(struct hspv_planner *p);
void hspv_review_assumptions(struct hspv_planner *p);
void hspv_review_values(struct hspv_planner *p);
void hspv_review_stock(struct hspv_planner *p);
void hspv_review_nodes(struct hspv_planner *p);
void hspv_review_flushes(struct hspv_planner *p);

/* stock_rules.c. Whether stock OpenSBI 1.6 to 1.8 could accept the domain of @owner. */
bool hspv_stock_accepts(const struct hspv_planner *p, uint8_t owner);
/* The rights that stock OpenSBI would give that domain at @address. */
uint8_t hspv_stock_rights(const struct hspv_planner *p, uint8_t owner, uint64_t address);

#endif
