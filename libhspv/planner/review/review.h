/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What a tool says of a finished plan. These stages change nothing in it, and no firmware links
 * them, so they cost M-mode no code.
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

/* stock_rules.c: what stock OpenSBI 1.6 to 1.8 makes of the configuration. */
bool hspv_stock_accepts(struct hspv_planner *p);
/* The entry of the `regions` of @owner that decides on @address, or -1 for none. */
int hspv_stock_entry(struct hspv_planner *p, uint8_t owner, uint64_t address);

#endif
