/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads `hspv,nmi-devices`. The sources of those devices leave the partition's own set: the
 * firmware takes them in M-mode, and delivers each as an SBI software event, even with interrupts
 * off.
 */
#include "planner/common/module.h"

#define PROPERTY "hspv,nmi-devices"

/* Refuses a device that raises @source and is not listed: it would silently lose its interrupt. */
static void check_sharers(struct hspv_planner *p, uint8_t owner, uint32_t source)
{
	struct hspv_node *node = p->instances[owner].node;

	for (uint32_t i = 0; i < p->plan->device_count; i++) {
		const struct hspv_device *device = &p->plan->devices[i];

		hspv_for_each(other, device->sources, device->source_count)
			if (*other == source && device->owner == owner &&
			    !hspv_tree_lists(&p->tree, hspv_prop(node, PROPERTY),
					     p->device_nodes[i]))
				hspv_diagnose(
					p, HSPV_SOURCE_CONFLICT, node, PROPERTY,
					"source %u is also an ordinary interrupt of %s" HSPV_REMEDY
					"list that device here too",
					source, device->path);
	}
}

static void add_source(struct hspv_planner *p, uint8_t owner, uint16_t source)
{
	struct hspv_partition *partition = &p->plan->partitions[owner];
	struct hspv_node *node = p->instances[owner].node;

	/* Devices on one source are listed together, and share its event. */
	hspv_for_each(taken, partition->nmi_sources, partition->nmi_count)
		if (*taken == source)
			return;
	if (!hspv_partition_has_source(partition, source)) {
		hspv_diagnose(p, HSPV_BAD_VALUE, node, PROPERTY,
			      "source %u is not the partition's" HSPV_REMEDY
			      "take its device out of the list",
			      source);
	} else if (partition->nmi_count == HSPV_MAX_NMIS) {
		hspv_diagnose(p, HSPV_LIMIT, node, PROPERTY,
			      "source %u is past the limit of %u" HSPV_REMEDY
			      "take its device out of the list",
			      source, HSPV_MAX_NMIS);
	} else {
		check_sharers(p, owner, source);
		partition->sources[source / 32] &= ~(UINT32_C(1) << source % 32);
		partition->nmi_sources[partition->nmi_count++] = source;
	}
}

static void add_device(struct hspv_planner *p, uint8_t owner, struct hspv_node *target)
{
	const struct hspv_device *device = hspv_device_of(p, target);
	struct hspv_node *node = p->instances[owner].node;

	if (!device || !device->source_count)
		hspv_diagnose(p, HSPV_BAD_REFERENCE, node, PROPERTY,
			      "it takes devices with a source in the %s, not %s",
			      hspv_irqchip_name(p->plan), hspv_path(p, target));
	else if (device->owner != owner)
		hspv_diagnose(
			p, HSPV_BAD_REFERENCE, node, PROPERTY,
			"it takes the partition's own devices, and %s belongs to %s" HSPV_REMEDY
			"list it in possible-devices too",
			device->path, hspv_owner_name(p->plan, device->owner));
	else
		hspv_for_each(source, device->sources, device->source_count)
			add_source(p, owner, *source);
}

static void plan_partition(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_node *node = p->instances[owner].node;
	const struct hspv_prop *list = hspv_prop(node, PROPERTY);

	if (!hspv_prop_cells(list))
		return;
	if (p->input->no_events)
		hspv_diagnose(
			p, HSPV_NOT_SUPPORTED, node, PROPERTY,
			"it needs OpenSBI 1.7 or later with SSE; 1.6 cannot add events" HSPV_REMEDY
			"remove it, or build on a later release");
	/* The AIA's driver makes this check itself, to blame its machine domain or IMSIC. */
	hspv_for_each(hart, p->plan->harts, p->plan->hart_count)
		if (hart->owner == owner && hart->machine_context == HSPV_NO_CONTEXT &&
		    !p->plan->aia)
			hspv_diagnose(p, HSPV_BAD_DEVICE, p->tree.irqchip, "interrupts-extended",
				      "hspv,nmi-devices needs an M-mode context (interrupt 11) for "
				      "hart %lu, which a running system's tree hides" HSPV_REMEDY
				      "use the board's DTB file",
				      hart->id);
	for (uint32_t i = 0; i < hspv_prop_cells(list); i++) {
		struct hspv_node *target = hspv_follow(p, node, list, i);

		if (target)
			add_device(p, owner, target);
	}
}

static void plan_nmis(struct hspv_planner *p)
{
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
		plan_partition(p, owner);
}

static const struct hspv_property properties[] = {
	{ PROPERTY, HSPV_CELLS, HSPV_ON_INSTANCE },
	{ "", 0, 0 },
};

const struct hspv_plan_ops hspv_nmi_plan = { .properties = properties,
					     .stage[HSPV_PHASE_ROUTE] = plan_nmis };
