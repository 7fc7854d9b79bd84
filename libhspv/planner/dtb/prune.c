/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Decides which nodes and properties each partition's tree has, for all partitions at once. A
 * device goes to its owner. A "description" is a node that nobody owns, such as a fixed clock or an
 * LED. No tree keeps a reference to a node that it lacks.
 */
#include "planner/dtb/dtb.h"

#define EVERYONE UINT32_MAX
#define MAX_CHAIN 8 /* The longest chain of dependent descriptions that is followed. */

/* A property that holds phandles. */
struct reference {
	struct hspv_node *node;
	struct hspv_prop *prop;
	const struct hspv_reference_kind *kind;
};

#define for_each_target(at, p, ref)                                                                \
	for (struct hspv_reference at = { .prop = (ref)->prop, .kind = (ref)->kind };              \
	     hspv_reference_next(&(p)->tree, &(at));)

/* Whether @owner has as much RAM as the dynamic reservation @node asks for, where it asks. */
static bool has_room_for(const struct hspv_planner *p, uint8_t owner, const struct hspv_node *node)
{
	struct hspv_range within = { 0, HSPV_ADDRESS_LIMIT };

	for (uint32_t i = 0; hspv_is_partition(owner) && (hspv_pool_range(node, i, &within) || !i);
	     i++)
		if (hspv_range_size(hspv_pool_part(&p->plan->partitions[owner], node, within)) >=
		    hspv_node_number(node, "size", 0))
			return true;
	return false;
}

/* The partitions that can use some of @window, a range of the reservation @node. */
static uint32_t users_of(const struct hspv_planner *p, const struct hspv_node *node,
			 struct hspv_range window)
{
	bool pool = hspv_is_pool(node);
	uint32_t users = 0;

	for (uint8_t owner = 0; pool && owner < p->plan->partition_count; owner++)
		if (!hspv_range_empty(hspv_pool_part(&p->plan->partitions[owner], node, window)))
			users |= hspv_owner_bit(owner);
	hspv_for_each(area, p->map.at, pool ? 0 : p->map.count)
		if (!area->device && !area->alias && hspv_range_overlaps(window, area->range))
			users |= hspv_owner_bit(area->owner);
	return users;
}

/*
 * A fixed reservation goes to those who have some of it, and a dynamic one to the payload's owner.
 */
static uint32_t reservation_users(struct hspv_planner *p, const struct hspv_node *node)
{
	struct hspv_resources found = { 0 };
	uint32_t users = 0;

	if (node->parent->role != HSPV_ROLE_RESERVED)
		return EVERYONE;
	if (node->parent->parent->role == HSPV_ROLE_RESERVED)
		return node->parent->visible;
	if (!hspv_prop(node, "reg"))
		return has_room_for(p, p->payload_owner, node) ? hspv_owner_bit(p->payload_owner)
							       : 0;
	(void)hspv_node_windows(&p->tree, node, &found);
	hspv_for_each(window, found.windows.at, found.windows.count)
		users |= users_of(p, node, *window);
	return users;
}

/* The partitions whose trees have @node, before its references are considered. */
static uint32_t first_visibility(struct hspv_planner *p, const struct hspv_node *node)
{
	switch (node->role) {
	case HSPV_ROLE_CPUS:
		return EVERYONE;
	case HSPV_ROLE_RESERVED:
		return reservation_users(p, node);
	case HSPV_ROLE_CHOSEN:
		return node == p->chosen ? EVERYONE : hspv_owner_bit(p->payload_owner);
	case HSPV_ROLE_OTHER:
		if (node->common || node == p->cache)
			return EVERYONE;
		/* Guests reset through SBI, where the permission is checked. */
		if (hspv_reset_target(p, node) || !node->enabled)
			return 0;
		return node->owned ? hspv_owner_bit(node->owner) : EVERYONE;
	default:
		return 0;
	}
}

static bool is_description(const struct hspv_node *node)
{
	return node->role == HSPV_ROLE_OTHER && !node->owned && node->parent;
}

/* A description goes only where all that it needs goes. True if another round may change more. */
static bool narrow_descriptions(struct hspv_planner *p, const struct reference *refs,
				uint32_t count)
{
	bool changed = false;

	hspv_for_each(ref, refs, count) {
		if (!is_description(ref->node) || !ref->kind->what)
			continue;
		for_each_target(at, p, ref) {
			changed = changed || (ref->node->visible & ~at.target->visible);
			ref->node->visible &= at.target->visible;
		}
	}
	hspv_for_each_node(node, &p->tree)
		if (is_description(node))
			node->visible &= node->parent->visible;
	return changed;
}

