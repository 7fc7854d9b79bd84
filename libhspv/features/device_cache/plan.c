/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * When a partition's devices do not all fit in the PMP, makes "slots" of the entries that they
 * would have, and cuts their windows into "blocks" that one NAPOT entry can match. A block holds
 * only what the partition could have had an entry for, so any block is safe in any slot.
 */
#include "planner/pmp/budget.h"

#define SMALLEST_BLOCK 8U /* Of a NAPOT entry. */
#define FEWEST_SLOTS 2U	  /* With these, a guest that alternates between two blocks has both. */

struct cache {
	struct hspv_budget *b;
	struct hspv_layout fitted; /* What the partition has without a cache. */
	struct hspv_set barred;	   /* Windows that must always trap, or never. */
	struct hspv_set open;	   /* Where blocks may lie. */
};

/* Whether @area is a window that may have an entry, and has none in the kept layout. */
static bool lacks_entry(const struct hspv_budget *b, const struct hspv_area *area)
{
	return hspv_is_candidate(b, area) && !hspv_covers(&b->kept, area);
}

static bool is_cacheable(const struct cache *c, const struct hspv_area *area)
{
	struct hspv_range range = hspv_granules(c->b, area);

	return lacks_entry(c->b, area) && !((range.base | range.end) % SMALLEST_BLOCK) &&
	       !hspv_set_overlaps(&c->barred, range);
}

/* False if the arena ran out, as a window that the set lacks would be cut into single bytes. */
static bool find_open(struct cache *c)
{
	const struct hspv_budget *b = c->b;
	struct hspv_range reach = { 0, b->rules.limit };

	hspv_for_each(area, b->partition->areas, b->partition->area_count)
		if (is_cacheable(c, area))
			hspv_set_add(b->p->arena, &c->open, hspv_granules(b, area));
	hspv_for_each(empty, b->p->empty.at, b->p->empty.count)
		hspv_set_add(b->p->arena, &c->open, hspv_range_common(*empty, reach));
	return !b->p->arena->exhausted;
}

/* The largest block that holds @address. Two such blocks are the same, or do not overlap. */
static struct hspv_range block_at(const struct cache *c, uint64_t address)
{
	struct hspv_range block = { address, address + 1 }, larger = block;

	while (hspv_set_contains(&c->open, larger)) {
		block = larger;
		larger = hspv_round_out(block, 2 * hspv_range_size(block));
	}
	return block;
}

/* Counts the blocks of the cacheable windows in @within, and writes them unless @blocks is NULL. */
static uint32_t cut(const struct cache *c, struct hspv_range within, struct hspv_range *blocks)
{
	const struct hspv_partition *partition = c->b->partition;
	struct hspv_range block = { 0 };
	uint32_t count = 0;

	hspv_for_each(area, partition->areas, partition->area_count) {
		if (!hspv_range_contains(within, area->range) || !is_cacheable(c, area))
			continue;
		for (; block.end < area->range.end; count++) {
			block = block_at(c, HSPV_MAX(block.end, area->range.base));
			if (blocks)
				blocks[count] = block;
		}
	}
	return count;
}

/* A window that fitted and cannot be cached keeps its entry. False if that leaves no slot. */
static bool pin_uncacheable(const struct cache *c)
{
	struct hspv_budget *b = c->b;

	hspv_for_each(area, b->partition->areas, b->partition->area_count) {
		if (!lacks_entry(b, area) || is_cacheable(c, area) ||
		    !hspv_covers(&c->fitted, area))
			continue;
		hspv_try_span(b, hspv_granules(b, area), HSPV_RW, b->room);
		if (lacks_entry(b, area))
			return false;
	}
	return hspv_cost(b, &b->kept) < b->room;
}

/* A span that fitted stays if it takes fewer entries than it has blocks, as a long TOR one does. */
static void pin_bargains(const struct cache *c)
{
	struct hspv_budget *b = c->b;

	hspv_for_each(span, c->fitted.spans, c->fitted.count) {
		uint32_t blocks = cut(c, span->range, NULL), cost = hspv_cost(b, &b->kept);
		uint32_t most = cost + FEWEST_SLOTS < b->room ? b->room - FEWEST_SLOTS : cost;

		if (blocks)
			hspv_try_span(b, span->range, span->rights,
				      HSPV_MIN(cost + blocks - 1, most));
	}
}

/* Fills up to @room @slots with the blocks of the neediest devices, and returns how many. */
static uint32_t preload(const struct cache *c, struct hspv_pmp_entry *slots, uint32_t room)
{
	const struct hspv_partition *partition = c->b->partition;
	uint32_t count = 0;

	for (int need = HSPV_NEED_LISTED; need <= HSPV_NEED_LEAST; need++) {
		hspv_for_each(area, partition->areas, partition->area_count) {
			uint64_t at = area->range.base;

			while (area->cached && area->device->need == need && count < room &&
			       at < area->range.end) {
				struct hspv_range block = block_at(c, at);
				uint32_t same = 0;

				slots[count] = hspv_pmp_napot(block, HSPV_RW);
				while (slots[same].address != slots[count].address)
					same++;
				count += same == count;
				at = block.end;
			}
		}
	}
	return count;
}

