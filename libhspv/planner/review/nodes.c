/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Names each enabled node of the board that no partition's tree has, or that leaves the remainder's
 * tree without having been listed. That is a warning, or only a note where the configuration leaves
 * no other choice.
 */
#include "planner/dtb/dtb.h"
#include "planner/review/review.h"

/* The name of the first partition whose tree has @node, or NULL. */
static const char *first_with_node(const struct hspv_planner *p, const struct hspv_node *node)
{
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
		if (node->visible & hspv_owner_bit(owner))
			return p->plan->partitions[owner].name;
	return NULL;
}

/* The smallest region that has a byte of the device @node, or names it. */
static const struct hspv_region *region_over(struct hspv_planner *p, const struct hspv_node *node)
{
	const struct hspv_region *found = NULL;

	hspv_for_each(region, p->regions.at, p->regions.count)
		if (hspv_in_region(p, region, node) &&
		    (!found || hspv_range_size(region->range) < hspv_range_size(found->range)))
			found = region;
	return found;
}

/* Whether the firmware keeps any register of @node, as it does a block of the SoC's table. */
static bool is_kept(struct hspv_planner *p, const struct hspv_node *node)
{
	const struct hspv_device *device = hspv_device_of(p, node);

	if (!device)
		return false;
	hspv_for_each(window, device->windows, device->window_count)
		if (hspv_set_overlaps(&p->kept, *window))
			return true;
	return false;
}

static void report_unowned(struct hspv_planner *p, struct hspv_node *node)
{
	const struct hspv_region *region = hspv_device_of(p, node) ? region_over(p, node) : NULL;

	if (region)
		hspv_diagnose(p,
			      region->users || p->remainder != HSPV_NOBODY ? HSPV_NODE_MOVED
									   : HSPV_NODE_GONE,
			      node, "",
			      "no tree has it, as %s keeps it from the remainder and %s" HSPV_REMEDY
			      "let the regions of one partition cover all of it, or list it in "
			      "possible-devices",
			      region->node->name,
			      region->users ? "no one partition has all of it"
					    : "is granted to nobody");
	else if (p->remainder == HSPV_NOBODY || node->reset)
		hspv_diagnose(p, HSPV_NODE_GONE, node, "", "no tree has it, as %s",
			      node->reset ? "it resets every partition" : "no partition lists it");
	else
		hspv_diagnose(p, HSPV_NODE_MOVED, node, "",
			      "no tree has it, as its registers or its parent have another "
			      "owner" HSPV_REMEDY "list it in possible-devices if it is needed");
}

/*
 * The node whose absence keeps the description @node from the remainder's tree, and in @property
 * the reference to it. Without such a reference it is the parent.
 */
static struct hspv_node *missing_dependency(struct hspv_planner *p, const struct hspv_node *node,
					    const char **property)
{
	hspv_for_each_prop(prop, node) {
		struct hspv_reference at = { .prop = prop,
					     .kind = hspv_reference_kind(prop->name) };

		*property = prop->name;
		while (at.kind && at.kind->what && hspv_reference_next(&p->tree, &at))
			if (!(at.target->visible & hspv_owner_bit(p->remainder)))
				return at.target;
	}
	*property = "";
	return node->parent;
}

static void report_description(struct hspv_planner *p, struct hspv_node *node)
{
	const char *property, *other = first_with_node(p, node);
	struct hspv_node *need = missing_dependency(p, node, &property);

	if (p->remainder == HSPV_NOBODY) {
		if (!other)
			hspv_diagnose(p, HSPV_NODE_GONE, node, "",
				      "no tree has it, as no partition has all that it refers to");
		return;
	}
	hspv_diagnose(p, HSPV_NODE_MOVED, node, property,
		      "it leaves the tree of %s%s%s, as it needs %s" HSPV_REMEDY
		      "give %s that too, or delete the reference",
		      hspv_owner_name(p->plan, p->remainder), other ? " for that of " : "",
		      other ? other : "", hspv_path(p, need),
		      hspv_owner_name(p->plan, p->remainder));
}

