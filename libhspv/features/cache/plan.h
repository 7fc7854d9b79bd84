/* SPDX-License-Identifier: BSD-2-Clause */
/* The planning of cache ways: plan_ways.c shares them out, and plan_masks.c sets the masks. */
#ifndef HSPV_FEATURES_CACHE_PLAN_H
#define HSPV_FEATURES_CACHE_PLAN_H

#include "drivers/ccache/plan.h"
#include "drivers/ccache/registers.h"

#define HSPV_CACHE_MASTERS "hspv,cache-masters"

/*
 * Gives the @index of a hart's way mask number @which, from its node or else from the SoC's table.
 * The first is its data cache's. False if it has no such mask.
 */
bool hspv_hart_cache_mask(struct hspv_planner *p, uint32_t hart, uint32_t which, uint32_t *index);
void hspv_cache_plan_masks(struct hspv_planner *p);

#endif
