/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Spends each partition's PMP entries in order of need: its regions, the hart's PLIC context page,
 * devices that must be direct, a read-only window on the PLIC's enable words, other devices, and
 * the priority words of its own sources. A device that gets no entry is mediated, unless a module
 * caches it. A "run" is a row of the partition's device windows with nothing but empty addresses
 * between them.
 */
#include "planner/pmp/budget.h"

/* One entry may cover both ranges only if the gap between them is known to be empty. */
static bool can_join(const struct hspv_budget *b, struct hspv_range low, struct hspv_range high)
{
	return hspv_set_contains(&b->p->empty, (struct hspv_range){ low.end, high.base });
}

/* Appends @span, or extends the last span over it. */
static void push(const struct hspv_budget *b, struct hspv_layout *layout, struct hspv_span span)
{
	struct hspv_span *last = layout->count ? &layout->spans[layout->count - 1] : NULL;

	if (layout->count > HSPV_MAX_SPANS)
		return;
	if (last && last->rights == span.rights && can_join(b, last->range, span.range))
		last->range.end = HSPV_MAX(last->range.end, span.range.end);
	else
		layout->spans[layout->count++] = span;
}

uint32_t hspv_cost(const struct hspv_budget *b, const struct hspv_layout *layout)
{
	if (layout->count > HSPV_MAX_SPANS)
		return layout->count;
	return hspv_pmp_encode(&b->rules, layout->spans, layout->count, NULL, 0);
}

bool hspv_covers(const struct hspv_layout *layout, const struct hspv_area *area)
{
	const struct hspv_span *spans = layout->spans;
	uint32_t count = hspv_rank(spans, layout->count, sizeof(*spans), area->range.base);

	return count && area->range.end <= spans[count - 1].range.end;
}

/* The last window of the run that starts at @area. */
static const struct hspv_area *run_end(const struct hspv_budget *b, const struct hspv_area *area)
{
	const struct hspv_area *end = b->partition->areas + b->partition->area_count;

	while (area + 1 < end && hspv_is_candidate(b, area) && hspv_is_candidate(b, area + 1) &&
	       can_join(b, hspv_granules(b, area), hspv_granules(b, area + 1)))
		area++;
	return area;
}

/* The granules from the start of @first to the end of @last. */
static struct hspv_range extent(const struct hspv_budget *b, const struct hspv_area *first,
				const struct hspv_area *last)
{
	return (struct hspv_range){ hspv_granules(b, first).base, hspv_granules(b, last).end };
}

void hspv_try_span(struct hspv_budget *b, struct hspv_range range, uint8_t rights, uint32_t room)
{
	struct hspv_span added = { range, rights };
	struct hspv_layout old = b->kept, trial = { b->spare, 0 };
	uint32_t place = hspv_rank(old.spans, old.count, sizeof(added), range.base);

	for (uint32_t i = 0; i <= old.count; i++)
		push(b, &trial, i == place ? added : old.spans[i < place ? i : i - 1]);
	if (hspv_cost(b, &trial) <= room) {
		b->kept = trial;
		b->spare = old.spans;
	}
}

/*
 * Lays out the regions and, with @devices, the devices that must be direct: alone, or with their
 * whole @runs. Returns the entries that this takes, the context page's included.
 */
static uint32_t lay_out_required(struct hspv_budget *b, bool devices, bool runs)
{
	const struct hspv_area *areas = b->partition->areas;

	b->kept.count = 0;
	hspv_for_each(area, areas, b->partition->area_count) {
		const struct hspv_area *last = runs ? run_end(b, area) : area;
		bool wanted = !area->device && !hspv_is_unmapped(b->p, area);

		for (const struct hspv_area *at = area; at <= last && devices; at++)
			wanted |= at->device && at->device->need == HSPV_NEED_DIRECT &&
				  hspv_is_candidate(b, at);
		if (wanted)
			push(b, &b->kept,
			     (struct hspv_span){ extent(b, area, last), area->rights });
		area = last;
	}
	hspv_for_each(span, b->instance->substitutes, HSPV_COUNT(b->instance->substitutes))
		if (!hspv_range_empty(span->range) && b->kept.count <= HSPV_MAX_SPANS)
			hspv_try_span(b, span->range, span->rights, UINT32_MAX);
	return hspv_cost(b, &b->kept) + b->context_page;
}

/*
 * Adds the devices of @need that fit. A whole run is tried first if it has several devices of at
 * least that need, as a run costs two entries at most.
 */
static void add_devices(struct hspv_budget *b, enum hspv_need need)
{
	const struct hspv_area *areas = b->partition->areas;

	hspv_for_each(first, areas, b->partition->area_count) {
		const struct hspv_area *last = run_end(b, first);
		unsigned int due = 0, missing = 0;

		for (const struct hspv_area *at = first; at <= last && hspv_is_candidate(b, at);
		     at++) {
			due += at->device->need <= need &&
			       (at == first || at->device != at[-1].device);
			missing += at->device->need == need && !hspv_covers(&b->kept, at);
		}
		if (missing && due > 1)
			hspv_try_span(b, extent(b, first, last), HSPV_RW, b->room);
		first = last;
	}
	hspv_for_each(area, areas, b->partition->area_count)
		if (hspv_is_candidate(b, area) && area->device->need == need &&
		    !hspv_covers(&b->kept, area))
			hspv_try_span(b, hspv_granules(b, area), HSPV_RW, b->room);
}

