/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A sealed plan's shared controller. Its fields are in the core's section, and its SoC has the
 * code.
 */
#include "sealed/section.h"

#include "drivers/shared/driver.h"

static bool find_driver(struct hspv_unsealer *u)
{
	const struct hspv_soc *soc = u->plan->soc;

	u->plan->shared = soc && soc->driver ? soc->driver->ops : NULL;
	return true;
}

const struct hspv_section hspv_shared_section = { .name = "shared", .match = find_driver };
