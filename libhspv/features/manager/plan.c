/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads `hspv,manages`: the partitions that each one may watch, halt and restart. */
#include "planner/common/module.h"

static void plan_managers(struct hspv_planner *p)
{
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++) {
		struct hspv_node *node = p->instances[owner].node;
		const struct hspv_prop *list = hspv_prop(node, "hspv,manages");

		for (uint32_t i = 0; i < hspv_prop_cells(list); i++) {
			uint8_t other = hspv_follow_partition(p, node, list, i);

			if (other == owner)
				hspv_diagnose(p, HSPV_BAD_VALUE, node, list->name,
					      "a partition cannot manage itself" HSPV_REMEDY
					      "take it out of the list");
			else
				p->plan->partitions[owner].managed |= hspv_owner_bit(other);
		}
	}
}

static const struct hspv_property properties[] = {
	{ "hspv,manages", HSPV_CELLS, HSPV_ON_INSTANCE },
	{ "", 0, 0 },
};

const struct hspv_plan_ops hspv_manager_plan = { .properties = properties,
						 .stage[HSPV_PHASE_RESERVE] = plan_managers };
