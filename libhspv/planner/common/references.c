/* SPDX-License-Identifier: BSD-2-Clause */
/* Follows the phandles in the configuration's properties, and reports those that lead nowhere. */
#include "planner/common/planner.h"

struct hspv_node *hspv_follow(struct hspv_planner *p, struct hspv_node *node,
			      const struct hspv_prop *prop, uint32_t index)
{
	struct hspv_node *target = hspv_tree_target(&p->tree, prop, index);

	if (!target && index < hspv_prop_cells(prop))
		hspv_diagnose(p, HSPV_BAD_REFERENCE, node, prop->name,
			      "0x%x is the phandle of no node" HSPV_REMEDY
			      "write a reference, such as &label or &{/path}",
			      hspv_prop_cell(prop, index));
	return target;
}

uint8_t hspv_follow_partition(struct hspv_planner *p, struct hspv_node *node,
			      const struct hspv_prop *prop, uint32_t index)
{
	struct hspv_node *target = hspv_follow(p, node, prop, index);

	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
		if (p->instances[owner].node == target)
			return owner;
	if (target)
		hspv_diagnose(p, HSPV_BAD_REFERENCE, node, prop->name,
			      "it takes partitions, not %s", hspv_path(p, target));
	return HSPV_NOBODY;
}

struct hspv_device *hspv_device_of(struct hspv_planner *p, const struct hspv_node *node)
{
	return node->role == HSPV_ROLE_OTHER && node->item ? &p->plan->devices[node->item - 1]
							   : NULL;
}
