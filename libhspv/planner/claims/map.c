/* SPDX-License-Identifier: BSD-2-Clause */
/* The map of all claims on the address space: checked for overlaps, then cut up by partition. */
#include "planner/claims/claims.h"

void hspv_claim(struct hspv_planner *p, struct hspv_area area)
{
	if (hspv_range_empty(area.range))
		return;
	*hspv_append(p->arena, &p->map) = area;
	hspv_for_each_alias(alias, p, area.range) {
		area.range = alias.range;
		area.alias = alias.below ? HSPV_ALIAS_BELOW : HSPV_ALIAS_ABOVE;
		*hspv_append(p->arena, &p->map) = area;
	}
}

static void claim_devices(struct hspv_planner *p)
{
	for (uint32_t i = 0; i < p->plan->device_count; i++) {
		const struct hspv_device *device = &p->plan->devices[i];

		if (p->device_nodes[i]->firmware)
			continue;
		hspv_for_each(window, device->windows, device->window_count)
			hspv_claim(p, (struct hspv_area){ .range = *window,
							  .name = device->path,
							  .device = device,
							  .owner = device->owner,
							  .kind = HSPV_AREA_DEVICE,
							  .rights = HSPV_RW });
	}
}

/*
 * Whether the owner of a device's @window lends it through the shared @region. The device then
 * still belongs to one partition, and the region's other users reach it too.
 */
static bool is_lent(struct hspv_planner *p, const struct hspv_area *window,
		    const struct hspv_area *region)
{
	return window->device && region->shared && hspv_is_partition(window->owner) &&
	       hspv_set_contains(&p->instances[window->owner].granted,
				 hspv_range_common(window->range, region->range));
}

/* The rule of isolation: whether the overlapping claims @a and @b can both stand. */
static bool may_overlap(struct hspv_planner *p, const struct hspv_area *a,
			const struct hspv_area *b)
{
	if (a->owner == HSPV_NOBODY || b->owner == HSPV_NOBODY)
		return true;
	/*
	 * Claims that meet through aliases meet in every window. To report them only once, they are
	 * judged at the lower claim's own address.
	 */
	if (a->alias == HSPV_ALIAS_ABOVE || b->alias == HSPV_ALIAS_ABOVE || (a->alias && b->alias))
		return true;
	if ((a->alias || b->alias) && (a->owner == b->owner || (a->shared && b->shared)))
		return true;
	/* A partition's region may cover its devices, but two of its regions may not overlap. */
	if (a->owner == b->owner)
		return a->owner == HSPV_FIRMWARE || a->device || b->device;
	return (a->shared && a->name == b->name) || is_lent(p, a, b) || is_lent(p, b, a);
}

/* Mediates @window if rounding it out to whole granules would expose any of @other. */
static void check_granule(struct hspv_planner *p, struct hspv_area *window,
			  const struct hspv_area *other)
{
	struct hspv_range exposed =
		hspv_range_common(hspv_round_out(window->range, p->plan->granule), other->range);

	if (!window->device || window->alias || window->mediated ||
	    !hspv_is_partition(window->owner) || window->owner == other->owner ||
	    hspv_range_empty(exposed) || hspv_range_contains(window->range, exposed) ||
	    hspv_set_contains(&p->instances[window->owner].granted, window->range))
		return;
	window->mediated = true;
	hspv_report_shared_granule(p, window, other);
}

/*
 * The map is sorted by base, so each area meets only those that start before its last granule ends.
 */
static void check_pairs(struct hspv_planner *p)
{
	struct hspv_area *end = p->map.at + p->map.count;

	hspv_for_each(a, p->map.at, p->map.count) {
		uint64_t reach = hspv_align_up(a->range.end, p->plan->granule);
		/* One huge region must not draw an error for each device. */
		unsigned int budget = 8;

		for (struct hspv_area *b = a + 1; b < end && b->range.base < reach && budget; b++) {
			if (hspv_range_overlaps(a->range, b->range) && !may_overlap(p, a, b)) {
				hspv_refuse_overlap(p, a, b);
				budget--;
			} else if (a->owner != b->owner) {
				check_granule(p, a, b);
				check_granule(p, b, a);
			}
		}
	}
}

/*
 * Gives the partition its sorted, disjoint areas. Its regions come first, with their own rights,
 * and its devices' windows fill what is left.
 */
static void collect_areas(struct hspv_planner *p, uint8_t owner)
{
	HSPV_LIST(struct hspv_area) areas = { 0 };
	struct hspv_set regions = { 0 }, pieces = { 0 };
	uint64_t done = 0; /* Where the windows so far end. */
	uint32_t count = 0;

	hspv_for_each(area, p->map.at, p->map.count)
		count += area->owner == owner && !area->alias;
	hspv_reserve(p->arena, &areas, count);
	hspv_for_each(area, p->map.at, p->map.count) {
		if (area->owner != owner || area->alias || area->device ||
		    hspv_set_overlaps(&regions, area->range))
			continue;
		*hspv_append(p->arena, &areas) = *area;
		hspv_set_add(p->arena, &regions, area->range);
	}
	hspv_for_each(area, p->map.at, p->map.count) {
		if (area->owner != owner || area->alias || !area->device)
			continue;
		/* Windows may overlap, and the one that starts first gets the common part. */
		pieces.count = 0;
		hspv_set_add(p->arena, &pieces, area->range);
		hspv_set_remove(p->arena, &pieces, (struct hspv_range){ 0, done });
		done = HSPV_MAX(done, area->range.end);
		hspv_for_each(region, regions.at, regions.count)
			hspv_set_remove(p->arena, &pieces, *region);
		hspv_for_each(piece, pieces.at, pieces.count) {
			struct hspv_area part = *area;

			part.range = *piece;
			*hspv_append(p->arena, &areas) = part;
		}
	}
	hspv_sort(areas.at, areas.count, sizeof(*areas.at));
	p->plan->partitions[owner].areas = areas.at;
	p->plan->partitions[owner].area_count = areas.count;
}

/*
 * A PMP entry may span a range that the SoC's table lists as empty, unless the tree or the
 * configuration has put something there.
 */
static void find_empty_ranges(struct hspv_planner *p)
{
	const struct hspv_soc *soc = p->plan->soc;

	for (const struct hspv_range *range = soc ? soc->empty : NULL; range && range->end; range++)
		hspv_set_add(p->arena, &p->empty, hspv_round_in(*range, p->plan->granule));
	hspv_for_each(area, p->map.at, p->map.count)
		hspv_set_remove(p->arena, &p->empty, hspv_round_out(area->range, p->plan->granule));
}

void hspv_make_map(struct hspv_planner *p)
{
	claim_devices(p);
	hspv_sort(p->map.at, p->map.count, sizeof(*p->map.at));
	check_pairs(p);
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
		collect_areas(p, owner);
	find_empty_ranges(p);
	p->plan->map = p->map.at;
	p->plan->map_count = p->map.count;
}
