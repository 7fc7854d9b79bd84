/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Says where a configuration that stock OpenSBI accepts means something else here. What a partition
 * gets through a property that stock lacks, such as possible-devices, was asked for by name.
 */
#include "planner/review/review.h"

/* The comparison of one partition with the domain that stock OpenSBI would make of it. */
struct comparison {
	struct hspv_planner *p;
	uint8_t owner;
	const struct hspv_partition *partition;
	const struct hspv_instance *instance;
	bool relevant[HSPV_MAX_REGIONS]; /* is_relevant(), by the index of a region. */
	bool whole; /* It has the remainder through a region of the whole address space. */
};

static bool lists(const struct comparison *c, const struct hspv_region *region)
{
	hspv_for_each(entry, c->instance->listings.at, c->instance->listings.count)
		if (entry->region == region)
			return true;
	return false;
}

/*
 * Whether @region can change what the partition reaches. One that it lists can. Any other can only
 * if it has the whole address space, and not if that region is granted to nobody and lies within a
 * granted one.
 */
static bool is_relevant(const struct comparison *c, const struct hspv_region *region)
{
	bool within = false;

	if (lists(c, region))
		return true;
	hspv_for_each(other, c->p->regions.at, c->p->regions.count)
		within = within ||
			 (other->users && hspv_range_contains(other->range, region->range));
	return c->whole && (region->users || !within);
}

/* Whether @address is in @region, and neither in a smaller one nor the firmware's own. */
static bool is_decided_by(const struct comparison *c, const struct hspv_region *region,
			  uint64_t address)
{
	const struct hspv_planner *p = c->p;

	if (!hspv_range_has(region->range, address) || hspv_range_has(p->plan->firmware, address))
		return false;
	hspv_for_each(other, p->regions.at, p->regions.count)
		if (hspv_range_has(other->range, address) &&
		    hspv_range_size(other->range) < hspv_range_size(region->range) &&
		    c->relevant[other - p->regions.at])
			return false;
	return true;
}

/* Adds to @remedy the edit that gives @region the rights @stock here too. */
static void advise(const struct comparison *c, struct hspv_text *remedy,
		   const struct hspv_region *region, uint8_t stock)
{
	bool must_share = stock && (region->users & ~hspv_owner_bit(c->owner)) && !region->shared;
	const char *name = c->partition->name;

	if (!lists(c, region) && hspv_set_overlaps(&c->p->kept, region->range))
		hspv_text_add(remedy,
			      "list it in the regions of %s with rights 0, as the firmware keeps "
			      "some of it",
			      name);
	else
		hspv_text_add(remedy, "%slist it in the regions of %s with rights 0x%x%s",
			      must_share ? "add hspv,shared to it and " : "", name,
			      (unsigned int)stock << HSPV_MASK_SHIFT,
			      lists(c, region) ? " instead, as stock drops an entry within a "
						 "larger one of the same mask"
					       : ", or with 0 if that is meant");
}

/* Warns, and returns true, if @region gives other rights at @address than on stock OpenSBI. */
static bool differs_at(const struct comparison *c, const struct hspv_region *region,
		       uint64_t address)
{
	HSPV_TEXT(remedy, HSPV_DIAGNOSTIC_SIZE / 4);
	const struct hspv_area *area = hspv_partition_area(c->partition, address);
	uint8_t here = area && !area->device ? area->rights : 0, stock;

	if (!is_decided_by(c, region, address))
		return false;
	stock = hspv_stock_rights(c->p, c->owner, address);
	if (stock == here)
		return false;
	advise(c, &remedy, region, stock);
	hspv_diagnose(c->p, HSPV_STOCK_REGION, region->node, "",
		      "on stock OpenSBI %s would reach %s (" HSPV_RANGE_FORMAT
		      ") with rights %s, and here it has %s" HSPV_REMEDY "%s",
		      c->partition->name, region->node->name, HSPV_RANGE_ARGS(region->range),
		      hspv_rights_text(stock), here ? hspv_rights_text(here) : "none", remedy.at);
	return true;
}

/* Each part of a region starts at its base, or where the firmware or a smaller region ends. */
static void compare_region(const struct comparison *c, const struct hspv_region *region)
{
	if (differs_at(c, region, region->range.base) ||
	    differs_at(c, region, c->p->plan->firmware.end))
		return;
	hspv_for_each(other, c->p->regions.at, c->p->regions.count)
		if (differs_at(c, region, other->range.end))
			return;
}

