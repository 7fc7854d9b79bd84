/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Gives each DMA master its owner's RAM as windows. A window is never rounded outwards, so RAM that
 * a filter cannot express is refused in a region, and taken away from the remainder.
 */
#include "drivers/dma/plan.h"

typedef HSPV_LIST(struct hspv_dma_window) window_list;

/* The largest aligned power of two at the start of @range. */
static struct hspv_range first_block(struct hspv_range range)
{
	uint64_t size = HSPV_ADDRESS_LIMIT;

	while (range.base % size || size > hspv_range_size(range))
		size /= 2;
	return (struct hspv_range){ range.base, range.base + size };
}

/* The part of @range that the filter's windows can cover. */
static struct hspv_range usable(const struct hspv_dma_driver *driver, struct hspv_range range)
{
	return hspv_range_common(hspv_round_in(range, driver->granule),
				 (struct hspv_range){ 0, driver->limit });
}

static void add_set(struct hspv_planner *p, const struct hspv_dma_driver *driver,
		    window_list *windows, const struct hspv_set *set, uint8_t rights)
{
	hspv_for_each(whole, set->at, set->count) {
		for (struct hspv_range rest = usable(driver, *whole); !hspv_range_empty(rest);) {
			struct hspv_range piece = driver->napot ? first_block(rest) : rest;

			*hspv_append(p->arena, windows) = (struct hspv_dma_window){ piece, rights };
			rest.base = piece.end;
		}
	}
}

/* Whether @area is RAM that a region gives to @owner, and that its masters may reach. */
static bool is_listed_ram(const struct hspv_planner *p, const struct hspv_area *area, uint8_t owner)
{
	return area->owner == owner && area->kind == HSPV_AREA_RAM && !area->alias &&
	       (area->rights & HSPV_R) && !hspv_is_unmapped(p, area);
}

/* The windows for the regions of @owner. Neighbours with the same rights may make one window. */
static window_list listed_windows(struct hspv_planner *p, const struct hspv_dma_driver *driver,
				  uint8_t owner)
{
	window_list windows = { 0 };

	/* HSPV_R is the lowest bit, so this visits each set of rights that has it. */
	for (uint8_t rights = HSPV_R; rights <= (uint8_t)HSPV_RWX; rights += 2) {
		struct hspv_set set = { 0 };

		hspv_for_each(area, p->map.at, p->map.count)
			if (is_listed_ram(p, area, owner) && area->rights == rights)
				hspv_set_add(p->arena, &set, area->range);
		add_set(p, driver, &windows, &set, rights);
	}
	return windows;
}

/*
 * The warning also says how much less the remainder would lose if the firmware and all regions lay
 * in one aligned block at the start of RAM. Each slot then covers half of what is left of the bank.
 */
static void warn_of_loss(struct hspv_planner *p, const struct hspv_dma_master *master,
			 uint32_t slots, uint64_t lost)
{
	uint64_t taken = hspv_range_size(p->plan->firmware), block = HSPV_PAGE_SIZE;
	uint32_t halvings = slots >= p->ram.count ? slots + 1 - p->ram.count : 0;
	HSPV_TEXT(better, 120);

	hspv_for_each(region, p->regions.at, p->regions.count)
		taken += region->mmio ? 0 : hspv_range_size(region->range);
	while (block < taken ||
	       (halvings < 64 && block < hspv_range_size(p->ram.at[0]) >> halvings))
		block *= 2;
	if (halvings && block - taken < lost)
		hspv_text_add(
			&better,
			"; with the firmware and all regions below 0x%lx it would lose %lu KiB",
			p->ram.at[0].base + block, (block - taken) >> 10);
	hspv_diagnose(p, HSPV_RAM_SHRUNK, p->instances[p->remainder].node, "hspv,owns-remainder",
		      "%s loses %lu KiB of RAM, as its DMA master %s has only %u windows%s",
		      hspv_owner_name(p->plan, p->remainder), lost >> 10, master->name,
		      master->slots, better.at);
}

