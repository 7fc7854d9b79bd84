/* SPDX-License-Identifier: BSD-2-Clause */
/* The messages for the overlaps that map.c finds, each with the edit that parts the two areas. */
#include "planner/claims/claims.h"

/* The whole region of which @area may be only a piece. */
static struct hspv_range declared(const struct hspv_planner *p, const struct hspv_area *area)
{
	hspv_for_each(region, p->regions.at, p->regions.count)
		if (region->node->path == area->name)
			return region->range;
	return area->range;
}

/* The advice has `order` where that will do, as stock OpenSBI then accepts the region too. */
void hspv_advise_region(struct hspv_planner *p, struct hspv_text *remedy, struct hspv_range range,
			bool mmio, uint8_t owner, unsigned int mask)
{
	uint64_t size = hspv_range_size(range);
	unsigned int order = 3;

	while (UINT64_C(1) << order < size)
		order++;
	hspv_text_add(remedy, "add %s region with base = " HSPV_CELLS_FORMAT " and ",
		      mmio ? "an mmio" : "a", HSPV_CELLS_ARGS(range.base));
	if (size == UINT64_C(1) << order && range.base % size == 0)
		hspv_text_add(remedy, "order = <%u>", order);
	else
		hspv_text_add(remedy, "hspv,size = " HSPV_CELLS_FORMAT, HSPV_CELLS_ARGS(size));
	hspv_text_add(remedy, ", and list it in the regions of %s with rights %s%x",
		      hspv_owner_name(p->plan, owner), mask ? "0x" : "", mask);
}

static void advise_on_firmware(struct hspv_planner *p, struct hspv_text *remedy,
			       const struct hspv_area *region, const struct hspv_area *kept)
{
	const char *owner = hspv_owner_name(p->plan, region->owner);
	struct hspv_range hole = hspv_round_out(kept->range, p->plan->granule);

	if (region->device)
		hspv_text_add(remedy, "correct its reg in the board's tree");
	else if (kept->kind == HSPV_AREA_RAM && *kept->name == '/')
		hspv_text_add(remedy, "move one of the two regions");
	else if (!region->range.base && hspv_range_overlaps(region->range, p->plan->firmware))
		hspv_text_add(remedy, "set order = <64>, which gives %s all that nobody else has",
			      owner);
	else if (hspv_range_has(p->plan->plic.range, region->range.base))
		hspv_text_add(remedy,
			      "drop it from the regions of %s, which still gets its devices' "
			      "interrupts and its own part of the %s",
			      owner, hspv_irqchip_name(p->plan));
	else if (hspv_range_contains(hole, declared(p, region)))
		hspv_text_add(remedy, "move it, or drop it from the regions of %s", owner);
	else
		hspv_advise_region(p, remedy, hole, false, region->owner, 0);
}

static void advise_on_partitions(struct hspv_planner *p, struct hspv_text *remedy,
				 const struct hspv_area *blamed, const struct hspv_area *other)
{
	bool around = hspv_range_contains(declared(p, blamed), declared(p, other));
	bool inside = hspv_range_contains(declared(p, other), declared(p, blamed));
	const struct hspv_area *outer = around ? blamed : other, *inner = around ? other : blamed;

	if (blamed->device)
		hspv_text_add(remedy, "list both in the possible-devices of one partition");
	else if (other->device)
		hspv_text_add(remedy, "move the region, or give that device to %s",
			      hspv_owner_name(p->plan, blamed->owner));
	else if (blamed->name == other->name)
		hspv_text_add(remedy, "add hspv,shared to it if both are meant to reach it, or "
				      "else list it once");
	else if (around != inside && !blamed->alias && !other->alias)
		hspv_text_add(remedy, "list %s in the regions of %s with rights 0",
			      hspv_base_name(inner->name), hspv_owner_name(p->plan, outer->owner));
	else
		hspv_text_add(
			remedy,
			"move one of them, or list one hspv,shared region in both partitions");
}

void hspv_refuse_overlap(struct hspv_planner *p, const struct hspv_area *a,
			 const struct hspv_area *b)
{
	/*
	 * Blame what the user wrote: a region first, never the firmware or the remainder. The name
	 * of a region or a device is a path.
	 */
	bool swap = a->owner == HSPV_FIRMWARE || *a->name != '/' ||
		    (a->device && !b->device && b->owner != HSPV_FIRMWARE && *b->name == '/');
	const struct hspv_area *blamed = swap ? b : a, *other = swap ? a : b;
	enum hspv_code code = blamed->device ? HSPV_DEVICE_CONFLICT : HSPV_OVERLAP;
	/* The firmware's own RAM is not called "the firmware of firmware". */
	const char *of = hspv_equal(other->name, "the firmware") ? "" : " of ";
	HSPV_TEXT(remedy, HSPV_DIAGNOSTIC_SIZE / 4);

	if (other->owner == HSPV_FIRMWARE)
		advise_on_firmware(p, &remedy, blamed, other);
	else
		advise_on_partitions(p, &remedy, blamed, other);
	hspv_diagnose_at(p, other->owner == HSPV_FIRMWARE ? HSPV_FIRMWARE_OVERLAP : code,
			 blamed->name, blamed->device ? "reg" : "base",
			 HSPV_RANGE_FORMAT " of %s overlaps %s (" HSPV_RANGE_FORMAT
					   ")%s%s%s" HSPV_REMEDY "%s",
			 HSPV_RANGE_ARGS(blamed->range), hspv_owner_name(p->plan, blamed->owner),
			 other->name, HSPV_RANGE_ARGS(other->range), of,
			 *of ? hspv_owner_name(p->plan, other->owner) : "",
			 a->alias || b->alias ? ", through an alias of these addresses" : "",
			 remedy.at);
}

void hspv_report_shared_granule(struct hspv_planner *p, const struct hspv_area *window,
				const struct hspv_area *other)
{
	struct hspv_range granules = hspv_round_out(window->range, p->plan->granule);
	bool direct = window->device->need == HSPV_NEED_DIRECT;
	HSPV_TEXT(remedy, HSPV_DIAGNOSTIC_SIZE / 4);

	/* To list a disabled neighbour would enable it. A region gives only its addresses. */
	if (other->owner == HSPV_NOBODY)
		hspv_advise_region(p, &remedy, granules, true, window->owner, 0x18);
	else if (direct)
		hspv_text_add(&remedy, "move it from hspv,direct-devices to possible-devices");
	else if (other->owner != HSPV_FIRMWARE)
		hspv_text_add(&remedy, "give both to one partition for direct access");
	hspv_diagnose_at(p, direct ? HSPV_NOT_DIRECT : HSPV_SHARED_GRANULE, window->name, "reg",
			 "it shares a PMP granule of %lu bytes with %s of %s, so it has to be "
			 "mediated" HSPV_REMEDY "%s",
			 p->plan->granule, other->name, hspv_owner_name(p->plan, other->owner),
			 remedy.at);
}
