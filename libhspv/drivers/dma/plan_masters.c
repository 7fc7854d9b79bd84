/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the DMA filters, the devices behind them, and the harts that their violations interrupt.
 * A filter is either in the SoC's table, with a fixed list of masters, or an IOMMU in the tree,
 * whose masters name it in `iommus` or `iommu-map`.
 */
#include "drivers/dma/plan.h"

#define MASTER_NAMES "hspv,dma-master"
#define ID_LIMIT (UINT32_C(1) << 24)

/* The built-in driver of the IOMMU @node. NULL if it is no such device, or is disabled. */
static const struct hspv_dma_driver *driver_of(struct hspv_planner *p, struct hspv_node *node)
{
	hspv_for_each_plan_ops(ops, p->build, dma_driver)
		if (node->firmware && hspv_device_of(p, node) && hspv_node_okay(node) &&
		    hspv_node_compatible(node, (*ops)->dma_driver->compatible))
			return (*ops)->dma_driver;
	return NULL;
}

static const struct hspv_soc_filter *soc_filter(const struct hspv_planner *p)
{
	return p->plan->soc ? p->plan->soc->dma_filter : NULL;
}

/* Whether the device @node uses @master: because it names it, or by the address in the table. */
static bool is_behind(struct hspv_planner *p, const struct hspv_node *node,
		      const struct hspv_soc_master *master)
{
	const struct hspv_prop *names = hspv_prop(node, MASTER_NAMES);

	for (const char *name = NULL; (name = hspv_prop_next_string(names, name));)
		if (hspv_equal(name, master->name))
			return true;
	return hspv_is_at(p, hspv_device_of(p, node), master->device);
}

static void check_master_names(struct hspv_planner *p, struct hspv_node *node)
{
	const struct hspv_prop *names = hspv_prop(node, MASTER_NAMES);
	const struct hspv_soc_filter *table = soc_filter(p);

	if (names && !*hspv_prop_string(names))
		hspv_diagnose(p, HSPV_BAD_VALUE, node, MASTER_NAMES,
			      "it takes strings" HSPV_REMEDY "write it in that form");
	for (const char *name = NULL; (name = hspv_prop_next_string(names, name));) {
		const struct hspv_soc_master *master = table ? table->masters : NULL;

		while (master && master->name && !hspv_equal(master->name, name))
			master++;
		if (!master || !master->name)
			hspv_diagnose(p, HSPV_BAD_VALUE, node, MASTER_NAMES,
				      "this SoC has no DMA master \"%s\"" HSPV_REMEDY "%s", name,
				      table ? "use a name that `hspv plan` shows" : "remove it");
	}
}

/* Walks the runs of device IDs in a node's `iommus`, and then its `iommu-map`. Start with zeros. */
struct id_walk {
	struct hspv_reference at; /* Its target is the IOMMU. */
	bool in_map;
	uint32_t id, count; /* An entry that lacks its ID gets ID_LIMIT, which is refused. */
};

static bool next_ids(struct hspv_planner *p, const struct hspv_node *node, struct id_walk *walk)
{
	struct hspv_reference *at = &walk->at;

	for (;;) {
		const char *name = walk->in_map ? "iommu-map" : "iommus";

		at->prop = hspv_prop(node, name);
		at->kind = at->prop ? hspv_reference_kind(name) : NULL;
		while (at->prop && hspv_reference_next(&p->tree, at) &&
		       at->next <= hspv_prop_cells(at->prop)) {
			uint32_t cell = at->first + 1;

			walk->id = cell < at->next ? hspv_prop_cell(at->prop, cell) : ID_LIMIT;
			walk->count = walk->in_map ? hspv_prop_cell(at->prop, cell + 1) : 1;
			if (walk->count)
				return true;
		}
		if (walk->in_map)
			return false;
		*walk = (struct id_walk){ .in_map = true };
	}
}

/* Marks the devices that a filter confines. Any IOMMU without a driver leaves its devices out. */
static void find_masters(struct hspv_planner *p)
{
	const struct hspv_soc_master *masters = soc_filter(p) ? soc_filter(p)->masters : NULL;

	for (uint32_t i = 0; i < p->plan->device_count; i++) {
		struct hspv_device *device = &p->plan->devices[i];
		struct hspv_node *node = p->device_nodes[i];
		bool behind = false, unconfined = false;

		check_master_names(p, node);
		for (const struct hspv_soc_master *known = masters; known && known->name; known++)
			behind = behind || is_behind(p, node, known);
		for (struct id_walk walk = { 0 }; device->dma && next_ids(p, node, &walk);) {
			behind = true;
			unconfined = unconfined || !driver_of(p, walk.at.target);
		}
		device->dma = device->dma || behind;
		device->filtered = behind && !unconfined;
	}
}

/* A master belongs to the partition whose devices use it, and is blocked if there is none. */
static void add_soc_filter(struct hspv_planner *p, const struct hspv_soc_filter *table)
{
	HSPV_LIST(struct hspv_dma_master) masters = { 0 };

	for (const struct hspv_soc_master *known = table->masters; known->name; known++) {
		struct hspv_node *holder = NULL;

		for (uint32_t i = 0; i < p->plan->device_count; i++) {
			struct hspv_node *node = p->device_nodes[i];

			if (!p->plan->devices[i].dma || !hspv_is_partition(node->owner) ||
			    !is_behind(p, node, known))
				continue;
			if (holder && holder->owner != node->owner)
				hspv_diagnose(p, HSPV_DEVICE_CONFLICT, node, MASTER_NAMES,
					      "it shares DMA master %s with %s of %s", known->name,
					      hspv_path(p, holder),
					      hspv_owner_name(p->plan, holder->owner));
			holder = node;
		}
		*hspv_append(p->arena, &masters) = (struct hspv_dma_master){
			.name = known->name,
			.id = known->id,
			.id_count = 1,
			.slots = known->slots,
			.owner = holder ? holder->owner : HSPV_NOBODY,
		};
	}
	p->plan->filters[p->plan->filter_count++] =
		(struct hspv_dma_filter){ table->driver, table->base, table->source, masters.count,
					  masters.at };
}

