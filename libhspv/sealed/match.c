/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Compares what a sealed plan takes for granted with the machine: with the boot tree, which a boot
 * loader may have changed, and with what the harts and registers say. What hspv_input does not
 * know, as in a tool, is not compared.
 */
#include "sealed/sealed.h"

/* Refuses a plan for which @what is @assumed, where the machine has @found. */
static bool differs(const struct hspv_input *input, const char *what, uint64_t assumed,
		    uint64_t found)
{
	return hspv_refuse(input, HSPV_PLAN_MISMATCH,
			   "%s is 0x%lx, and the plan was sealed for 0x%lx", what, found, assumed);
}

/* Refuses a @fact that only one of the two has: the boot tree, or else the plan. */
static bool lacks(const struct hspv_input *input, const struct hspv_fact *fact, bool in_tree)
{
	static const char *const sides[] = { "the sealed plan", "the boot tree" };

	if (fact->kind == HSPV_FACT_HART)
		return hspv_refuse(input, HSPV_PLAN_MISMATCH, "%s has hart %lu, and %s does not",
				   sides[in_tree], fact->base, sides[!in_tree]);
	return hspv_refuse(input, HSPV_PLAN_MISMATCH, "%s has %sRAM 0x%lx-0x%lx, and %s does not",
			   sides[in_tree], fact->kind == HSPV_FACT_RAM ? "" : "reserved ",
			   fact->base, fact->base + fact->size - 1, sides[!in_tree]);
}

/* Facts are compared as sets, since U-Boot rewrites the memory nodes and may repeat a bank. */
static bool find_fact(void *context, const struct hspv_fact *fact)
{
	const struct hspv_unsealer *u = context;
	bool known = false;

	hspv_for_each(sealed, u->plan->seal->facts, u->plan->seal->fact_count)
		if (sealed->kind == fact->kind && sealed->base == fact->base &&
		    sealed->size == fact->size)
			known = sealed->found = true;
	return known || lacks(u->input, fact, true);
}

/*
 * A boot loader may leave the memory node as it is on a board with less RAM, so each bank's last
 * word is read too. A SEG register that reads as zero is an emulator's, and the planner would not
 * heed it either.
 */
static bool match_fact(const struct hspv_input *input, const struct hspv_fact *fact)
{
	uint64_t value, last = fact->base + fact->size - 4;

	if (fact->kind == HSPV_FACT_SEGMENT) {
		value = hspv_read_register(input, fact->base, 4);
		return !value || (value & HSPV_SEGMENT_BITS) == fact->size ||
		       hspv_refuse(input, HSPV_PLAN_MISMATCH,
				   "the DRAM segment register at 0x%lx holds 0x%lx, and the plan "
				   "was sealed for 0x%lx" HSPV_REMEDY
				   "correct hspv,dram-segments, and seal it again",
				   fact->base, value & HSPV_SEGMENT_BITS, fact->size);
	}
	if (!fact->found)
		return lacks(input, fact, false);
	return fact->kind != HSPV_FACT_RAM || !input->read ||
	       input->read(input->context, last, 4, &value) ||
	       hspv_refuse(input, HSPV_PLAN_MISMATCH,
			   "the sealed plan has RAM at 0x%lx, where nothing answers", last);
}

static bool match_tree(struct hspv_unsealer *u)
{
	const struct hspv_input *input = u->input;
	const struct hspv_seal *seal = u->plan->seal;
	struct hspv_value board =
		hspv_find_property(input->tree, input->tree_size, "", "compatible");
	struct hspv_value timebase =
		hspv_find_property(input->tree, input->tree_size, "cpus", "timebase-frequency");
	uint32_t rate = (uint32_t)hspv_take_cells(&timebase, 2);

	if (*seal->board && !hspv_value_starts(board, seal->board, hspv_length(seal->board) + 1))
		return hspv_refuse(input, HSPV_PLAN_MISMATCH,
				   "the plan was sealed for another board, %s", seal->board);
	if (rate && rate != u->plan->timebase)
		return differs(input, "timebase-frequency", u->plan->timebase, rate);
	if (!hspv_visit_facts(input, find_fact, u))
		return false;
	hspv_for_each(fact, seal->facts, seal->fact_count)
		if (!match_fact(input, fact))
			return false;
	return true;
}

/*
 * What is wrong with a hart that has these @facts, or NULL. More entries or a finer granule than
 * the plan counts on change nothing. A locked entry is never planned for, as no tool can see it.
 */
static const char *hart_difference(const struct hspv_plan *plan, const struct hspv_hart *hart,
				   const struct hspv_hart_facts *facts)
{
	if (!facts)
		return "has not come out of reset";
	if (hart->owner == HSPV_NOBODY)
		return NULL;
	if (!facts->supervisor)
		return "has no S-mode";
	if (facts->lockdown || facts->locked_count || facts->first_free != hart->pmp_first)
		return "has PMP entries that an earlier stage has locked";
	if (facts->free < hart->pmp_available)
		return "has fewer free PMP entries";
	if (facts->granule > plan->granule)
		return "has a coarser PMP granule";
	hspv_for_each(entry, hart->pmp, hart->pmp_count)
		if (entry->address >= facts->address_limit >> 2)
			return "has a PMP that does not reach all of its partition's addresses";
	return NULL;
}

static bool match_hart(const struct hspv_unsealer *u, const struct hspv_hart *hart)
{
	const struct hspv_hart_facts *facts = NULL;
	const char *difference;

	hspv_for_each(each, u->input->harts, u->input->hart_count)
		if (each->id == hart->id)
			facts = each;
	difference = hart_difference(u->plan, hart, facts);
	return !difference ||
	       hspv_refuse(u->input, HSPV_PLAN_MISMATCH,
			   "hart %lu %s; the plan was sealed for %u PMP entries with a granule of "
			   "%lu bytes",
			   hart->id, difference, hart->pmp_available, u->plan->granule);
}

static bool match_partition(const struct hspv_input *input, struct hspv_partition *partition)
{
	hspv_for_each(area, partition->areas, partition->area_count)
		hspv_for_each(range, input->reserved, input->reserved_count)
			if (hspv_range_overlaps(area->range, *range))
				return hspv_refuse(input, HSPV_PLAN_MISMATCH,
						   "the sealed plan gives away %s, which OpenSBI "
						   "keeps for itself",
						   area->name);
	hspv_replace_boot_tree(partition, input);
	return true;
}

bool hspv_match_core(struct hspv_unsealer *u)
{
	const struct hspv_input *input = u->input;
	const struct hspv_plan *plan = u->plan;

	if ((input->firmware_base || input->firmware_base_known) &&
	    input->firmware_base != plan->firmware.base)
		return differs(input, "the firmware's address", plan->firmware.base,
			       input->firmware_base);
	if (input->next_address_known && plan->seal->starts_payload &&
	    input->next_address != plan->seal->next_address)
		return differs(input, "the next stage's address", plan->seal->next_address,
			       input->next_address);
	if (!match_tree(u))
		return false;
	hspv_for_each(hart, plan->harts, input->hart_count ? plan->hart_count : 0)
		if ((hart->owner != HSPV_NOBODY || hart->monitor) && !match_hart(u, hart))
			return false;
	hspv_for_each(partition, plan->partitions, plan->partition_count)
		if (!match_partition(input, partition))
			return false;
	return true;
}