/* The remainder keeps the largest blocks that the master has slots for. */
static void shrink(struct hspv_planner *p, const struct hspv_dma_driver *driver,
		   const struct hspv_dma_master *master)
{
	uint32_t listed = listed_windows(p, driver, master->owner).count;
	uint32_t slots =
		master->slots ? master->slots - HSPV_MIN(master->slots, listed) : UINT32_MAX;
	window_list blocks = { 0 };
	struct hspv_set lost = p->rest;
	uint64_t lost_size = 0;

	add_set(p, driver, &blocks, &p->rest, 0);
	p->rest = (struct hspv_set){ 0 };
	for (uint32_t count = 0; count < HSPV_MIN(slots, blocks.count); count++) {
		struct hspv_dma_window *largest = blocks.at;

		hspv_for_each(block, blocks.at, blocks.count)
			if (hspv_range_size(block->range) > hspv_range_size(largest->range))
				largest = block;
		hspv_set_add(p->arena, &p->rest, largest->range);
		hspv_set_remove(p->arena, &lost, largest->range);
		largest->range.end = largest->range.base;
	}
	hspv_for_each(range, lost.at, lost.count) {
		hspv_set_add(p->arena, &p->lost, *range);
		lost_size += hspv_range_size(*range);
	}
	if (lost_size)
		warn_of_loss(p, master, slots, lost_size);
}

/* What fits the remainder's master with the fewest slots fits its others too. */
static void fit_remainder(struct hspv_planner *p, const struct hspv_dma_filter *filter)
{
	const struct hspv_dma_master *fewest = NULL;

	/* 0 slots means any number, and the subtraction wraps it to the most. */
	hspv_for_each(master, filter->masters, filter->master_count)
		if (master->owner == p->remainder &&
		    (!fewest || master->slots - 1 < fewest->slots - 1))
			fewest = master;
	if (fewest && p->remainder != HSPV_NOBODY && p->rest.count)
		shrink(p, filter->driver, fewest);
}

/* Refuses a region that the filter can cover only in part, if its owner has a master there. */
static void check_regions(struct hspv_planner *p, const struct hspv_dma_filter *filter)
{
	const struct hspv_dma_driver *driver = filter->driver;
	uint32_t owners = 0;

	hspv_for_each(master, filter->masters, filter->master_count)
		owners |= hspv_owner_bit(master->owner);
	hspv_for_each(area, p->map.at, p->map.count)
		if ((owners & hspv_owner_bit(area->owner)) && is_listed_ram(p, area, area->owner) &&
		    !hspv_range_contains(usable(driver, area->range), area->range))
			hspv_diagnose_at(
				p, HSPV_DMA_FULL, area->name, "base",
				"%s takes only whole blocks of %lu bytes below 0x%lx" HSPV_REMEDY
				"move or resize it to fit",
				driver->name, driver->granule, driver->limit);
}

static void give_windows(struct hspv_planner *p, const struct hspv_dma_filter *filter,
			 struct hspv_dma_master *master)
{
	const struct hspv_instance *instance = &p->instances[master->owner];
	window_list windows = listed_windows(p, filter->driver, master->owner);

	if (master->owner == p->remainder && (instance->remainder_rights & HSPV_R))
		add_set(p, filter->driver, &windows, &p->rest, instance->remainder_rights);
	if (master->slots && windows.count > master->slots)
		hspv_diagnose(p, HSPV_DMA_FULL, instance->node, "regions",
			      "DMA master %s has %u windows, and the partition's RAM needs %u",
			      master->name, master->slots, windows.count);
	master->windows = windows.at;
	master->window_count = windows.count;
}

/* The firmware cannot change a locked window, so one is refused even on nobody's master. */
static void check_locks(struct hspv_planner *p, const struct hspv_dma_filter *filter,
			const struct hspv_dma_master *master)
{
	struct hspv_port port = { .context = p->input->context, .read = p->input->read };
	struct hspv_dma_unit unit = { .filter = filter, .port = &port };
	unsigned int locked = port.read && filter->driver->locked_slots
				      ? filter->driver->locked_slots(&unit, master)
				      : 0;

	if (locked)
		hspv_diagnose(p, HSPV_DMA_LOCKED, p->config, "",
			      "an earlier stage has locked %u of the %u windows of DMA master %s",
			      locked, master->slots, master->name);
}

void hspv_dma_plan_windows(struct hspv_planner *p)
{
	/* Every filter may shrink the remainder, so all do that before any master gets its RAM. */
	hspv_for_each(filter, p->plan->filters, p->plan->filter_count)
		fit_remainder(p, filter);
	hspv_for_each(filter, p->plan->filters, p->plan->filter_count) {
		check_regions(p, filter);
		hspv_for_each(master, filter->masters, filter->master_count) {
			check_locks(p, filter, master);
			if (master->owner != HSPV_NOBODY)
				give_windows(p, filter, master);
		}
	}
}
