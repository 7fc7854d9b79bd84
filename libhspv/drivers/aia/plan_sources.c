/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Puts each source in its domain. A partition's are delegated to the supervisor domain, while NMIs
 * and the DMA filters' stay in the machine's, where no guest can raise them.
 */
#include "drivers/aia/plan.h"

#include "base/cause.h"
#include "planner/claims/claims.h"

/* The mode for the @triggers that the tree gives a source. Inactive if they differ, or are none. */
static uint8_t mode_for(uint8_t triggers)
{
	switch (triggers) {
	case 1:
		return HSPV_SOURCE_RISING;
	case 2:
		return HSPV_SOURCE_FALLING;
	case 4:
		return HSPV_SOURCE_HIGH;
	case 8:
		return HSPV_SOURCE_LOW;
	default:
		return HSPV_SOURCE_INACTIVE;
	}
}

/* NULL if the arena is exhausted. A channel's end is an edge, as write_interrupt() tells it. */
static uint8_t *read_modes(struct hspv_planner *p)
{
	uint32_t last = p->plan->plic.source_count;
	uint8_t *modes = hspv_arena_alloc(p->arena, last + 1, 1);

	if (!modes)
		return NULL;
	for (uint32_t i = 0; i < p->plan->device_count; i++)
		if (p->plan->devices[i].source_count && p->plan->devices[i].owner != HSPV_NOBODY)
			(void)hspv_node_sources(&p->tree, p->device_nodes[i],
						&(struct hspv_resources){ .triggers = modes });
	for (uint32_t source = 1; source <= last; source++)
		modes[source] = hspv_bit_test(p->virtual_sources, source) ? HSPV_SOURCE_RISING
									  : mode_for(modes[source]);
	return modes;
}

typedef HSPV_LIST(uint16_t) source_list;

/* Keeps @source in the machine domain, for @node. */
static void keep_source(struct hspv_planner *p, source_list *kept, struct hspv_node *node,
			uint32_t source)
{
	hspv_for_each(other, kept->at, kept->count)
		if (*other == source)
			return;
	if (source > p->plan->plic.source_count || !p->plan->aia->modes[source])
		hspv_diagnose(p, HSPV_BAD_DEVICE, node, "",
			      "the firmware takes source %u, so the tree must give it one trigger: "
			      "1, 2, 4 or 8",
			      source);
	else if (kept->count == HSPV_MAX_MACHINE_SOURCES)
		hspv_diagnose(p, HSPV_LIMIT, node, "",
			      "with the AIA, a system has at most %u NMIs and DMA filters",
			      HSPV_MAX_MACHINE_SOURCES);
	else
		*hspv_append(p->arena, kept) = (uint16_t)source;
}

static void keep_sources(struct hspv_planner *p, struct hspv_aia_planner *a)
{
	const struct hspv_plan *plan = p->plan;
	source_list kept = { 0 };

	hspv_for_each(filter, plan->filters, plan->filter_count)
		keep_source(p, &kept, p->tree.irqchip, filter->source);
	for (uint8_t owner = 0; owner < plan->partition_count; owner++)
		hspv_for_each(source, plan->partitions[owner].nmi_sources,
			      plan->partitions[owner].nmi_count)
			keep_source(p, &kept, p->instances[owner].node, *source);
	a->aia.machine_sources = kept.at;
	a->aia.machine_source_count = kept.count;
	hspv_for_each(hart, plan->harts, plan->hart_count) {
		if (hart->owner == HSPV_NOBODY || hart->machine_context != HSPV_NO_CONTEXT ||
		    !(plan->filter_count || plan->partitions[hart->owner].nmi_count))
			continue;
		if (a->machine_imsic)
			hspv_diagnose(p, HSPV_BAD_DEVICE, a->machine_imsic, "reg",
				      "NMIs and DMA filters need the file of hart %lu, and it is "
				      "not where the index bits say",
				      hart->id);
		else
			hspv_diagnose(p, HSPV_BAD_DEVICE, a->machine_domain, "interrupts-extended",
				      "NMIs and DMA filters need hart %lu here, with interrupt 11",
				      hart->id);
		return;
	}
}

/* In direct mode, a line is a detached source. False if the domain has none to spare. */
static bool choose_carrier(struct hspv_planner *p, struct hspv_aia_planner *a,
			   const struct hspv_link_end *end, uint32_t *used, uint16_t *carrier)
{
	uint32_t source = end->source;

	if (end->borrowed || !hspv_bit_test(a->delegable, source)) {
		source = p->plan->plic.source_count;
		while (source &&
		       (hspv_bit_test(used, source) || !hspv_bit_test(a->delegable, source)))
			source--;
		a->renamers |= hspv_owner_bit(end->owner);
	}
	hspv_bit_set(used, source);
	hspv_bit_set(a->aia.delegated, source);
	*carrier = (uint16_t)source;
	return source;
}

