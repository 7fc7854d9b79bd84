/* SPDX-License-Identifier: BSD-2-Clause */
#include "planner/common/module.h"

const struct hspv_plan_ops hspv_seeds_plan = { 0 };