/* Gives the partition its blocks, and the spare entries as slots. False if it needs none. */
static bool make_slots(const struct cache *c)
{
	struct hspv_budget *b = c->b;
	struct hspv_range all = { 0, HSPV_ADDRESS_LIMIT };
	uint32_t spare = b->room - hspv_cost(b, &b->kept), count = cut(c, all, NULL);
	struct hspv_range *blocks = hspv_arena_alloc(b->p->arena, count, sizeof(*blocks));
	struct hspv_pmp_entry *slots = hspv_arena_alloc(b->p->arena, spare, sizeof(*slots));

	if (b->p->arena->exhausted)
		return false;
	b->partition->blocks = blocks;
	b->partition->block_count = cut(c, all, blocks);
	hspv_for_each(area, b->partition->areas, b->partition->area_count) {
		area->cached = is_cacheable(c, area);
		/* Only a note, so that --strict accepts what it would without the cache. */
		if (area->cached && hspv_covers(&c->fitted, area))
			hspv_diagnose_at(b->p, HSPV_CACHED, area->device->path, "reg",
					 HSPV_RANGE_FORMAT " is cached, as other devices of %s do "
							   "not fit in the PMP: an access may trap",
					 HSPV_RANGE_ARGS(area->range), b->partition->name);
	}
	b->slots = slots;
	b->partition->slot_count = preload(c, slots, spare);
	b->room -= b->partition->slot_count;
	return true;
}

/* Whether a cache would serve some window that has no entry. */
static bool is_needed(struct cache *c)
{
	const struct hspv_budget *b = c->b;
	bool needed = false;

	hspv_for_each(area, b->partition->areas, b->partition->area_count)
		if (area->mediated)
			hspv_set_add(b->p->arena, &c->barred, area->range);
	/* By device, as one that lies within another's window has no area of its own. */
	hspv_for_each(device, b->p->plan->devices, b->p->plan->device_count)
		if (device->owner == b->owner && device->need == HSPV_NEED_DIRECT)
			hspv_for_each(window, device->windows, device->window_count)
				hspv_set_add(b->p->arena, &c->barred, *window);
	hspv_for_each(area, b->partition->areas, b->partition->area_count)
		needed = needed || is_cacheable(c, area);
	return needed;
}

/* A paged partition's PMP stays fixed too, so that only its pager flushes its TLB. */
static void cache_devices(struct hspv_budget *b)
{
	struct cache c = { .b = b, .fitted = b->kept };

	if (hspv_prop(b->instance->node, "hspv,fixed-pmp") || b->partition->paging ||
	    b->partition->machine || !is_needed(&c))
		return;
	/* A new buffer, as c.fitted has the old one. */
	b->kept.spans = hspv_arena_alloc(b->p->arena, HSPV_MAX_SPANS + 1, sizeof(*b->kept.spans));
	if (b->kept.spans && hspv_keep_required(b, b->room) && pin_uncacheable(&c) &&
	    find_open(&c)) {
		pin_bargains(&c);
		if (make_slots(&c))
			return;
	}
	b->kept = c.fitted;
}

/* A device within another's window, such as a child of a syscon, has no area of its own. */
static void mark_devices(struct hspv_planner *p)
{
	hspv_for_each(device, p->plan->devices, p->plan->device_count) {
		const struct hspv_partition *partition;

		if (!hspv_is_partition(device->owner))
			continue;
		partition = &p->plan->partitions[device->owner];
		hspv_for_each(window, device->windows,
			      partition->slot_count ? device->window_count : 0) {
			const struct hspv_area *area = partition->areas;
			uint32_t last = hspv_rank(area, partition->area_count, sizeof(*area),
						  window->end - 1);

			for (; last && area[last - 1].range.end > window->base; last--)
				device->cached = device->cached || area[last - 1].cached;
		}
	}
}

static const char *describe_slot(const struct hspv_plan *plan,
				 const struct hspv_partition *partition, struct hspv_range range)
{
	(void)plan;
	hspv_for_each(block, partition->blocks, partition->block_count)
		if (block->base == range.base && block->end == range.end)
			return "at first: a slot for cached devices";
	return NULL;
}

const struct hspv_plan_ops hspv_device_cache_plan = { .cache_devices = cache_devices,
						      .describe = describe_slot,
						      .stage[HSPV_PHASE_FINISH] = mark_devices };