static struct hspv_range irqchip_window(const struct hspv_budget *b, enum hspv_irqchip_window kind,
					uint32_t index)
{
	return b->p->irqchip->window(b->p->plan, kind, index);
}

/*
 * Drivers mask an interrupt by its priority, so direct priority words save traps. Only granules
 * that are wholly the partition's can be opened. The firmware emulates the priority of a virtual
 * source, so that word must trap.
 */
static void add_priorities(struct hspv_budget *b)
{
	uint32_t last = b->p->plan->plic.source_count;

	for (uint32_t source = 1; source <= last; source++) {
		uint32_t first = source;
		struct hspv_range words;

		while (source <= last && hspv_partition_has_source(b->partition, source) &&
		       !hspv_bit_test(b->p->virtual_sources, source))
			source++;
		if (source == first)
			continue;
		words.base = irqchip_window(b, HSPV_WINDOW_PRIORITY, first).base;
		words.end = irqchip_window(b, HSPV_WINDOW_PRIORITY, source - 1).end;
		words = hspv_round_in(words, b->rules.granule);
		if (!hspv_range_empty(words) && words.end <= b->rules.limit)
			hspv_try_span(b, words, HSPV_RW, b->room);
	}
}

/* Lists, as notes, what the entries of a layout that does not fit would be for. */
static void explain_entries(struct hspv_budget *b)
{
	struct hspv_pmp_entry entries[HSPV_MAX_PMP_ENTRIES];
	struct hspv_node *node = b->instance->node;
	uint32_t count = 0;

	if (b->context_page)
		hspv_diagnose(b->p, HSPV_PMP_USE, node, "",
			      "entry 0: the hart's PLIC context page");
	if (b->kept.count <= HSPV_MAX_SPANS)
		count = hspv_pmp_encode(&b->rules, b->kept.spans, b->kept.count, entries,
					HSPV_MAX_PMP_ENTRIES);
	for (uint32_t i = 0; i < HSPV_MIN(count, HSPV_MAX_PMP_ENTRIES); i++) {
		HSPV_TEXT(use, HSPV_DIAGNOSTIC_SIZE / 4);

		hspv_describe_entry(b->p->build, b->p->plan, b->partition, entries, i, &use);
		hspv_diagnose(b->p, HSPV_PMP_USE, node, "", "entry %u: %s", i + b->context_page,
			      use.at);
	}
	hspv_diagnose(b->p, HSPV_PMP_USE, node, "",
		      "the firmware uses none: what no entry allows is denied");
}

bool hspv_keep_required(struct hspv_budget *b, uint32_t room)
{
	return lay_out_required(b, true, false) <= room + b->context_page ||
	       lay_out_required(b, true, true) <= room + b->context_page;
}

/* Lays out what cannot be mediated. False after an error, if that needs over @available entries. */
static bool fit_required(struct hspv_budget *b, uint32_t available)
{
	bool devices; /* Without the direct devices it would fit. */

	if (hspv_keep_required(b, available - b->context_page))
		return true;
	devices = lay_out_required(b, false, false) <= available;
	hspv_diagnose(b->p, devices ? HSPV_NOT_DIRECT : HSPV_PMP_FULL, b->instance->node,
		      devices ? "hspv,direct-devices" : "regions",
		      "the partition needs %u PMP entries, and its harts have %u" HSPV_REMEDY
		      "%s%s",
		      lay_out_required(b, devices, false), available,
		      hspv_node_u32(b->p->config, "hspv,pmp-entries", 0) == available
			      ? "raise hspv,pmp-entries if they have more, or "
			      : "",
		      devices ? "move some devices from hspv,direct-devices to possible-devices"
			      : "give it fewer regions, each an aligned power of two");
	explain_entries(b);
	return false;
}

/* Warns of each window that is not in @fitted. Unless it is cached, it is marked as mediated. */
static void mediate_the_rest(struct hspv_budget *b, const struct hspv_layout *fitted)
{
	hspv_for_each(area, b->partition->areas, b->partition->area_count) {
		struct hspv_device *device;

		if (!area->device || (!area->mediated && hspv_covers(fitted, area)))
			continue;
		device = &b->p->plan->devices[area->device - b->p->plan->devices];
		if (!area->mediated && !device->mediated && !device->cached)
			hspv_diagnose_at(
				b->p,
				device->need == HSPV_NEED_DIRECT ? HSPV_NOT_DIRECT : HSPV_MEDIATED,
				device->path, "reg",
				HSPV_RANGE_FORMAT " does not fit in the PMP of %s, so it is %s",
				HSPV_RANGE_ARGS(area->range), b->partition->name,
				area->cached ? "cached: an access may trap"
					     : "mediated: each access traps");
		area->mediated = !area->cached;
		device->mediated = device->mediated || area->mediated;
		device->cached = device->cached || area->cached;
	}
	/* A device within another's window, such as a child of a syscon, has no area of its own. */
	hspv_for_each(device, b->p->plan->devices, b->p->plan->device_count) {
		hspv_for_each(window, device->windows,
			      device->owner == b->owner ? device->window_count : 0) {
			const struct hspv_area *area =
				hspv_partition_area(b->partition, window->base);

			device->mediated = device->mediated || (area && area->mediated);
		}
	}
}

