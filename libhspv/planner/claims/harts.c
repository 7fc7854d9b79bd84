/* SPDX-License-Identifier: BSD-2-Clause */
/* Gives each hart to its partition, and chooses each partition's boot hart. No hart is shared. */
#include "planner/claims/claims.h"

#define MAX_NAMED_HARTS 8

static struct hspv_hart *follow_hart(struct hspv_planner *p, struct hspv_node *node,
				     const struct hspv_prop *prop, uint32_t index)
{
	struct hspv_node *target = hspv_follow(p, node, prop, index);

	if (target && !hspv_hart_of(p, target))
		hspv_diagnose(p, HSPV_BAD_REFERENCE, node, prop->name, "it takes CPU nodes, not %s",
			      hspv_path(p, target));
	return hspv_hart_of(p, target);
}

static bool is_usable(const struct hspv_hart *hart)
{
	return hart->enabled && hart->supervisor;
}

static struct hspv_node *cpu_of(const struct hspv_planner *p, const struct hspv_hart *hart)
{
	return p->hart_nodes[hart - p->plan->harts];
}

bool hspv_lists_hart(struct hspv_planner *p, uint8_t owner, const struct hspv_node *cpu)
{
	return hspv_tree_lists(&p->tree, hspv_prop(p->instances[owner].node, "possible-harts"),
			       cpu);
}

uint8_t hspv_assigned_domain(struct hspv_planner *p, const struct hspv_node *cpu)
{
	const struct hspv_node *domain =
		hspv_tree_phandle(&p->tree, hspv_node_u32(cpu, "opensbi-domain", 0));

	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
		if (p->instances[owner].node == domain && hspv_lists_hart(p, owner, cpu))
			return owner;
	return HSPV_NOBODY;
}

/* As on stock OpenSBI, several domains may list a hart that its `opensbi-domain` gives to one. */
static void take_listed_harts(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_node *node = p->instances[owner].node;
	const struct hspv_prop *prop = hspv_prop(node, "possible-harts");

	for (uint32_t i = 0; i < hspv_prop_cells(prop); i++) {
		struct hspv_hart *hart = follow_hart(p, node, prop, i);

		if (!hart || !is_usable(hart) || hart->owner == owner)
			continue;
		if (hart->owner == HSPV_NOBODY)
			hart->owner = owner;
		else if (hspv_assigned_domain(p, cpu_of(p, hart)) != hart->owner)
			hspv_diagnose(p, HSPV_HART_CONFLICT, node, prop->name,
				      "hart %lu already belongs to %s" HSPV_REMEDY
				      "take it out of one list, or name its owner in the "
				      "opensbi-domain of %s",
				      hart->id, hspv_owner_name(p->plan, hart->owner),
				      hspv_path(p, cpu_of(p, hart)));
	}
}

/* Checks that the `opensbi-domain` of a CPU node agrees with the hart's owner. */
static void check_cpu_node(struct hspv_planner *p, const struct hspv_hart *hart,
			   struct hspv_node *node)
{
	const struct hspv_prop *prop = hspv_prop(node, "opensbi-domain");
	struct hspv_node *domain = hspv_follow(p, node, prop, 0);

	if (prop && prop->size != 4)
		hspv_diagnose(p, HSPV_BAD_VALUE, node, prop->name,
			      "it takes one cell" HSPV_REMEDY "name one partition");
	else if (domain && hart->owner != HSPV_NOBODY && p->instances[hart->owner].node != domain)
		hspv_diagnose(p, HSPV_HART_CONFLICT, node, "opensbi-domain",
			      "it names %s, whose possible-harts lacks the hart, so it belongs to "
			      "%s" HSPV_REMEDY "remove it, or add the hart to that list",
			      domain->name, hspv_owner_name(p->plan, hart->owner));
}

/*
 * A listed hart that cannot run a guest is left out with a warning, as on stock OpenSBI. If it is
 * @needed, because the partition would start there, that is an error, and this returns true.
 */
static bool check_unusable(struct hspv_planner *p, uint8_t owner, const struct hspv_hart *hart,
			   bool needed)
{
	if (is_usable(hart) || !hspv_lists_hart(p, owner, cpu_of(p, hart)))
		return false;
	hspv_diagnose(p, needed ? HSPV_HART_UNUSABLE : HSPV_NO_EFFECT, p->instances[owner].node,
		      "possible-harts", "hart %lu (%s) %s" HSPV_REMEDY "%s", hart->id,
		      hspv_path(p, cpu_of(p, hart)),
		      hart->supervisor ? "is disabled"
				       : "has no S-mode, so nothing could take a guest's traps and "
					 "interrupts there",
		      needed ? "use an enabled hart that has S-mode in its place"
			     : "take it out of the list");
	return needed;
}

