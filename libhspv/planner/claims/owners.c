/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Gives each device to its owner: the partition that lists it or an ancestor, or else one whose
 * regions cover it, or else the remainder's. Some devices never go with the remainder.
 */
#include "planner/claims/claims.h"

static void list_devices(struct hspv_planner *p, uint8_t owner, const char *property)
{
	struct hspv_node *instance = p->instances[owner].node;
	const struct hspv_prop *list = hspv_prop(instance, property);

	for (uint32_t i = 0; i < hspv_prop_cells(list); i++) {
		struct hspv_node *node = hspv_follow(p, instance, list, i);

		if (!node)
			continue;
		if (node->role != HSPV_ROLE_OTHER || !node->parent) {
			hspv_diagnose(p, HSPV_BAD_REFERENCE, instance, property,
				      "it takes devices, not %s", hspv_path(p, node));
		} else if (node->firmware) {
			hspv_diagnose(p, HSPV_FIRMWARE_OVERLAP, instance, property,
				      "%s serves every partition, so none may own it" HSPV_REMEDY
				      "take it out of the list%s",
				      hspv_path(p, node),
				      node == p->tree.irqchip
					      ? ", as a device brings its interrupts with it"
					      : "");
		} else if (node->listed && node->owner != owner) {
			hspv_diagnose(p, HSPV_DEVICE_CONFLICT, instance, property,
				      "%s is also listed by %s" HSPV_REMEDY
				      "take it out of one list",
				      hspv_path(p, node), hspv_owner_name(p->plan, node->owner));
		} else {
			node->listed = true;
			node->owner = owner;
			node->direct |= hspv_equal(property, "hspv,direct-devices");
		}
	}
}

/*
 * Marks the register block behind @trigger, such as a `syscon-reboot`, if resetting is its only
 * job. A block that also provides something, such as clocks, is not marked, and hazards.c warns of
 * it.
 */
static void mark_reset_block(struct hspv_planner *p, struct hspv_node *trigger)
{
	struct hspv_node *block = hspv_reset_target(p, trigger);

	if (!block || hspv_prop(trigger, "gpios"))
		return;
	hspv_for_each_prop(prop, block)
		if (hspv_matches(prop->name, "#*-cells") &&
		    !hspv_matches(prop->name, "#address-cells #size-cells"))
			return;
	hspv_for_each_child(child, block)
		if (!hspv_node_compatible(child, HSPV_RESET_NODES))
			return;
	block->reset = true;
}

bool hspv_in_region(struct hspv_planner *p, const struct hspv_region *region,
		    const struct hspv_node *node)
{
	const struct hspv_device *device = hspv_device_of(p, node);

	hspv_for_each(window, device->windows, device->window_count)
		if (hspv_same_bytes(p, *window, region->range))
			return true;
	return hspv_tree_lists(&p->tree, region->devices, node);
}

/*
 * OpenSBI's way to give a device is by regions that cover it. If those of several partitions do,
 * only the remainder's owner can have it.
 */
static uint8_t owner_by_regions(struct hspv_planner *p, const struct hspv_device *device)
{
	uint8_t found = HSPV_NOBODY;
	unsigned int takers = 0;

	for (uint8_t owner = 0; owner < p->plan->partition_count && device->window_count; owner++) {
		bool covers = true;

		hspv_for_each(window, device->windows, device->window_count)
			covers = covers && hspv_set_contains(&p->instances[owner].granted, *window);
		if (covers && owner == p->remainder)
			return owner;
		if (covers) {
			found = owner;
			takers++;
		}
	}
	return takers == 1 ? found : HSPV_NOBODY;
}

static bool touches(const struct hspv_device *device, const struct hspv_set *set)
{
	hspv_for_each(window, device->windows, device->window_count)
		if (hspv_set_overlaps(set, *window))
			return true;
	return false;
}

/* Whether @node is a DMA engine that no filter confines and no partition has asked for. */
static bool is_unlisted_engine(const struct hspv_node *node, const struct hspv_device *device)
{
	for (const struct hspv_node *up = node; up; up = up->parent)
		if (up->listed)
			return false;
	return hspv_prop(node, "#dma-cells") && !device->filtered;
}

/* The registers that the remainder does not get unasked, whichever nodes describe them. */
static void find_sensitive(struct hspv_planner *p, struct hspv_set *sensitive)
{
	bool may_reset = p->remainder != HSPV_NOBODY &&
			 p->plan->partitions[p->remainder].system_reset_allowed;

	for (uint32_t i = 0; i < p->plan->device_count; i++) {
		const struct hspv_device *device = &p->plan->devices[i];
		const struct hspv_node *node = p->device_nodes[i];

		if ((node->reset && !may_reset) || is_unlisted_engine(node, device))
			hspv_for_each(window, device->windows, device->window_count)
				hspv_set_add(p->arena, sensitive, *window);
	}
}

/* U-Boot's trees have nodes for these, which its SPL needs. */
#define DRAM_CONTROLLERS "sifive,fu540-c000-ddr sifive,fu740-c000-ddr starfive,jh7110-dmc"

/* Why the remainder does not get @node unless it lists it, or NULL if it does get it. */
static const char *why_withheld(const struct hspv_node *node, const struct hspv_device *device,
				const struct hspv_set *sensitive)
{
	if (node->malformed)
		return "its reg or interrupts cannot be read";
	if (hspv_prop(node, "#dma-cells") && !device->filtered)
		return "it is a DMA engine that can copy any partition's memory";
	if (hspv_node_compatible(node, DRAM_CONTROLLERS))
		return "it controls every partition's DRAM";
	return touches(device, sensitive) ? "it overlaps a reset block or a DMA engine" : NULL;
}

