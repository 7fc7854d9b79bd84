/* SPDX-License-Identifier: BSD-2-Clause */
/* The planner's entry, and the stages that read the configuration node. */
#ifndef HSPV_PLANNER_STAGES_H
#define HSPV_PLANNER_STAGES_H

#include "planner/common/module.h"

/* @p must be zeroed but for its plan, input, build and arena, and keeps the planner's state. */
enum hspv_outcome hspv_plan_run(struct hspv_planner *p);

void hspv_find_config(struct hspv_planner *p);
/* Checks every name and the form of every value, and lists the partitions. False if it cannot. */
bool hspv_check_binding(struct hspv_planner *p);

#endif