/* The boot hart is the one that `boot-hart` names, or else the one with the lowest ID. */
static void choose_boot_hart(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_node *node = p->instances[owner].node;
	const struct hspv_hart *named = follow_hart(p, node, hspv_prop(node, "boot-hart"), 0);
	const struct hspv_hart *boot = NULL;
	bool refused = false;

	hspv_for_each(hart, p->plan->harts, p->plan->hart_count)
		if (hart->owner == owner && (!boot || hart->id < boot->id))
			boot = hart;
	hspv_for_each(hart, p->plan->harts, p->plan->hart_count)
		refused |= check_unusable(p, owner, hart, !boot || hart == named);
	if (!boot && !refused && !p->instances[owner].harts_refused)
		hspv_diagnose(
			p, HSPV_NO_HART, node, "possible-harts",
			"the partition has no hart of its own, and none is ever shared" HSPV_REMEDY
			"list one here that no other partition lists or is given by "
			"opensbi-domain");
	if (!boot || refused)
		return;
	if (named && named->owner != owner)
		hspv_diagnose(p, HSPV_BOOT_HART, node, "boot-hart",
			      "hart %lu belongs to %s" HSPV_REMEDY "set boot-hart = <&{%s}>",
			      named->id, hspv_owner_name(p->plan, named->owner),
			      hspv_path(p, cpu_of(p, boot)));
	else if (named)
		boot = named;
	p->plan->partitions[owner].boot_hart = (uint32_t)(boot - p->plan->harts);
}

/* OpenSBI's option `cold-boot-harts`, on a child of @parent, must leave it a hart to boot on. */
static void check_cold_boot_harts(struct hspv_planner *p, struct hspv_node *parent)
{
	hspv_for_each_child(node, parent) {
		const struct hspv_prop *prop = hspv_prop(node, "cold-boot-harts");
		bool usable = !hspv_prop_cells(prop);

		for (uint32_t i = 0; i < hspv_prop_cells(prop); i++) {
			const struct hspv_hart *hart = follow_hart(p, node, prop, i);

			usable = usable || (hart && is_usable(hart));
		}
		if (!usable)
			hspv_diagnose(p, HSPV_HART_UNUSABLE, node, prop->name,
				      "OpenSBI can cold-boot on none of these harts");
	}
}

/* A hart goes by its `opensbi-domain`, or else by `possible-harts`, or else with the remainder. */
void hspv_assign_harts(struct hspv_planner *p)
{
	struct hspv_plan *plan = p->plan;

	hspv_for_each(hart, plan->harts, plan->hart_count) {
		if (hspv_probed(p, hart->id) && !hspv_probed(p, hart->id)->supervisor)
			hart->supervisor = false;
		if (is_usable(hart))
			hart->owner = hspv_assigned_domain(p, cpu_of(p, hart));
	}
	for (uint8_t owner = 0; owner < plan->partition_count; owner++) {
		unsigned int errors = p->errors;

		take_listed_harts(p, owner);
		p->instances[owner].harts_refused = p->errors != errors;
	}
	hspv_for_each(hart, plan->harts, plan->hart_count) {
		if (hart->owner == HSPV_NOBODY && is_usable(hart))
			hart->owner = p->remainder;
		check_cpu_node(p, hart, cpu_of(p, hart));
	}
	for (uint8_t owner = 0; owner < plan->partition_count; owner++)
		choose_boot_hart(p, owner);
	check_cold_boot_harts(p, p->chosen);
	check_cold_boot_harts(p, p->config);
}

/* Stock OpenSBI would run the payload on the harts that nobody owns, in its root domain. */
void hspv_warn_of_parked_harts(struct hspv_planner *p)
{
	HSPV_TEXT(text, 11 * MAX_NAMED_HARTS + 1);
	struct hspv_node *first = NULL;
	unsigned int count = 0;
	bool runs = false;

	hspv_for_each(partition, p->plan->partitions, p->plan->partition_count)
		runs = runs || partition->entry == p->next_address;
	hspv_for_each(hart, p->plan->harts, p->plan->hart_count) {
		if (hart->owner != HSPV_NOBODY || !is_usable(hart))
			continue;
		if (++count <= MAX_NAMED_HARTS)
			hspv_text_add(&text, " %lu", hart->id);
		first = first ? first : cpu_of(p, hart);
	}
	if (first)
		hspv_diagnose(p, HSPV_ROOT_UNUSED, first, "",
			      "nothing runs in the root domain, so %sthese harts stay "
			      "parked:%s%s" HSPV_REMEDY "if that is not meant, " HSPV_ADD_REMAINDER,
			      runs ? "" : "nothing will run the previous stage's payload, and ",
			      text.at, count > MAX_NAMED_HARTS ? " and more" : "");
}
