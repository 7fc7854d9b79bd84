/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads `hspv,guest-harts`, and gives each hart the ID and the PLIC context that its guest takes it
 * to have. An M-mode guest is renumbered even without the property, as it uses M-mode contexts.
 */
#include "planner/board/board.h"
#include "planner/dtb/writer.h"

#define PROPERTY "hspv,guest-harts"

static const struct hspv_hart *find_hart(const struct hspv_plan *plan, uint64_t id)
{
	hspv_for_each(hart, plan->harts, plan->hart_count)
		if (hart->id == id)
			return hart;
	return NULL;
}

/* How many harts of @owner have an ID below @id. */
static uint32_t harts_below(const struct hspv_plan *plan, uint8_t owner, uint64_t id)
{
	uint32_t count = 0;

	hspv_for_each(hart, plan->harts, plan->hart_count)
		count += hart->owner == owner && hart->id < id;
	return count;
}

/* Whether @list has a different hart of the board for each hart of @owner. */
static bool check_list(struct hspv_planner *p, uint8_t owner, const struct hspv_prop *list)
{
	uint32_t count = harts_below(p->plan, owner, UINT64_MAX);
	struct hspv_node *node = p->instances[owner].node;

	if (hspv_prop_cells(list) != count) {
		hspv_diagnose(p, HSPV_BAD_VALUE, node, PROPERTY,
			      "it has %u IDs, and the partition has %u harts" HSPV_REMEDY
			      "give one ID for each hart",
			      hspv_prop_cells(list), count);
		return false;
	}
	for (uint32_t i = 0; i < count; i++) {
		uint32_t id = hspv_prop_cell(list, i), first = 0;

		while (hspv_prop_cell(list, first) != id)
			first++;
		if (first == i && find_hart(p->plan, id))
			continue;
		hspv_diagnose(p, HSPV_BAD_VALUE, node, PROPERTY,
			      "hart %u is %s" HSPV_REMEDY
			      "give the IDs of different harts of the board, as numbers",
			      id, first == i ? "not on the board" : "named twice");
		return false;
	}
	return true;
}

/* Gives @hart the context that the board has for @model, which is the hart of its guest's ID. */
static void choose_context(struct hspv_planner *p, struct hspv_hart *hart,
			   const struct hspv_hart *model)
{
	const struct hspv_partition *partition = &p->plan->partitions[hart->owner];
	struct hspv_node *node = p->instances[hart->owner].node;
	uint16_t context = partition->machine ? model->machine_context : model->context;

	hart->guest_context = hart->context;
	if (hart->context == HSPV_NO_CONTEXT)
		return;
	if (context != HSPV_NO_CONTEXT)
		hart->guest_context = context;
	else if (hspv_has_sources(partition) || p->instances[hart->owner].enables_trap)
		hspv_diagnose(
			p, HSPV_SUSPECT_VALUE, node, PROPERTY,
			"the board has no %s-mode PLIC context for hart %lu, so the guest must "
			"use number %u" HSPV_REMEDY
			"see that it takes the number from its tree, or name another hart",
			partition->machine ? "M" : "S", model->id, hart->context);
	for (const struct hspv_hart *other = p->plan->harts; other < hart; other++)
		if (other->owner == hart->owner && other->guest_context == hart->guest_context)
			hspv_diagnose(
				p, HSPV_BAD_VALUE, node, PROPERTY,
				"harts %lu and %lu would both have PLIC context %u" HSPV_REMEDY
				"name harts that have contexts of their own",
				other->id, hart->id, hart->guest_context);
}

static void renumber(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_partition *partition = &p->plan->partitions[owner];
	struct hspv_instance *instance = &p->instances[owner];
	const struct hspv_prop *list = hspv_prop(instance->node, PROPERTY);
	bool moved = false; /* A context has another number. */

	if (list && !check_list(p, owner, list))
		list = NULL;
	hspv_for_each(hart, p->plan->harts, list || partition->machine ? p->plan->hart_count : 0) {
		if (hart->owner != owner)
			continue;
		hart->guest_id = list ? hspv_prop_cell(list, harts_below(p->plan, owner, hart->id))
				      : (uint32_t)hart->id;
		choose_context(p, hart, find_hart(p->plan, hart->guest_id));
		moved = moved || hart->guest_context != hart->context;
		partition->renumbered |= partition->machine || hart->guest_id != hart->id;
	}
	/* An M-mode guest's page tables show it its context's page under the other number. */
	instance->enables_trap |= moved;
	instance->claims_trap = moved && !partition->machine;
	if (instance->claims_trap && hspv_has_sources(partition))
		hspv_diagnose(
			p, HSPV_PLIC_TRAPS, instance->node, PROPERTY,
			"the guest looks for its PLIC contexts elsewhere, so each claim and "
			"completion traps" HSPV_REMEDY
			"to avoid that, give it the harts of these IDs, or build it for its own "
			"harts and remove the property");
}

static void renumber_all(struct hspv_planner *p)
{
	/* The AIA's driver refuses the property. */
	for (uint8_t owner = 0; owner < p->plan->partition_count && !p->plan->aia; owner++)
		renumber(p, owner);
}

/* The hart of @owner that its guest knows as @id, or NULL. */
static const struct hspv_hart *known_as(const struct hspv_plan *plan, uint8_t owner, uint64_t id)
{
	hspv_for_each(hart, plan->harts, plan->hart_count)
		if (hart->owner == owner && hart->guest_id == id)
			return hart;
	return NULL;
}

/*
 * An own hart's node takes the place of its guest ID's. A foreign hart that is displaced takes an
 * ID that has been vacated, which is where the chain of displacements began.
 */
static const struct hspv_node *rename_hart(const struct hspv_writer *w,
					   const struct hspv_node *node)
{
	const struct hspv_plan *plan = w->p->plan;
	const struct hspv_hart *hart = hspv_hart_of(w->p, node);

	if (!hart)
		return node;
	if (hart->owner == w->owner)
		hart = find_hart(plan, hart->guest_id);
	else
		for (const struct hspv_hart *own; (own = known_as(plan, w->owner, hart->id));)
			hart = own;
	return w->p->hart_nodes[hart - plan->harts];
}

static const struct hspv_property properties[] = {
	{ PROPERTY, HSPV_CELLS, HSPV_ON_INSTANCE },
	{ "", 0, 0 },
};

const struct hspv_plan_ops hspv_guest_harts_plan = { .properties = properties,
						     .stage[HSPV_PHASE_CHECK] = renumber_all,
						     .rename = rename_hart };
