/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the DMA filters, the devices behind them, and the harts that their violations interrupt. */
#include "drivers/dma/plan.h"

#define ID_LIMIT (UINT32_C(1) << 24)

static const struct hspv_dma_driver *driver_of(const struct hspv_planner *p,
					       const struct hspv_node *node)
{
	if (!node || node->role != HSPV_ROLE_OTHER || !node->item || !node->firmware ||
	    !hspv_node_okay(node))
		return NULL;
	hspv_for_each_plan_ops(ops, p->build, dma_driver)
		if (hspv_node_compatible(node, (*ops)->dma_driver->compatible))
			return (*ops)->dma_driver;
	return NULL;
}

static const struct hspv_soc_filter *soc_filter(const struct hspv_planner *p)
{
	return p->plan->soc ? p->plan->soc->dma_filter : NULL;
}

static bool is_behind(struct hspv_planner *p, const struct hspv_node *node,
		      const struct hspv_soc_master *master)
{
	const struct hspv_prop *names = hspv_prop(node, "hspv,dma-master");

	for (const char *name = NULL; (name = hspv_prop_next_string(names, name));)
		if (hspv_equal(name, master->name))
			return true;
	return hspv_is_at(p, hspv_device_of(p, node), master->device);
}

static void check_master_names(struct hspv_planner *p, struct hspv_node *node)
{
	const struct hspv_prop *names = hspv_prop(node, "hspv,dma-master");

	if (names && !*hspv_prop_string(names))
		hspv_diagnose(p, HSPV_BAD_VALUE, node, "hspv,dma-master",
			      "it takes strings" HSPV_REMEDY "write it in that form");
	for (const char *name = NULL; (name = hspv_prop_next_string(names, name));) {
		const struct hspv_soc_master *master =
			soc_filter(p) ? soc_filter(p)->masters : NULL;

		while (master && master->name && !hspv_equal(master->name, name))
			master++;
		if (!master || !master->name)
			hspv_diagnose(p, HSPV_BAD_VALUE, node, "hspv,dma-master",
				      "this SoC has no DMA master \"%s\"" HSPV_REMEDY "%s", name,
				      soc_filter(p) ? "use a name that `hspv plan` shows"
						    : "remove it");
	}
}

/* Walks the IDs that a node has at an IOMMU. Start with all zero. */
struct identity {
	struct hspv_reference at;
	bool mapped; /* Past `iommus`, and in `iommu-map`. */
	uint32_t id, count;
};

static bool next_identity(struct hspv_planner *p, const struct hspv_node *node,
			  struct identity *identity)
{
	struct hspv_reference *at = &identity->at;

	for (;;) {
		const char *name = identity->mapped ? "iommu-map" : "iommus";

		at->prop = hspv_prop(node, name);
		at->kind = at->prop ? hspv_reference_kind(name) : NULL;
		while (at->prop && hspv_reference_next(&p->tree, at) &&
		       at->next <= hspv_prop_cells(at->prop)) {
			identity->id = at->first + 1 < at->next
					       ? hspv_prop_cell(at->prop, at->first + 1)
					       : ID_LIMIT;
			identity->count =
				identity->mapped ? hspv_prop_cell(at->prop, at->first + 2) : 1;
			if (identity->count)
				return true;
		}
		if (identity->mapped)
			return false;
		*identity = (struct identity){ .mapped = true };
	}
}

static void find_masters(struct hspv_planner *p)
{
	const struct hspv_soc_filter *table = soc_filter(p);

	for (uint32_t i = 0; i < p->plan->device_count; i++) {
		struct hspv_device *device = &p->plan->devices[i];
		struct hspv_node *node = p->device_nodes[i];
		struct identity identity = { 0 };
		bool open = false;

		check_master_names(p, node);
		for (const struct hspv_soc_master *master = table ? table->masters : NULL;
		     master && master->name; master++)
			device->filtered = device->filtered || is_behind(p, node, master);
		while (device->dma && next_identity(p, node, &identity)) {
			device->filtered = true;
			open = open || !driver_of(p, identity.at.target);
		}
		device->dma = device->dma || device->filtered;
		device->filtered = device->filtered && !open;
	}
}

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
				hspv_diagnose(p, HSPV_DEVICE_CONFLICT, node, "hspv,dma-master",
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

static bool check_identity(struct hspv_planner *p, struct hspv_node *node,
			   const struct identity *identity, const struct hspv_dma_master *masters,
			   uint32_t count)
{
	if (identity->id >= ID_LIMIT || identity->count > ID_LIMIT - identity->id) {
		hspv_diagnose(p, HSPV_BAD_DEVICE, node, identity->at.prop->name,
			      "a device ID has 24 bits");
		return false;
	}
	hspv_for_each(other, masters, count) {
		if (other->id >= identity->id + identity->count ||
		    identity->id >= other->id + other->id_count)
			continue;
		if (other->owner != node->owner || other->id != identity->id ||
		    other->id_count != identity->count)
			hspv_diagnose(
				p, HSPV_DEVICE_CONFLICT, node, identity->at.prop->name,
				"it shares device IDs with %s of %s" HSPV_REMEDY "%s", other->name,
				hspv_owner_name(p->plan, other->owner),
				other->id == identity->id && other->id_count == identity->count
					? "list both in the possible-devices of one partition"
					: "correct the IDs in the board's tree, or disable one of "
					  "the two");
		return false;
	}
	return true;
}

static void add_iommu(struct hspv_planner *p, struct hspv_node *iommu)
{
	const struct hspv_device *registers = hspv_device_of(p, iommu);
	HSPV_LIST(struct hspv_dma_master) masters = { 0 };

	if (!registers->window_count || !registers->source_count) {
		hspv_diagnose(p, HSPV_BAD_DEVICE, iommu, "interrupts",
			      "an IOMMU needs registers and a PLIC source");
		return;
	}
	for (uint32_t i = 0; i < p->plan->device_count; i++) {
		const struct hspv_device *device = &p->plan->devices[i];
		struct identity identity = { 0 };

		while (device->dma && hspv_is_partition(device->owner) &&
		       next_identity(p, p->device_nodes[i], &identity))
			if (identity.at.target == iommu &&
			    check_identity(p, p->device_nodes[i], &identity, masters.at,
					   masters.count))
				*hspv_append(p->arena, &masters) = (struct hspv_dma_master){
					.name = device->path,
					.id = identity.id,
					.id_count = identity.count,
					.owner = device->owner,
				};
	}
	p->plan->filters[p->plan->filter_count++] = (struct hspv_dma_filter){
		driver_of(p, iommu), registers->windows->base, registers->sources[0], masters.count,
		masters.at,
	};
}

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

	for (uint32_t i = 0; i < p->plan->device_count; i++)
		count += driver_of(p, p->device_nodes[i]) != NULL;
	p->plan->filters = hspv_arena_alloc(p->arena, count, sizeof(*p->plan->filters));
	if (!count || !p->plan->filters)
		return;
	if (soc_filter(p))
		add_soc_filter(p, soc_filter(p));
	for (uint32_t i = 0; i < p->plan->device_count; i++)
		if (driver_of(p, p->device_nodes[i]))
			add_iommu(p, p->device_nodes[i]);
	if (p->plan->filter_count)
		choose_monitors(p);
}

const struct hspv_plan_ops hspv_dma_plan = {
	.stage[HSPV_PHASE_RESERVE] = find_masters,
	.stage[HSPV_PHASE_OWN] = assign_masters,
	.stage[HSPV_PHASE_ROUTE] = hspv_dma_plan_windows,
};
