/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds how much PMP the plan may use, from the harts' probes, the SoC's table and the
 * configuration, and checks the entries that an earlier boot stage has locked.
 */
#include "planner/pmp/pmp.h"

/* What the smallest of the supported SoCs have, for a tool that cannot ask the hart. */
#define ASSUMED_ENTRIES 8U
#define ASSUMED_GRANULE 4096U
#define MIN_GRANULE 4U

/* A hart that was not probed is taken to be like the first probed one with S-mode. */
static const struct hspv_hart_facts *facts_for(const struct hspv_planner *p, uint64_t hart_id)
{
	const struct hspv_hart_facts *own = hspv_probed(p, hart_id);

	hspv_for_each(facts, p->input->harts, p->input->hart_count)
		if (!own && facts->supervisor)
			own = facts;
	return own;
}

static uint64_t requested_granule(struct hspv_planner *p)
{
	uint64_t granule = hspv_node_number(p->config, "hspv,pmp-granule", MIN_GRANULE);

	if (granule >= MIN_GRANULE && granule <= UINT32_MAX && hspv_is_power_of_two(granule))
		return granule;
	hspv_diagnose(p, HSPV_BAD_VALUE, p->config, "hspv,pmp-granule",
		      "it must be a power of two from 4 bytes to 2 GiB" HSPV_REMEDY
		      "remove it to use the harts' own");
	return MIN_GRANULE;
}

/*
 * Gives @hart at most @entries. The plan has one granule and one address limit, which must suit
 * every hart.
 */
static void measure_hart(struct hspv_planner *p, struct hspv_hart *hart, uint32_t entries)
{
	const struct hspv_hart_facts *facts = facts_for(p, hart->id);
	struct hspv_node *node = p->hart_nodes[hart - p->plan->harts];

	hart->pmp_available = (uint8_t)entries;
	if (!facts)
		return;
	hart->pmp_first = facts->first_free;
	hart->pmp_available = (uint8_t)HSPV_MIN(entries, facts->free);
	if (!facts->entries)
		hspv_diagnose(p, HSPV_NO_PMP, node, "", "hart %lu has no PMP", hart->id);
	else if (facts->lockdown || !facts->free)
		hspv_diagnose(p, HSPV_LOCKED_PMP, node, "", "an earlier stage has %s on hart %lu",
			      facts->lockdown ? "set mseccfg.MML or MMWP"
					      : "locked every PMP entry",
			      hart->id);
	if (facts->free) {
		p->plan->granule = HSPV_MAX(p->plan->granule, facts->granule);
		p->address_limit = HSPV_MIN(p->address_limit, facts->address_limit);
	}
}

void hspv_measure_pmp(struct hspv_planner *p)
{
	const struct hspv_soc *soc = p->plan->soc;
	bool probed = p->input->hart_count;
	uint32_t entries = p->input->pmp_entries, granule = p->input->pmp_granule;
	uint32_t requested = hspv_node_u32(p->config, "hspv,pmp-entries", HSPV_MAX_PMP_ENTRIES);

	if (!entries && soc && soc->pmp_entries != HSPV_SOC_NO_PMP)
		entries = soc->pmp_entries;
	if (!entries)
		entries = probed ? HSPV_MAX_PMP_ENTRIES : ASSUMED_ENTRIES;
	if (!granule && soc)
		granule = soc->pmp_granule;
	if (!granule && !probed)
		granule = ASSUMED_GRANULE;
	if (!requested || requested > HSPV_MAX_PMP_ENTRIES) {
		hspv_diagnose(p, HSPV_BAD_VALUE, p->config, "hspv,pmp-entries",
			      "it must be from 1 to 64" HSPV_REMEDY
			      "remove it to use all that the harts have");
		requested = HSPV_MAX_PMP_ENTRIES;
	}
	p->plan->granule = requested_granule(p);
	p->plan->granule = HSPV_MAX(p->plan->granule, granule);
	p->address_limit = HSPV_ADDRESS_LIMIT;
	hspv_for_each(hart, p->plan->harts, p->plan->hart_count)
		if (hart->owner != HSPV_NOBODY)
			measure_hart(p, hart, HSPV_MIN(entries, requested));
	/* The top of a TOR entry is exclusive, so the last granule cannot be named. */
	p->address_limit -= HSPV_MIN(p->address_limit, p->plan->granule);
}

/*
 * A locked entry binds M-mode too and cannot be overridden, so the only harmless kind grants
 * nothing and covers nothing that has an owner.
 */
static void check_locked(struct hspv_planner *p, struct hspv_node *node,
			 const struct hspv_locked_entry *entry)
{
	const struct hspv_area *covered = NULL;

	hspv_for_each(area, p->map.at, p->map.count)
		if (area->owner != HSPV_NOBODY && !area->alias &&
		    hspv_range_overlaps(area->range, entry->range))
			covered = area;
	if (entry->rights || covered)
		hspv_diagnose(p, HSPV_LOCKED_PMP, node, "",
			      "locked PMP entry %u (" HSPV_RANGE_FORMAT
			      " %s) defeats the plan: it %s%s",
			      entry->index, HSPV_RANGE_ARGS(entry->range),
			      hspv_rights_text(entry->rights),
			      entry->rights ? "lets S-mode in" : "shuts off ",
			      entry->rights ? "" : covered->name);
}

void hspv_check_locked_entries(struct hspv_planner *p)
{
	for (uint32_t i = 0; i < p->plan->hart_count; i++) {
		const struct hspv_hart_facts *facts = hspv_probed(p, p->plan->harts[i].id);

		if (!facts || p->plan->harts[i].owner == HSPV_NOBODY)
			continue;
		if (facts->locked_count > HSPV_MAX_LOCKED_ENTRIES)
			hspv_diagnose(p, HSPV_LOCKED_PMP, p->hart_nodes[i], "",
				      "more than %u PMP entries are locked",
				      HSPV_MAX_LOCKED_ENTRIES);
		else
			hspv_for_each(entry, facts->locked, facts->locked_count)
				check_locked(p, p->hart_nodes[i], entry);
	}
}
