/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads `hspv,addresses` and `hspv,sources`, which put an end where a guest expects a device. An
 * end exists only for its owner, so it may take what another partition really has.
 */
#include "features/channels/plan.h"

#define ADDRESSES "hspv,addresses"
#define SOURCES "hspv,sources"

static void read_addresses(struct hspv_planner *p, struct hspv_node *node,
			   struct hspv_link_end *ends)
{
	const struct hspv_prop *prop = hspv_prop(node, ADDRESSES);
	uint64_t limit = hspv_address_cells(p->tree.root) > 1 ? HSPV_ADDRESS_LIMIT : UINT32_MAX;
	uint64_t size = hspv_range_size(hspv_end_range(ends));

	if (prop && prop->size != 16)
		hspv_diagnose(p, HSPV_BAD_VALUE, node, ADDRESSES,
			      "it takes an address of two cells for each end" HSPV_REMEDY
			      "write it as in <0x0 0x10000000 0x0 0x10001000>");
	for (uint32_t i = 0; hspv_prop_cells(prop) == 4 && i < 2; i++) {
		uint64_t base = hspv_prop_number(prop, 2 * i, 2);

		if (base % size || base >= limit)
			hspv_diagnose(p, HSPV_BAD_VALUE, node, ADDRESSES,
				      "it takes multiples of 0x%lx below 0x%lx, not 0x%lx", size,
				      limit, base);
		else
			ends[i].base = base;
	}
}

/* Whether the owner of @end has @source already: for a device, as an NMI, or for another end. */
static bool is_in_use(const struct hspv_plan *plan, const struct hspv_link_end *end,
		      uint32_t source)
{
	const struct hspv_partition *partition = &plan->partitions[end->owner];
	bool used = hspv_partition_has_source(partition, source);

	hspv_for_each(nmi, partition->nmi_sources, partition->nmi_count)
		used = used || *nmi == source;
	hspv_for_each(other, plan->ends, plan->end_count)
		used = used || (other->owner == end->owner && other->source == source);
	return used;
}

static void read_source(struct hspv_planner *p, struct hspv_node *node, struct hspv_link_end *end,
			uint32_t source)
{
	if (!source || source > p->plan->plic.source_count) {
		hspv_diagnose(p, HSPV_BAD_VALUE, node, SOURCES,
			      "the %s has sources 1 to %u, not %u", hspv_irqchip_name(p->plan),
			      p->plan->plic.source_count, source);
	} else if (is_in_use(p->plan, end, source)) {
		hspv_diagnose(p, HSPV_SOURCE_CONFLICT, node, SOURCES,
			      "%s has source %u already" HSPV_REMEDY
			      "choose a number that it does not use, or take that device from it",
			      hspv_owner_name(p->plan, end->owner), source);
	} else {
		end->source = source;
		end->borrowed = !hspv_take_virtual_source(p, end->owner, source);
		p->instances[end->owner].enables_trap |= end->borrowed;
	}
}

void hspv_place_channel(struct hspv_planner *p, struct hspv_node *node, struct hspv_link_end *ends)
{
	const struct hspv_prop *sources = hspv_prop(node, SOURCES);

	read_addresses(p, node, ends);
	if (sources && sources->size != 8)
		hspv_diagnose(p, HSPV_BAD_VALUE, node, SOURCES,
			      "it takes an interrupt number for each end" HSPV_REMEDY
			      "write it as in <10 95>");
	for (uint32_t i = 0; hspv_prop_cells(sources) == 2 && i < 2; i++)
		read_source(p, node, &ends[i], hspv_prop_cell(sources, i));
}

/* What else the owner of @end finds in @granules, or may have a PMP entry for. NULL for nothing. */
static const char *obstacle(const struct hspv_plan *plan, const struct hspv_link_end *end,
			    struct hspv_range granules)
{
	const struct hspv_partition *partition = &plan->partitions[end->owner];

	hspv_for_each(area, partition->areas, partition->area_count)
		if (hspv_range_overlaps(area->range, granules))
			return area->name;
	hspv_for_each(other, plan->ends, plan->end_count)
		if (other != end && other->owner == end->owner &&
		    hspv_range_overlaps(hspv_end_range(other), hspv_end_range(end)))
			return other->name;
	if (partition->paging && hspv_range_overlaps(partition->paging->trusted, granules))
		return "its frames or page tables";
	if (hspv_range_has(plan->control, end->base))
		return "the control page";
	if (!hspv_range_overlaps(plan->plic.range, granules))
		return NULL;
	return plan->aia ? "the APLIC" : "the PLIC";
}

void hspv_check_channel_end(struct hspv_planner *p, struct hspv_node *node,
			    const struct hspv_link_end *end)
{
	const struct hspv_partition *partition = &p->plan->partitions[end->owner];
	struct hspv_range granules = hspv_round_out(hspv_end_range(end), p->plan->granule);
	const char *name = hspv_prop(node, ADDRESSES) ? obstacle(p->plan, end, granules) : NULL;

	if (name)
		hspv_diagnose(p, HSPV_OVERLAP, node, ADDRESSES,
			      "%s has %s at 0x%lx, or in its PMP granule" HSPV_REMEDY
			      "choose an address at which it has nothing",
			      partition->name, name, end->base);
	/* An entry that spanned the end would keep its accesses from trapping. */
	hspv_set_remove(p->arena, &p->empty, granules);
	/* An M-mode guest's enable words trap anyway, as do an APLIC's. */
	if (end->borrowed && hspv_has_sources(partition) && !partition->machine && !p->plan->aia)
		hspv_diagnose(p, HSPV_PLIC_TRAPS, node, SOURCES,
			      "source %u is also in use outside %s, so its reads of the "
			      "PLIC's enable words trap" HSPV_REMEDY
			      "if its driver reads them at each interrupt, as Linux does, "
			      "choose an unused number",
			      end->source, partition->name);
}