/* The partition that would miss what @node refers to, or HSPV_NOBODY. */
static uint8_t user_of(struct hspv_planner *p, const struct hspv_node *node)
{
	const struct hspv_hart *hart = hspv_hart_of(p, node);

	if (hart && hspv_is_partition(hart->owner) &&
	    hart == &p->plan->harts[p->plan->partitions[hart->owner].boot_hart])
		return hart->owner;
	return node->role == HSPV_ROLE_OTHER && node->owned && hspv_is_partition(node->owner)
		       ? node->owner
		       : HSPV_NOBODY;
}

/* Reports that @user loses the reference @ref, and notes what the target's owner must leave on. */
static void warn_of_crossing(struct hspv_planner *p, const struct reference *ref, uint8_t user,
			     bool replaced)
{
	struct hspv_node *provider = NULL;
	bool kept = hspv_is_kept(p, ref->prop);

	for_each_target(at, p, ref) {
		if (at.target->visible & hspv_owner_bit(user))
			continue;
		provider = at.target;
		for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
			if (!kept && (provider->visible & hspv_owner_bit(owner)))
				p->instances[owner].supplies |= ref->kind->supply;
	}
	if (provider && ref->kind->what)
		hspv_diagnose(
			p, kept ? HSPV_KEPT : HSPV_CROSSING, ref->node, ref->prop->name,
			"%s%s needs %s from %s, which belongs to %s, so its tree %s",
			kept ? "set up and kept by the firmware: "
			: ref->node->owned && provider->filtered ? ""
								 : "not isolated: ",
			hspv_owner_name(p->plan, user), ref->kind->what, hspv_path(p, provider),
			provider->owned ? hspv_owner_name(p->plan, provider->owner) : "others",
			replaced ? "has a fixed clock instead" : "lacks the reference");
}

/*
 * Hides @ref and its companions in the trees that lack a target, unless fixed clocks can stand in.
 */
static void cut_reference(struct hspv_planner *p, const struct reference *ref)
{
	uint8_t user = user_of(p, ref->node);
	uint32_t broken = 0;

	for_each_target(at, p, ref)
		broken |= ~at.target->visible;
	if (!(broken & ref->node->visible))
		return;
	if (broken & ref->node->visible & hspv_owner_bit(user)) {
		struct hspv_prop fixed = *ref->prop;
		bool replaced = ref->kind->supply == HSPV_SUPPLY_CLOCK && ref->node->owned &&
				hspv_fix_clocks(p, ref->node, &fixed);

		warn_of_crossing(p, ref, user, replaced);
		if (replaced) {
			*ref->prop = fixed;
			return;
		}
	}
	ref->prop->hidden |= broken;
	hspv_for_each_prop(prop, ref->node)
		if (hspv_matches(prop->name, ref->kind->companions))
			prop->hidden |= broken;
}

static void hide_dangling_aliases(struct hspv_planner *p)
{
	const struct hspv_node *aliases = hspv_tree_find(&p->tree, "/aliases");

	if (!aliases)
		return;
	hspv_for_each_prop(alias, aliases) {
		const char *path = hspv_prop_string(alias);
		const struct hspv_node *target =
			*path == '/' ? hspv_tree_find(&p->tree, path) : NULL;

		alias->hidden = target ? ~target->visible : EVERYONE;
	}
}

void hspv_prune_trees(struct hspv_planner *p)
{
	HSPV_LIST(struct reference) refs = { 0 };

	hspv_for_each_node(node, &p->tree) {
		node->visible = first_visibility(p, node);
		if (!node->visible || node->common || hspv_equal(node->name, "aliases"))
			continue;
		hspv_for_each_prop(prop, node) {
			const struct hspv_reference_kind *kind = hspv_reference_kind(prop->name);

			/* Most nodes point at the PLIC, which everyone has. */
			if (kind && (prop->size != 4 ||
				     hspv_tree_target(&p->tree, prop, 0) != p->tree.irqchip))
				*hspv_append(p->arena, &refs) =
					(struct reference){ node, prop, kind };
		}
	}
	for (int round = 0; round < MAX_CHAIN && narrow_descriptions(p, refs.at, refs.count);)
		round++;
	hspv_for_each(ref, refs.at, refs.count)
		cut_reference(p, ref);
	hide_dangling_aliases(p);

	/* A tree that has a node needs all of its ancestors. */
	hspv_for_each_node(node, &p->tree)
		for (struct hspv_node *up = node; up && (node->visible & ~up->skeleton);
		     up = up->parent)
			up->skeleton |= node->visible;
}