/* The partition lists the region @node of the whole address space, with the rights @stock. */
static void compare_whole_space(struct comparison *c, struct hspv_node *node, uint8_t stock)
{
	struct hspv_planner *p = c->p;
	const char *name = c->partition->name;
	uint8_t rights = c->instance->remainder_rights;

	c->whole = true;
	if (stock)
		hspv_diagnose(p, HSPV_WHOLE_SPACE, node, "",
			      "on stock OpenSBI it gives %s every address, and here the RAM and "
			      "enabled devices that are left: not what no node describes, a reset "
			      "block, the firmware's devices or " HSPV_RANGE_FORMAT
			      ", and no device is executable" HSPV_REMEDY
			      "list an mmio region for any address that it still needs",
			      name, HSPV_RANGE_ARGS(p->plan->firmware));
	if (stock != rights || (stock && (stock & HSPV_RW) != HSPV_RW))
		hspv_diagnose(p, HSPV_STOCK_REGION, node, "",
			      "on stock OpenSBI it gives %s rights %s, and here %s to RAM and rw- "
			      "to devices" HSPV_REMEDY
			      "list regions with those rights in its place",
			      name, hspv_rights_text(stock), hspv_rights_text(rights));
}

static void compare_regions(struct comparison *c)
{
	struct hspv_planner *p = c->p;

	hspv_for_each(entry, c->instance->listings.at, c->instance->listings.count)
		if (entry->region->whole && c->partition->owns_remainder)
			compare_whole_space(c, entry->region->node, entry->rights);
	hspv_for_each(region, p->regions.at, p->regions.count)
		c->relevant[region - p->regions.at] = is_relevant(c, region);
	hspv_for_each(region, p->regions.at, p->regions.count)
		if (c->relevant[region - p->regions.at])
			compare_region(c, region);
	if (hspv_has_sources(c->partition) &&
	    !hspv_stock_rights(p, c->owner, p->plan->plic.range.base))
		hspv_diagnose(p, HSPV_STOCK_PLIC, c->instance->node, "regions",
			      "on stock OpenSBI it cannot reach %s, and here it has the registers "
			      "of its own sources and contexts",
			      hspv_path(p, p->tree.irqchip));
}

static void compare_start(const struct comparison *c)
{
	struct hspv_planner *p = c->p;
	struct hspv_node *node = c->instance->node;
	bool has_hart = hspv_prop(node, "boot-hart"), has_address = hspv_prop(node, "next-addr");

	if (has_hart && has_address)
		return;
	hspv_diagnose(p, HSPV_STOCK_START, node, has_hart ? "next-addr" : "boot-hart",
		      "on stock OpenSBI it starts%s only if one of its harts cold-boots, and here "
		      "always, at 0x%lx" HSPV_REMEDY
		      "set boot-hart = <&{%s}> and next-addr = " HSPV_CELLS_FORMAT
		      " for the same start on both",
		      has_address ? "" : " at the previous stage's address", c->partition->entry,
		      hspv_path(p, p->hart_nodes[c->partition->boot_hart]),
		      HSPV_CELLS_ARGS(c->partition->entry));
}

/* A hart that stays in the root domain on both has had the root-unused warning. */
static void compare_hart(struct hspv_planner *p, const struct hspv_hart *hart,
			 struct hspv_node *cpu)
{
	if (hart->owner == HSPV_NOBODY || hspv_assigned_domain(p, cpu) == hart->owner)
		return;
	hspv_diagnose(
		p, HSPV_STOCK_HART, cpu, "opensbi-domain",
		"on stock OpenSBI hart %lu stays in the root domain, where it may run the previous "
		"stage's payload, and here it belongs to %s" HSPV_REMEDY
		"set opensbi-domain = <&{%s}>%s if that is meant, or else disable the hart",
		hart->id, hspv_owner_name(p->plan, hart->owner),
		hspv_path(p, p->instances[hart->owner].node),
		hspv_lists_hart(p, hart->owner, cpu) ? "" : " and list it in possible-harts there");
}

void hspv_review_stock(struct hspv_planner *p)
{
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
		if (!hspv_stock_accepts(p, owner))
			return;
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++) {
		struct comparison c = { .p = p,
					.owner = owner,
					.partition = &p->plan->partitions[owner],
					.instance = &p->instances[owner] };

		compare_regions(&c);
		compare_start(&c);
	}
	for (uint32_t i = 0; i < p->plan->hart_count; i++)
		compare_hart(p, &p->plan->harts[i], p->hart_nodes[i]);
}
