/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes the sealed plan's property one of the binding, so that a build without it can say so. */
#include "planner/common/module.h"

static const struct hspv_property properties[] = {
	{ "hspv,sealed-plan", HSPV_UNCHECKED, HSPV_ON_CONFIG },
	{ "", 0, 0 },
};

const struct hspv_plan_ops hspv_sealed_plan = { .properties = properties };