/* All harts of a partition have the same layout, after the entries for their own PLIC context. */
static void program_hart(struct hspv_budget *b, struct hspv_hart *hart)
{
	uint32_t count = 0, slots = b->partition->slot_count;
	uint32_t room = hspv_cost(b, &b->kept) + b->context_page + b->enable_window + slots;

	hart->pmp = hspv_arena_alloc(b->p->arena, room, sizeof(*hart->pmp));
	if (!hart->pmp)
		return;
	if (b->context_page && hart->context != HSPV_NO_CONTEXT) {
		struct hspv_range enable = irqchip_window(b, HSPV_WINDOW_ENABLE, hart->context);

		hart->pmp[count++] = hspv_pmp_napot(
			irqchip_window(b, HSPV_WINDOW_CLAIM, hart->context), HSPV_RW);
		hart->context_mapped = true;
		/* Read-only, as a store there could enable a foreign source. */
		if (b->enable_window)
			hart->pmp[count++] =
				hspv_pmp_napot(hspv_round_out(enable, b->rules.granule), HSPV_R);
	}
	/* Before the layout, whose entries may deny the gaps in which cached devices lie. */
	hart->first_slot = (uint8_t)count;
	hspv_for_each(slot, b->slots, slots)
		hart->pmp[count++] = *slot;
	count += hspv_pmp_encode(&b->rules, b->kept.spans, b->kept.count, hart->pmp + count,
				 room - count);
	hart->pmp_count = (uint8_t)count;
}

static void plan_partition(struct hspv_budget *b)
{
	struct hspv_plan *plan = b->p->plan;
	struct hspv_layout fitted;
	uint32_t available = UINT32_MAX;
	bool sources = hspv_has_sources(b->partition) && !b->instance->claims_trap;

	hspv_for_each(hart, plan->harts, plan->hart_count)
		if (hart->owner == b->owner)
			available = HSPV_MIN(available, hart->pmp_available);
	if (!available || available == UINT32_MAX)
		return; /* An earlier stage has reported that it has no PMP or no hart. */
	/* A granule larger than a context's page would open other contexts too. */
	b->context_page =
		sources &&
		b->rules.granule <= hspv_range_size(irqchip_window(b, HSPV_WINDOW_CLAIM, 0));
	if (!fit_required(b, available))
		return;
	b->room = available - b->context_page;
	b->enable_window =
		b->context_page && !b->instance->enables_trap && hspv_cost(b, &b->kept) < b->room;
	b->room -= b->enable_window;
	if (sources && !b->enable_window && !(b->context_page && b->instance->enables_trap))
		hspv_diagnose(
			b->p, HSPV_PLIC_TRAPS, b->instance->node, "regions",
			"the PLIC's %s cannot be mapped, so interrupts cost firmware "
			"traps" HSPV_REMEDY "%s",
			b->context_page ? "enable words" : "context pages",
			b->context_page
				? "give it fewer regions or direct devices, which frees a PMP entry"
				: "use a PMP granule of at most 4 KiB");
	if (b->p->irqchip && b->p->irqchip->spend)
		b->p->irqchip->spend(b);
	for (int need = HSPV_NEED_LISTED; need <= HSPV_NEED_LEAST; need++)
		add_devices(b, (enum hspv_need)need);
	fitted = b->kept;
	hspv_for_each_plan_ops(ops, b->p->build, cache_devices)
		(*ops)->cache_devices(b);
	mediate_the_rest(b, &fitted);
	if (b->context_page)
		add_priorities(b);
	hspv_for_each(hart, plan->harts, plan->hart_count)
		if (hart->owner == b->owner)
			program_hart(b, hart);
}

void hspv_plan_pmp(struct hspv_planner *p)
{
	struct hspv_budget b = { .p = p,
				 .rules = { p->plan->granule, p->address_limit, &p->empty } };

	b.kept.spans = hspv_arena_alloc(p->arena, HSPV_MAX_SPANS + 1, sizeof(struct hspv_span));
	b.spare = hspv_arena_alloc(p->arena, HSPV_MAX_SPANS + 1, sizeof(struct hspv_span));
	for (; b.owner < p->plan->partition_count && !p->arena->exhausted; b.owner++) {
		b.partition = &p->plan->partitions[b.owner];
		b.instance = &p->instances[b.owner];
		plan_partition(&b);
	}
}
