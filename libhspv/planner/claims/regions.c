/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads the region nodes and each partition's `regions`, and grants the partitions their parts. */
#include "planner/claims/claims.h"

#define MIN_ORDER 3
#define WHOLE_ORDER 56	 /* From here to 64, a region at 0 covers every physical address. */
#define MASK_KNOWN 0x3fU /* The rights of M-mode and of the guest. */

/* Sets the range of @region, which stays empty after an error. */
static void read_extent(struct hspv_planner *p, struct hspv_region *region)
{
	struct hspv_node *node = region->node;
	const struct hspv_prop *base = hspv_prop(node, "base"), *order = hspv_prop(node, "order");
	const struct hspv_prop *size = hspv_prop(node, "hspv,size");
	uint64_t start = hspv_node_number(node, "base", 0);
	uint64_t bytes = hspv_node_number(node, "hspv,size", 0);
	uint32_t bits = hspv_node_u32(node, "order", 0);

	if (!base || (!order && !size)) {
		hspv_diagnose(p, HSPV_MISSING, node, base ? "order" : "base",
			      "a region needs base, and order or hspv,size" HSPV_REMEDY "%s",
			      base ? "give its size, as in order = <24> for 16 MiB"
				   : "give its address, as in base = <0x0 0x90000000>");
	} else if (order && size) {
		hspv_diagnose(p, HSPV_BAD_VALUE, node, size->name,
			      "it stands in place of order, not beside it" HSPV_REMEDY
			      "remove order");
	} else if (base->size != 8 || (order ? order->size != 4 : size->size != 8)) {
		return; /* binding.c has reported the malformed value. */
	} else if (order && (bits < MIN_ORDER || bits > 64)) {
		hspv_diagnose(p, HSPV_BAD_VALUE, node, order->name,
			      "it must be from 3 to 64, not %u" HSPV_REMEDY
			      "give the power of two, as in <24> for 16 MiB",
			      bits);
	} else if (order && (bits == 64 ? start : start % (UINT64_C(1) << bits))) {
		hspv_diagnose(p, HSPV_REGION_ALIGNMENT, node, base->name,
			      "0x%lx is not aligned to its order, %u, and a region is never "
			      "widened" HSPV_REMEDY "set base = " HSPV_CELLS_FORMAT
			      " as stock OpenSBI would, or give hspv,size in place of order",
			      start, bits, HSPV_CELLS_ARGS(bits == 64 ? 0 : start >> bits << bits));
	} else if (order && !start && bits >= WHOLE_ORDER) {
		region->whole = true;
	} else if (size && !bytes) {
		hspv_diagnose(p, HSPV_BAD_VALUE, node, size->name,
			      "a region cannot be empty" HSPV_REMEDY "give its size in bytes");
	} else if (!hspv_range_make(&region->range, start, order ? UINT64_C(1) << bits : bytes)) {
		hspv_diagnose(p, HSPV_REGION_RANGE, node, base->name,
			      "the region ends beyond the 56 bits of a physical address");
	}
}

static struct hspv_region *region_of(struct hspv_planner *p, const struct hspv_node *node)
{
	hspv_for_each(region, p->regions.at, p->regions.count)
		if (node && region->node == node)
			return region;
	return NULL;
}

struct hspv_region *hspv_follow_region(struct hspv_planner *p, struct hspv_node *node,
				       const struct hspv_prop *prop, uint32_t index,
				       const char *wanted)
{
	struct hspv_node *target = hspv_follow(p, node, prop, index);
	struct hspv_region *region = region_of(p, target);

	if (region && !region->whole)
		return region;
	if (target)
		hspv_diagnose(p, HSPV_BAD_REFERENCE, node, prop->name, "it takes %s, not %s",
			      wanted, hspv_path(p, target));
	return NULL;
}

/* @property is what asks for the remainder: `hspv,owns-remainder` or `regions`. */
static void take_remainder(struct hspv_planner *p, uint8_t owner, const char *property,
			   uint8_t rights)
{
	if (p->remainder != HSPV_NOBODY && p->remainder != owner) {
		hspv_diagnose(
			p, HSPV_TWO_REMAINDERS, p->instances[owner].node, property,
			"%s already owns the remainder, and only one partition can" HSPV_REMEDY
			"list the regions and devices that this one needs in place of %s",
			hspv_owner_name(p->plan, p->remainder),
			*property == 'r' ? "the whole address space" : property);
		p->instances[owner].regions_refused = true;
		return;
	}
	p->remainder = owner;
	p->plan->partitions[owner].owns_remainder = true;
	p->instances[owner].remainder_rights = rights;
}

