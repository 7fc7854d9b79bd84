/* SPDX-License-Identifier: BSD-2-Clause */
/* The planning of cache ways: plan_ways.c shares them out, and plan_masks.c sets the masks. */
#ifndef HSPV_FEATURES_CACHE_PLAN_H
#define HSPV_FEATURES_CACHE_PLAN_H

#include "drivers/ccache/plan.h"
#include "drivers/ccache/registers.h"

/* The index of way mask @which of a hart, counted from 0. False if it has no more. */
bool hspv_hart_cache_mask(struct hspv_planner *p, uint32_t hart, uint32_t which, uint32_t *index);
void hspv_plan_cache_masks(struct hspv_planner *p);

#endif