static void review_node(struct hspv_planner *p, struct hspv_node *node)
{
	const struct hspv_node *parent = node->parent;
	uint32_t remainder = hspv_owner_bit(p->remainder);

	/* A child that is lost with its parent gets no warning of its own. */
	if (!node->enabled || node->withheld || node->asked || (node->visible & remainder) ||
	    (parent->parent && parent->visible == node->visible && !hspv_device_of(p, node)))
		return;
	if ((node->firmware || is_kept(p, node)) && !node->visible)
		hspv_diagnose(p, HSPV_NODE_GONE, node, "",
			      "no tree has it, as it is the firmware's");
	else if (hspv_reset_target(p, node))
		hspv_diagnose(p, HSPV_NODE_GONE, node, "",
			      "no tree has it, as guests reset through SBI");
	else if (!node->owned)
		report_description(p, node);
	else if (!node->visible)
		report_unowned(p, node);
}

/*
 * The first RAM that the pool @node may lie in, and that the remainder gave up for its DMA masters.
 * @range is the pool's fixed place, or empty if `alloc-ranges` decides.
 */
static struct hspv_range wanted_ram(struct hspv_planner *p, const struct hspv_node *node,
				    struct hspv_range range)
{
	for (uint32_t i = 0; !hspv_range_empty(range) || hspv_pool_range(node, i, &range); i++) {
		hspv_for_each(bank, p->ram.at, p->ram.count) {
			struct hspv_range ram = hspv_range_common(*bank, range);

			if (!hspv_range_empty(ram) && hspv_set_contains(&p->lost, ram))
				return ram;
		}
		range = (struct hspv_range){ 0 };
	}
	return range;
}

/* Says why no tree has the pool @node. @fixed is its `reg`, or empty. */
static void report_pool(struct hspv_planner *p, struct hspv_node *node, struct hspv_range fixed)
{
	struct hspv_range ram = wanted_ram(p, node, fixed);
	const char *reason = "no partition that could use it has the RAM";
	HSPV_TEXT(remedy, HSPV_DIAGNOSTIC_SIZE / 4);

	if (!hspv_range_empty(fixed) && !hspv_set_overlaps(&p->ram, fixed)) {
		reason = "it is in no memory node or region";
		hspv_advise_region(p, &remedy, fixed, true, p->payload_owner, 0x18);
	} else if (!hspv_range_empty(ram)) {
		reason = "its RAM is given up for the DMA masters";
		hspv_advise_region(p, &remedy, ram, false, p->remainder, 0x38);
	} else {
		hspv_text_add(&remedy, "make it fit in one range of the RAM of %s",
			      hspv_owner_name(p->plan, p->payload_owner));
	}
	hspv_diagnose(p, HSPV_POOL_RAM, node, "", "no tree has this pool, as %s" HSPV_REMEDY "%s",
		      reason, remedy.at);
}

static void check_pool_is_whole(struct hspv_planner *p, struct hspv_node *node,
				struct hspv_range range)
{
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++) {
		const struct hspv_partition *partition = &p->plan->partitions[owner];
		uint64_t own = hspv_range_size(hspv_pool_part(partition, node, range));

		if ((node->visible & hspv_owner_bit(owner)) && own != hspv_range_size(range))
			hspv_diagnose(p, HSPV_POOL_RAM, node, "reg",
				      "%s can use only %lu KiB of this pool, and its tree has the "
				      "pool cut to that" HSPV_REMEDY
				      "move it into the RAM of one partition",
				      partition->name, own >> 10);
	}
}

/* claims/remainder.c has already warned of each reservation that a granted region overlaps. */
static void review_reservation(struct hspv_planner *p, struct hspv_node *node)
{
	struct hspv_resources found = { 0 };
	struct hspv_range first = { 0 };

	if (!hspv_node_windows(&p->tree, node, &found) && found.windows.count)
		first = found.windows.at[0];
	if (node->visible && hspv_is_pool(node))
		check_pool_is_whole(p, node, first);
	else if (hspv_is_pool(node) && p->payload_owner != HSPV_NOBODY)
		report_pool(p, node, first);
	else if (!node->visible)
		hspv_diagnose(p, HSPV_NODE_GONE, node, "",
			      "no tree has it, as no partition has that memory");
}

void hspv_review_nodes(struct hspv_planner *p)
{
	hspv_for_each_node(node, &p->tree)
		if (node->role == HSPV_ROLE_OTHER && node->parent)
			review_node(p, node);
	hspv_for_each_child(node, p->reservations)
		if (hspv_node_okay(node))
			review_reservation(p, node);
}