/* Reads the partition's `regions` into its listings, less the entries that point to no region. */
static void read_list(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_node *node = p->instances[owner].node;
	const struct hspv_prop *list = hspv_prop(node, "regions");
	unsigned int errors = p->errors;

	if (hspv_prop(node, "hspv,owns-remainder"))
		take_remainder(p, owner, "hspv,owns-remainder", HSPV_RWX);
	if (hspv_prop_cells(list) / 2 > HSPV_MAX_REGIONS)
		hspv_diagnose(p, HSPV_LIMIT, node, list->name, "it has more than %u entries",
			      HSPV_MAX_REGIONS);
	for (uint32_t i = 0; i < HSPV_MIN(hspv_prop_cells(list) / 2, HSPV_MAX_REGIONS); i++) {
		struct hspv_node *target = hspv_follow(p, node, list, 2 * i);
		struct hspv_region *region = region_of(p, target);
		uint32_t mask = hspv_prop_cell(list, 2 * i + 1), known = mask & MASK_KNOWN;
		/* The paper's binding has the rights in bits 0-2, and OpenSBI's in bits 3-5. */
		uint8_t rights = (uint8_t)(known > HSPV_RWX ? known >> HSPV_MASK_SHIFT : known);

		if (target && !region)
			hspv_diagnose(p, HSPV_BAD_REFERENCE, node, list->name,
				      "it takes " HSPV_REGION_COMPATIBLE " nodes, not %s",
				      hspv_path(p, target));
		if (!region)
			continue;
		if (mask & ~MASK_KNOWN)
			hspv_diagnose(p, HSPV_BAD_RIGHTS, node, list->name,
				      "mask 0x%x of %s sets bit 6 or above, which would bind the "
				      "firmware too" HSPV_REMEDY "make the mask 0x%x",
				      mask, region->node->name, known);
		else if ((rights & HSPV_RW) == HSPV_W)
			hspv_diagnose(p, HSPV_BAD_RIGHTS, node, list->name,
				      "mask 0x%x of %s is write without read, which a PMP cannot "
				      "express" HSPV_REMEDY "make the mask 0x%x",
				      mask, region->node->name,
				      (rights | HSPV_R) << HSPV_MASK_SHIFT);
		if (rights && region->whole)
			take_remainder(p, owner, list->name, rights);
		if (rights)
			region->users |= hspv_owner_bit(owner);
		*hspv_append(p->arena, &p->instances[owner].listings) =
			(struct hspv_listing){ region, mask, rights };
	}
	p->instances[owner].regions_refused = p->errors != errors || (list && list->size % 8);
}

void hspv_read_regions(struct hspv_planner *p)
{
	hspv_for_each_child(node, p->config) {
		struct hspv_region *region;

		if (!hspv_node_compatible(node, HSPV_REGION_COMPATIBLE))
			continue;
		region = hspv_append(p->arena, &p->regions);
		*region = (struct hspv_region){
			.node = node,
			.devices = hspv_prop(node, "devices"),
			.mmio = hspv_prop(node, "mmio"),
			.shared = hspv_prop(node, "hspv,shared"),
		};
		read_extent(p, region);
	}
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
		read_list(p, owner);
}

/* Refuses and empties a region that no PMP entries could match exactly. */
static void check_against_pmp(struct hspv_planner *p, struct hspv_region *region)
{
	struct hspv_range range = region->range;
	uint64_t granule = p->plan->granule;

	if (range.base % granule || range.end % granule)
		hspv_diagnose(p, HSPV_REGION_ALIGNMENT, region->node,
			      range.base % granule		 ? "base"
			      : hspv_prop(region->node, "order") ? "order"
								 : "hspv,size",
			      HSPV_RANGE_FORMAT " is not made of whole PMP granules of %lu bytes",
			      HSPV_RANGE_ARGS(range), granule);
	else if (range.end > p->address_limit)
		hspv_diagnose(p, HSPV_REGION_RANGE, region->node, "base",
			      HSPV_RANGE_FORMAT " passes 0x%lx, where the PMP's addresses end",
			      HSPV_RANGE_ARGS(range), p->address_limit);
	else
		return;
	region->range = (struct hspv_range){ 0 };
}