/* The owner of an enabled device that no partition has asked for. */
static uint8_t unlisted_owner(struct hspv_planner *p, struct hspv_node *node,
			      const struct hspv_set *sensitive)
{
	const struct hspv_device *device = hspv_device_of(p, node);
	const char *reason = why_withheld(node, device, sensitive);

	if (touches(device, &p->kept))
		return HSPV_NOBODY;
	hspv_for_each(region, p->regions.at, p->regions.count)
		if (hspv_in_region(p, region, node))
			return owner_by_regions(p, device);
	if (node->parent->owned && !device->window_count)
		return node->parent->owner;
	if (p->remainder == HSPV_NOBODY ||
	    (node->parent->owned && node->parent->owner != p->remainder))
		return HSPV_NOBODY;
	if (node->reset && !p->plan->partitions[p->remainder].system_reset_allowed)
		return HSPV_NOBODY;
	if (reason) {
		node->withheld = true;
		hspv_diagnose(p, HSPV_WITHHELD, node, "", "%s does not get it unasked: %s",
			      hspv_owner_name(p->plan, p->remainder), reason);
		return HSPV_NOBODY;
	}
	return p->remainder;
}

/* Parents come first in the index, so @node can inherit what its parent has been given. */
static void own_node(struct hspv_planner *p, struct hspv_node *node,
		     const struct hspv_set *sensitive)
{
	const struct hspv_node *parent = node->parent;

	node->enabled = node->listed || (parent->enabled && hspv_node_okay(node));
	node->asked = node->listed || parent->asked;
	node->direct = node->direct || (parent->direct && !node->listed);
	node->owned = node->asked || parent->owned || node->item;
	if (node->firmware)
		node->owner = HSPV_FIRMWARE;
	else if (!node->enabled)
		node->owner = HSPV_NOBODY;
	else if (node->item && !node->asked)
		node->owner = unlisted_owner(p, node, sensitive);
	else if (!node->listed)
		node->owner = parent->owner;
}

static void check_listed(struct hspv_planner *p, struct hspv_node *node)
{
	const struct hspv_device *device = hspv_device_of(p, node);
	struct hspv_node *instance = p->instances[node->owner].node, *parent = node->parent;

	if (node->malformed)
		hspv_diagnose(p, HSPV_BAD_DEVICE, node, "",
			      "its reg, ranges or interrupts do not resolve to addresses and "
			      "sources" HSPV_REMEDY
			      "correct them in the board's tree, or do not list it");
	if (node->listed && parent->owned && parent->owner != node->owner &&
	    (!device || !device->window_count))
		hspv_diagnose(
			p, HSPV_DEVICE_CONFLICT, instance, "possible-devices",
			"%s is reached only through its parent, which belongs to %s" HSPV_REMEDY
			"list %s in its place",
			hspv_path(p, node), hspv_owner_name(p->plan, parent->owner),
			hspv_path(p, parent));
}

/* How badly the device needs a PMP entry. The console counts as listed. */
static enum hspv_need need_of(const struct hspv_planner *p, const struct hspv_node *node,
			      const struct hspv_device *device)
{
	if (node->asked || node == p->console)
		return node->direct ? HSPV_NEED_DIRECT : HSPV_NEED_LISTED;
	if (device->source_count)
		return device->dma ? HSPV_NEED_DMA : HSPV_NEED_INTERRUPTS;
	return HSPV_NEED_LEAST;
}

/* Whether by a list or by a region, no partition reaches a reset block without the permission. */
static void check_reset_block(struct hspv_planner *p, struct hspv_node *node)
{
	const struct hspv_device *device = hspv_device_of(p, node);
	struct hspv_set block = { 0 };
	uint32_t holders = hspv_owner_bit(device->owner);

	hspv_for_each(window, device->windows, device->window_count)
		hspv_set_add(p->arena, &block, *window);
	hspv_for_each(other, p->plan->devices, p->plan->device_count)
		if (touches(other, &block))
			holders |= hspv_owner_bit(other->owner);
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++) {
		bool by_region = touches(device, &p->instances[owner].granted);

		if ((by_region || (holders & hspv_owner_bit(owner))) &&
		    !p->plan->partitions[owner].system_reset_allowed)
			hspv_diagnose(p, HSPV_RESET_DEVICE, p->instances[owner].node,
				      by_region ? "regions" : "possible-devices",
				      "%s resets or powers off every partition", device->path);
	}
}

void hspv_assign_devices(struct hspv_planner *p)
{
	struct hspv_set sensitive = { 0 };

	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++) {
		list_devices(p, owner, "possible-devices");
		list_devices(p, owner, "hspv,direct-devices");
	}
	hspv_for_each_node(node, &p->tree)
		mark_reset_block(p, node);
	find_sensitive(p, &sensitive);
	p->tree.root->enabled = true;
	hspv_for_each_node(node, &p->tree) {
		struct hspv_device *device = hspv_device_of(p, node);

		if (node->role != HSPV_ROLE_OTHER || !node->parent)
			continue;
		own_node(p, node, &sensitive);
		if (node->asked && hspv_is_partition(node->owner))
			check_listed(p, node);
		if (!device)
			continue;
		device->owner = node->owner;
		device->need = (uint8_t)need_of(p, node, device);
	}
	for (uint32_t i = 0; i < p->plan->device_count; i++)
		if (p->device_nodes[i]->reset)
			check_reset_block(p, p->device_nodes[i]);
}
