/* SPDX-License-Identifier: BSD-2-Clause */
/* The planner's entry, and the stages that read the configuration node. */
#ifndef HSPV_PLANNER_STAGES_H
#define HSPV_PLANNER_STAGES_H

#include "planner/common/module.h"

/*
 * Makes the plan. @p must be zeroed but for its plan, input, build and arena. Afterwards it still
 * holds the planner's state, for the review.
 */
enum hspv_outcome hspv_plan_run(struct hspv_planner *p);
/* Its last stage, which sealing repeats once it knows hspv_input.sealed_size. */
void hspv_check_firmware_size(struct hspv_planner *p);

/* locate.c. Sets hspv_planner.config, which stays NULL if the tree has no configuration. */
void hspv_find_config(struct hspv_planner *p);
/* hspv_plan_peek(), for a tree that is to be planned. */
uint64_t hspv_config_peek(const void *tree);
/*
 * binding.c. Checks every name and the form of every value, and lists the partitions. False if
 * there are none, or too many partitions or regions.
 */
bool hspv_check_binding(struct hspv_planner *p);

#endif