static void choose_carriers(struct hspv_planner *p, struct hspv_aia_planner *a)
{
	uint16_t *carriers = hspv_arena_alloc(p->arena, p->plan->end_count, sizeof(*carriers));
	uint32_t used[HSPV_MAX_SOURCES / 32] = { 0 };

	a->aia.carriers = carriers;
	if (a->aia.files || !carriers)
		return;
	/* A detached source ignores its wire, so that of a device with no owner will do. */
	for (size_t i = 0; i < HSPV_COUNT(used); i++)
		used[i] = a->aia.delegated[i] | p->virtual_sources[i];
	hspv_for_each(source, a->aia.machine_sources, a->aia.machine_source_count)
		hspv_bit_set(used, *source);
	hspv_for_each(end, p->plan->ends, p->plan->end_count)
		if (end->source && !choose_carrier(p, a, end, used, carriers++))
			hspv_diagnose(
				p, HSPV_LIMIT, p->instances[end->owner].node, "",
				"the APLIC has no unused source to carry its end of %s" HSPV_REMEDY
				"delegate more sources to its supervisor domain, or remove that "
				"channel",
				end->name);
}

static void delegate(struct hspv_planner *p, struct hspv_aia_planner *a, uint8_t owner)
{
	for (uint32_t source = 1; source <= p->plan->plic.source_count; source++) {
		if (!hspv_partition_has_source(&p->plan->partitions[owner], source) ||
		    hspv_bit_test(p->virtual_sources, source))
			continue;
		hspv_bit_set(a->aia.delegated, source);
		if (!hspv_bit_test(a->delegable, source))
			hspv_diagnose(p, HSPV_SOURCE_CONFLICT, a->machine_domain,
				      "riscv,delegation",
				      "%s has source %u, which the machine domain keeps" HSPV_REMEDY
				      "delegate it, or take its device from that partition",
				      hspv_owner_name(p->plan, owner), source);
	}
}

/* Whether the controller @node joins @hart by @line. */
static bool lists(struct hspv_planner *p, const struct hspv_node *node,
		  const struct hspv_hart *hart, uint32_t line)
{
	const struct hspv_prop *list = hspv_prop(node, "interrupts-extended");

	for (uint32_t i = 0; i < hspv_prop_cells(list) / 2; i++)
		if (hspv_aia_hart_at(p, list, i, line) == hart)
			return true;
	return false;
}

/*
 * A hart with no file could take no IPI, and a partition with no IDC no interrupt. OpenSBI gives up
 * on a hart that its own IMSIC lacks.
 */
static void check_hart(struct hspv_planner *p, const struct hspv_aia_planner *a,
		       const struct hspv_hart *hart)
{
	struct hspv_node *lacking = NULL;
	bool reachable = false;

	hspv_for_each(own, p->plan->harts, p->plan->hart_count)
		reachable =
			reachable || (own->owner == hart->owner && own->context != HSPV_NO_CONTEXT);
	if (hart->context == HSPV_NO_CONTEXT && a->imsic)
		lacking = a->imsic;
	else if (!reachable && hspv_has_sources(&p->plan->partitions[hart->owner]))
		lacking = p->tree.irqchip;
	else if (p->has_ipis && !lists(p, a->machine_imsic, hart, HSPV_LINE_MACHINE))
		lacking = a->machine_imsic;
	if (lacking)
		hspv_diagnose(p, HSPV_BAD_DEVICE, lacking, "interrupts-extended",
			      "it lacks hart %lu of %s" HSPV_REMEDY
			      "correct that in the board's tree, or disable the hart",
			      hart->id, hspv_owner_name(p->plan, hart->owner));
}

void hspv_aia_plan_sources(struct hspv_planner *p)
{
	struct hspv_aia_planner *a = hspv_aia_planner(p);

	a->aia.modes = read_modes(p);
	if (!a->aia.modes)
		return;
	keep_sources(p, a);
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
		delegate(p, a, owner);
	choose_carriers(p, a);
	hspv_for_each(hart, p->plan->harts, p->plan->hart_count)
		if (hart->owner != HSPV_NOBODY)
			check_hart(p, a, hart);
}
