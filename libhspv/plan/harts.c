/* SPDX-License-Identifier: BSD-2-Clause */
/* Gives each hart to its partition. */
#include "plan/planner.h"

const struct hspv_hart_facts *hspv_probed(const struct hspv_planner *p, uint64_t hart_id)
{
	hspv_for_each(facts, p->input->harts, p->input->hart_count)
		if (facts->id == hart_id)
			return facts;
	return NULL;
}

static struct hspv_hart *follow_hart(struct hspv_planner *p, struct hspv_node *node,
				     const struct hspv_prop *prop, uint32_t index)
{
	struct hspv_node *target = hspv_follow(p, node, prop, index);

	if (target && !hspv_hart_of(p, target))
		hspv_say(p, HSPV_BAD_REFERENCE, node, prop->name, "it takes CPU nodes, not %s",
			 hspv_path(p, target));
	return hspv_hart_of(p, target);
}

static void take_listed_harts(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_node *node = p->instances[owner].node;
	const struct hspv_prop *prop = hspv_prop(node, "possible-harts");

	for (uint32_t i = 0; i < hspv_prop_cells(prop); i++) {
		struct hspv_hart *hart = follow_hart(p, node, prop, i);

		if (!hart)
			continue;
		if (!hart->enabled || !hart->supervisor)
			hspv_say(p, HSPV_HART_UNUSABLE, node, prop->name, "hart %lu (%s) %s",
				 hart->id, hspv_path(p, p->hart_nodes[hart - p->plan->harts]),
				 hart->supervisor ? "is disabled" : "has no S-mode");
		else if (hart->owner != HSPV_NOBODY && hart->owner != owner)
			hspv_say(p, HSPV_HART_CONFLICT, node, prop->name,
				 "hart %lu (%s) already belongs to %s", hart->id,
				 hspv_path(p, p->hart_nodes[hart - p->plan->harts]),
				 hspv_owner_name(p->plan, hart->owner));
		else
			hart->owner = owner;
	}
}

static void check_cpu_node(struct hspv_planner *p, const struct hspv_hart *hart,
			   struct hspv_node *node)
{
	const struct hspv_prop *prop = hspv_prop(node, "opensbi-domain");
	struct hspv_node *domain = hspv_prop_cells(prop) ? hspv_follow(p, node, prop, 0) : NULL;

	if (prop && prop->size != 4)
		hspv_say(p, HSPV_BAD_VALUE, node, prop->name, "it takes one cell");
	else if (domain && (hart->owner == HSPV_NOBODY || p->instances[hart->owner].node != domain))
		hspv_say(p, HSPV_HART_CONFLICT, node, prop->name,
			 "it names %s, but by possible-harts the hart belongs to %s", domain->name,
			 hspv_owner_name(p->plan, hart->owner));
}

static void choose_boot_hart(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_node *node = p->instances[owner].node;
	const struct hspv_prop *prop = hspv_prop(node, "boot-hart");
	const struct hspv_hart *named =
		hspv_prop_cells(prop) ? follow_hart(p, node, prop, 0) : NULL;
	const struct hspv_hart *boot = NULL;

	hspv_for_each(hart, p->plan->harts, p->plan->hart_count)
		if (hart->owner == owner && (!boot || hart->id < boot->id))
			boot = hart;
	if (!boot) {
		/* If it lists harts, each has had its error. */
		if (!hspv_prop_cells(hspv_prop(node, "possible-harts")))
			hspv_say(p, HSPV_NO_HART, node, "possible-harts",
				 "the partition has no hart");
		return;
	}
	if (named && named->owner != owner)
		hspv_say(p, HSPV_BOOT_HART, node, prop->name, "hart %lu belongs to %s", named->id,
			 hspv_owner_name(p->plan, named->owner));
	else if (named)
		boot = named;
	p->plan->partitions[owner].boot_hart = (uint32_t)(boot - p->plan->harts);
}

static void check_cold_boot_harts(struct hspv_planner *p, struct hspv_node *parent)
{
	hspv_for_each_child(node, parent) {
		const struct hspv_prop *prop = hspv_prop(node, "cold-boot-harts");
		bool usable = !hspv_prop_cells(prop);

		for (uint32_t i = 0; i < hspv_prop_cells(prop); i++) {
			const struct hspv_hart *hart = follow_hart(p, node, prop, i);

			usable = usable || (hart && hart->enabled && hart->supervisor);
		}
		if (!usable)
			hspv_say(p, HSPV_HART_UNUSABLE, node, prop->name,
				 "OpenSBI can cold-boot on none of these harts");
	}
}

void hspv_assign_harts(struct hspv_planner *p)
{
	struct hspv_plan *plan = p->plan;

	hspv_for_each(hart, plan->harts, plan->hart_count)
		if (hspv_probed(p, hart->id) && !hspv_probed(p, hart->id)->supervisor)
			hart->supervisor = false;
	for (uint8_t owner = 0; owner < plan->partition_count; owner++)
		take_listed_harts(p, owner);
	for (uint32_t i = 0; i < plan->hart_count; i++) {
		struct hspv_hart *hart = &plan->harts[i];

		if (hart->owner == HSPV_NOBODY && hart->enabled && hart->supervisor) {
			hart->owner = p->remainder;
			if (p->remainder == HSPV_NOBODY)
				hspv_say(p, HSPV_ROOT_UNUSED, p->hart_nodes[i], "",
					 "hart %lu is in no partition and stays parked: nothing "
					 "runs in the root domain",
					 hart->id);
		}
		check_cpu_node(p, hart, p->hart_nodes[i]);
	}
	for (uint8_t owner = 0; owner < plan->partition_count; owner++)
		choose_boot_hart(p, owner);
	check_cold_boot_harts(p, p->chosen);
	check_cold_boot_harts(p, p->config);
}
