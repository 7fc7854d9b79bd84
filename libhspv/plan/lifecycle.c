/* SPDX-License-Identifier: BSD-2-Clause */
/* Images, the answer to faults, watchdogs and managers. */
#include "plan/planner.h"

#define DEFAULT_RESTART_LIMIT 3

static void read_image(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_node *node = p->instances[owner].node;
	const struct hspv_prop *prop = hspv_prop(node, "hspv,image");
	struct hspv_node *target = hspv_prop_cells(prop) ? hspv_follow(p, node, prop, 0) : NULL;
	struct hspv_region *region = hspv_region_of(p, target);

	if (!target)
		return;
	if (!region || region->whole) {
		hspv_say(p, HSPV_BAD_REFERENCE, node, prop->name, "it takes a region, not %s",
			 hspv_path(p, target));
	} else if (region->users || region->image) {
		hspv_say(p, HSPV_BAD_IMAGE, node, prop->name, "%s is also %s", target->name,
			 region->image ? "another partition's image" : "granted to a partition");
	} else if (region->range.base % 8 || region->range.end % 8) {
		hspv_say(p, HSPV_BAD_IMAGE, node, prop->name,
			 "%s is not aligned to 8 bytes" HSPV_REMEDY
			 "make its base and size multiples of that",
			 target->name);
	} else {
		region->image = true;
		p->plan->partitions[owner].image = region->range;
	}
}

static void read_fault_policy(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_node *node = p->instances[owner].node;
	const struct hspv_prop *policy = hspv_prop(node, "hspv,on-fault");

	if (!hspv_equal(hspv_prop_string(policy), "restart")) {
		if (policy && !hspv_equal(hspv_prop_string(policy), "halt"))
			hspv_say(p, HSPV_BAD_VALUE, node, policy->name,
				 "it is \"halt\" or \"restart\"" HSPV_REMEDY
				 "write one of the two");
		if (hspv_prop(node, "hspv,restart-limit"))
			hspv_say(p, HSPV_NO_EFFECT, node, "hspv,restart-limit",
				 "it needs hspv,on-fault = \"restart\"");
		return;
	}
	if (!hspv_prop(node, "hspv,image"))
		hspv_say(p, HSPV_MISSING, node, "hspv,image",
			 "a restart needs an image to reload" HSPV_REMEDY
			 "remove hspv,on-fault, or name a region that nobody lists here");
	p->plan->partitions[owner].restart_limit =
		hspv_node_u32(node, "hspv,restart-limit", DEFAULT_RESTART_LIMIT);
}

static uint64_t ticks(const struct hspv_planner *p, struct hspv_node *node, const char *property)
{
	return (uint64_t)hspv_node_u32(node, property, 0) * p->plan->timebase / 1000;
}

static void read_watchdog(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_node *node = p->instances[owner].node;
	const struct hspv_prop *given = hspv_prop(node, "hspv,watchdog-warning-ms");
	uint64_t period = ticks(p, node, "hspv,watchdog-ms");
	uint64_t warning = given ? ticks(p, node, given->name) : period / 4;

	if (!period && hspv_prop(node, "hspv,watchdog-ms"))
		hspv_say(p, HSPV_BAD_VALUE, node, "hspv,watchdog-ms",
			 "it must be at least one tick of the timer" HSPV_REMEDY
			 "remove it for no watchdog, or raise it");
	else if (given && warning >= period)
		hspv_say(p, HSPV_BAD_VALUE, node, given->name,
			 "it must be less than hspv,watchdog-ms" HSPV_REMEDY
			 "remove it for a quarter of that, or lower it");
	p->plan->partitions[owner].watchdog = period;
	p->plan->partitions[owner].warning = warning;
}

uint8_t hspv_follow_partition(struct hspv_planner *p, struct hspv_node *node,
			      const struct hspv_prop *prop, uint32_t index)
{
	struct hspv_node *target = hspv_follow(p, node, prop, index);

	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
		if (p->instances[owner].node == target)
			return owner;
	if (target)
		hspv_say(p, HSPV_BAD_REFERENCE, node, prop->name, "it takes partitions, not %s",
			 hspv_path(p, target));
	return HSPV_NOBODY;
}

static void read_managed(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_node *node = p->instances[owner].node;
	const struct hspv_prop *list = hspv_prop(node, "hspv,manages");

	for (uint32_t i = 0; i < hspv_prop_cells(list); i++) {
		uint8_t other = hspv_follow_partition(p, node, list, i);

		if (other == owner)
			hspv_say(p, HSPV_BAD_VALUE, node, list->name,
				 "a partition cannot manage itself" HSPV_REMEDY
				 "take it out of the list");
		else
			p->plan->partitions[owner].managed |= hspv_owner_bit(other);
	}
}

void hspv_plan_lifecycle(struct hspv_planner *p)
{
	struct hspv_plan *plan = p->plan;

	for (uint8_t owner = 0; owner < plan->partition_count; owner++) {
		if (HSPV_WITH_IMAGES) {
			read_image(p, owner);
			read_fault_policy(p, owner);
		}
		if (HSPV_WITH_WATCHDOG)
			read_watchdog(p, owner);
		if (HSPV_WITH_MANAGER)
			read_managed(p, owner);
		/* No PMP allows the firmware's own addresses, so they can stand for its devices. */
		if (HSPV_WITH_CONTROL && hspv_has_control_page(&plan->partitions[owner]))
			plan->control = (struct hspv_range){ plan->firmware.end - HSPV_PAGE_SIZE,
							     plan->firmware.end };
	}
}
