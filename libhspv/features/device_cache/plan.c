/* SPDX-License-Identifier: BSD-2-Clause */
#include "planner/common/module.h"

const struct hspv_plan_ops hspv_device_cache_plan = { 0 };
