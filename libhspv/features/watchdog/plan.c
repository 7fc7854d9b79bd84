/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads each partition's watchdog period, and how early an NMI warns of its end. */
#include "planner/common/module.h"

/* A @property in milliseconds, as ticks of the timer. 0 if it is absent. */
static uint64_t ticks(const struct hspv_planner *p, struct hspv_node *node, const char *property)
{
	return (uint64_t)hspv_node_u32(node, property, 0) * p->plan->timebase / 1000;
}

static void plan_watchdogs(struct hspv_planner *p)
{
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++) {
		struct hspv_node *node = p->instances[owner].node;
		const struct hspv_prop *given = hspv_prop(node, "hspv,watchdog-warning-ms");
		uint64_t period = ticks(p, node, "hspv,watchdog-ms");
		uint64_t warning = given ? ticks(p, node, given->name) : period / 4;

		if (!period && hspv_prop(node, "hspv,watchdog-ms"))
			hspv_diagnose(p, HSPV_BAD_VALUE, node, "hspv,watchdog-ms",
				      "it must be at least one tick of the timer" HSPV_REMEDY
				      "remove it for no watchdog, or raise it");
		else if (given && warning >= period)
			hspv_diagnose(p, HSPV_BAD_VALUE, node, given->name,
				      "it must be less than hspv,watchdog-ms" HSPV_REMEDY
				      "remove it for a quarter of that, or lower it");
		p->plan->partitions[owner].watchdog = period;
		p->plan->partitions[owner].warning = warning;
	}
}

static const struct hspv_property properties[] = {
	{ "hspv,watchdog-ms", HSPV_ONE_CELL, HSPV_ON_INSTANCE },
	{ "hspv,watchdog-warning-ms", HSPV_ONE_CELL, HSPV_ON_INSTANCE },
	{ "", 0, 0 },
};

const struct hspv_plan_ops hspv_watchdog_plan = { .properties = properties,
						  .stage[HSPV_PHASE_RESERVE] = plan_watchdogs };