/* Whether the IDs of @walk make a new master. Devices of one owner may have the very same IDs. */
static bool check_ids(struct hspv_planner *p, struct hspv_node *node, const struct id_walk *walk,
		      const struct hspv_dma_master *masters, uint32_t count)
{
	const char *property = walk->at.prop->name;

	if (walk->id >= ID_LIMIT || walk->count > ID_LIMIT - walk->id) {
		hspv_diagnose(p, HSPV_BAD_DEVICE, node, property, "a device ID has 24 bits");
		return false;
	}
	hspv_for_each(other, masters, count) {
		bool same = other->id == walk->id && other->id_count == walk->count;

		if (other->id >= walk->id + walk->count || walk->id >= other->id + other->id_count)
			continue;
		if (other->owner != node->owner || !same)
			hspv_diagnose(p, HSPV_DEVICE_CONFLICT, node, property,
				      "it shares device IDs with %s of %s" HSPV_REMEDY "%s",
				      other->name, hspv_owner_name(p->plan, other->owner),
				      same ? "list both in the possible-devices of one partition"
					   : "correct the IDs in the board's tree, or disable one "
					     "of the two");
		return false;
	}
	return true;
}

/* Only partitions' devices become masters. The IOMMU blocks every other ID. */
static void add_iommu(struct hspv_planner *p, struct hspv_node *iommu)
{
	const struct hspv_device *unit = hspv_device_of(p, iommu);
	HSPV_LIST(struct hspv_dma_master) masters = { 0 };

	if (!unit->window_count || !unit->source_count) {
		hspv_diagnose(p, HSPV_BAD_DEVICE, iommu, "interrupts",
			      "an IOMMU needs registers and an interrupt");
		return;
	}
	for (uint32_t i = 0; i < p->plan->device_count; i++) {
		const struct hspv_device *device = &p->plan->devices[i];
		struct hspv_node *node = p->device_nodes[i];
		struct id_walk walk = { 0 };

		while (device->dma && hspv_is_partition(device->owner) && next_ids(p, node, &walk))
			if (walk.at.target == iommu &&
			    check_ids(p, node, &walk, masters.at, masters.count))
				*hspv_append(p->arena, &masters) = (struct hspv_dma_master){
					.name = device->path,
					.id = walk.id,
					.id_count = walk.count,
					.owner = device->owner,
				};
	}
	p->plan->filters[p->plan->filter_count++] =
		(struct hspv_dma_filter){ driver_of(p, iommu), unit->windows->base,
					  unit->sources[0], masters.count, masters.at };
}

/* Makes monitors of the harts of @owners, or else of one @parked hart. False if there is none. */
static bool choose_monitors_among(struct hspv_planner *p, uint32_t owners, bool parked)
{
	bool any = false;

	hspv_for_each(hart, p->plan->harts, p->plan->hart_count) {
		/* A parked hart that never came out of reset would never answer. */
		bool idle = hart->owner == HSPV_NOBODY && hart->enabled && !any &&
			    (!p->input->hart_count || hspv_probed(p, hart->id));

		hart->monitor = hart->machine_context != HSPV_NO_CONTEXT &&
				(parked ? idle : (owners & hspv_owner_bit(hart->owner)) != 0);
		any = any || hart->monitor;
	}
	return any;
}

/*
 * A monitor is a hart that takes the filters' interrupts in M-mode. The choice disturbs as little
 * as it can: a parked hart, or else the remainder's harts, or else those of the masters' owners.
 */
static void choose_monitors(struct hspv_planner *p)
{
	uint32_t owners = 0;

	hspv_for_each(filter, p->plan->filters, p->plan->filter_count)
		hspv_for_each(master, filter->masters, filter->master_count)
			owners |= hspv_owner_bit(master->owner);
	if (!choose_monitors_among(p, 0, true) &&
	    !choose_monitors_among(p, hspv_owner_bit(p->remainder), false) &&
	    !choose_monitors_among(p, owners, false) && owners)
		hspv_diagnose(
			p, HSPV_BAD_DEVICE, p->tree.irqchip, "interrupts-extended",
			"DMA violations need a hart with an M-mode context (interrupt 11), which "
			"a running system's tree hides" HSPV_REMEDY "use the board's DTB file");
}

static void assign_masters(struct hspv_planner *p)
{
	uint32_t count = soc_filter(p) != NULL;

	hspv_for_each(node, p->device_nodes, p->plan->device_count)
		count += driver_of(p, *node) != NULL;
	p->plan->filters = hspv_arena_alloc(p->arena, count, sizeof(*p->plan->filters));
	if (!count || !p->plan->filters)
		return;
	if (soc_filter(p))
		add_soc_filter(p, soc_filter(p));
	hspv_for_each(node, p->device_nodes, p->plan->device_count)
		if (driver_of(p, *node))
			add_iommu(p, *node);
	if (p->plan->filter_count)
		choose_monitors(p);
}

const struct hspv_plan_ops hspv_dma_plan = {
	.stage[HSPV_PHASE_RESERVE] = find_masters,
	.stage[HSPV_PHASE_OWN] = assign_masters,
	.stage[HSPV_PHASE_ROUTE] = hspv_dma_plan_windows,
};