static void claim_region(struct hspv_planner *p, const struct hspv_region *region,
			 struct hspv_range piece, uint8_t owner, uint8_t rights)
{
	hspv_claim(p, (struct hspv_area){ .range = piece,
					  .name = hspv_path(p, region->node),
					  .owner = owner,
					  .kind = region->mmio ? HSPV_AREA_MMIO : HSPV_AREA_RAM,
					  .rights = rights,
					  .shared = region->shared && rights });
}

static void grant(struct hspv_planner *p, uint8_t owner, const struct hspv_region *region,
		  struct hspv_range piece, uint8_t rights)
{
	struct hspv_instance *instance = &p->instances[owner];

	/* A piece over the firmware gets a better error from map.c. */
	if (!region->mmio && p->ram.count && !hspv_prop(region->node, "hspv,scratchpad") &&
	    !hspv_set_shows(p, &p->ram, piece) && !hspv_set_overlaps(&p->kept, piece))
		hspv_diagnose(p, HSPV_NOT_RAM, region->node, "base",
			      HSPV_RANGE_FORMAT " is not all RAM", HSPV_RANGE_ARGS(piece));
	claim_region(p, region, piece, owner, rights);
	hspv_set_add(p->arena, &instance->granted, piece);
	if ((rights & HSPV_X) && hspv_range_empty(instance->code))
		instance->code = piece;
	if ((rights & HSPV_W) && !region->mmio && !region->shared &&
	    hspv_range_empty(instance->data))
		instance->data = piece;
}

/*
 * Grants what is left of one listed region. As in OpenSBI, a smaller region within it wins whatever
 * its rights, and one that is listed without rights is carved out.
 */
static void grant_entry(struct hspv_planner *p, uint8_t owner, const struct hspv_listing *entry)
{
	struct hspv_instance *instance = &p->instances[owner];
	const struct hspv_region *region = entry->region;
	struct hspv_set pieces = { 0 }, uncarved = { 0 };

	if (region->whole || !entry->rights)
		return;
	if (hspv_range_empty(region->range)) {
		instance->regions_refused = true;
		return;
	}
	hspv_set_add(p->arena, &pieces, region->range);
	if (hspv_range_empty(instance->code) && (entry->rights & HSPV_X))
		hspv_set_add(p->arena, &uncarved, region->range);
	hspv_for_each(listing, instance->listings.at, instance->listings.count) {
		const struct hspv_region *other = listing->region;
		bool inside = hspv_range_contains(region->range, other->range);
		bool around = hspv_range_contains(other->range, region->range);
		bool carves = !listing->rights;

		if (inside && around && (carves || listing < entry)) {
			if (listing->rights == entry->rights && other->mmio == region->mmio &&
			    other->shared == region->shared)
				return;
			hspv_diagnose(p, HSPV_OVERLAP, instance->node, "regions",
				      "%s and %s list " HSPV_RANGE_FORMAT
				      " twice, in different ways" HSPV_REMEDY
				      "keep one of the two entries",
				      other->node->name, region->node->name,
				      HSPV_RANGE_ARGS(region->range));
			instance->regions_refused = true;
			return;
		}
		if ((carves || inside) && !around)
			hspv_set_remove(p->arena, &pieces, other->range);
		if (carves && !around)
			hspv_set_remove(p->arena, &uncarved, other->range);
	}
	if (uncarved.count)
		instance->start = uncarved.at[0].base;
	hspv_for_each(piece, pieces.at, pieces.count)
		grant(p, owner, region, *piece, entry->rights);
}

void hspv_grant_regions(struct hspv_planner *p)
{
	hspv_for_each(region, p->regions.at, p->regions.count) {
		check_against_pmp(p, region);
		/* The map also shows the regions that nobody is granted. */
		if (!region->users && !region->kept)
			claim_region(p, region, region->range, HSPV_NOBODY, 0);
	}
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
		hspv_for_each(entry, p->instances[owner].listings.at,
			      p->instances[owner].listings.count)
			grant_entry(p, owner, entry);
}
