/* SPDX-License-Identifier: BSD-2-Clause */
/* Gives each interrupt source to the owner of its device, or to the partition that names it. */
#include "planner/claims/claims.h"

/* Gives @source to the owner of @node. @holders has the first node to take each source. */
static void give_source(struct hspv_planner *p, struct hspv_node *node, const char *property,
			uint32_t source, struct hspv_node **holders)
{
	struct hspv_node *holder = holders[source] ? holders[source] : node;
	bool device = hspv_device_of(p, node), firmware = holder->owner == HSPV_FIRMWARE;
	/*
	 * A device that no partition lists may share a source with the firmware: it then loses its
	 * interrupt, with a warning.
	 */
	bool withheld = firmware && device && !node->asked;

	holders[source] = holder;
	if (holder->owner == node->owner) {
		if (hspv_is_partition(node->owner))
			hspv_bit_set(p->plan->partitions[node->owner].sources, source);
		return;
	}
	hspv_diagnose(p, withheld ? HSPV_WITHHELD : HSPV_SOURCE_CONFLICT, node, property,
		      "%s %s source %u: %s has it through %s" HSPV_REMEDY "%s",
		      hspv_owner_name(p->plan, node->owner),
		      withheld ? "gets the device without" : "cannot have", source,
		      hspv_owner_name(p->plan, holder->owner), hspv_path(p, holder),
		      device && hspv_device_of(p, holder) && !firmware
			      ? "list both in the possible-devices of one partition"
			      : "remove that source here, or correct its number");
	if (withheld)
		hspv_node_unwire(&p->tree, node, source);
}

static void give_device_sources(struct hspv_planner *p, struct hspv_node *node,
				struct hspv_node **holders)
{
	const struct hspv_device *device = hspv_device_of(p, node);
	/* QEMU gives its IOMMU's four lines two cells each, although the PLIC takes one. */
	bool paired = device->source_count == 8 && hspv_node_compatible(node, "riscv,iommu");
	const char *own =
		hspv_prop(node, "interrupts-extended") ? "interrupts-extended" : "interrupts";

	for (uint32_t i = 0; i < device->source_count; i += paired ? 2 : 1)
		if (device->sources[i] <= p->plan->plic.source_count)
			give_source(p, node, i < node->own_sources ? own : "interrupt-map",
				    device->sources[i], holders);
}

void hspv_assign_sources(struct hspv_planner *p)
{
	struct hspv_plan *plan = p->plan;
	struct hspv_node **holders =
		hspv_arena_alloc(p->arena, plan->plic.source_count + 1, sizeof(struct hspv_node *));

	if (p->arena->exhausted)
		return;
	/*
	 * The firmware's sources go first, so that a conflict is reported at the partition's node.
	 */
	hspv_for_each(filter, plan->filters, plan->filter_count)
		if (p->tree.irqchip && filter->source <= plan->plic.source_count)
			holders[filter->source] = p->tree.irqchip;
	for (uint32_t i = 0; i < plan->device_count; i++)
		if (plan->devices[i].owner == HSPV_FIRMWARE)
			give_device_sources(p, p->device_nodes[i], holders);
	for (uint32_t i = 0; i < plan->device_count; i++)
		if (hspv_is_partition(plan->devices[i].owner))
			give_device_sources(p, p->device_nodes[i], holders);
	for (uint8_t owner = 0; owner < plan->partition_count; owner++) {
		struct hspv_node *node = p->instances[owner].node;
		const struct hspv_prop *extra = hspv_prop(node, "hspv,interrupts");

		for (uint32_t i = 0; i < hspv_prop_cells(extra); i++) {
			uint32_t source = hspv_prop_cell(extra, i);

			if (source && source <= plan->plic.source_count)
				give_source(p, node, extra->name, source, holders);
			else
				hspv_diagnose(p, HSPV_BAD_VALUE, node, extra->name,
					      "the %s has sources 1 to %u, not %u" HSPV_REMEDY
					      "remove that source here, or correct its number",
					      hspv_irqchip_name(plan), plan->plic.source_count,
					      source);
		}
	}
}

uint32_t hspv_take_virtual_source(struct hspv_planner *p, uint8_t owner, uint32_t wanted)
{
	uint32_t used[HSPV_MAX_SOURCES / 32] = { 0 };
	uint32_t source = wanted ? wanted : p->plan->plic.source_count;

	/* A disabled device may still drive its line. */
	hspv_for_each(device, p->plan->devices, p->plan->device_count)
		hspv_for_each(number, device->sources, device->source_count)
			hspv_bit_set(used, *number);
	hspv_for_each(filter, p->plan->filters, p->plan->filter_count)
		hspv_bit_set(used, filter->source % HSPV_MAX_SOURCES);
	hspv_for_each(partition, p->plan->partitions, p->plan->partition_count)
		for (size_t i = 0; i < HSPV_COUNT(used); i++)
			used[i] |= partition->sources[i];
	while (source && hspv_bit_test(used, source))
		source = wanted ? 0 : source - 1;
	if (source) {
		hspv_bit_set(p->plan->partitions[owner].sources, source);
		hspv_bit_set(p->virtual_sources, source);
	}
	return source;
}
