/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Turns what a hart may reach into as few PMP entries as possible. The spans are cut into groups of
 * neighbours. A group has one entry that allows all of it: NAPOT, which costs one register, or TOR,
 * which costs two. The first entry that matches an access decides, so entries before the group's
 * deny the gaps inside it and what it overhangs, and correct the spans with other rights. Dynamic
 * programming finds the cuts.
 */
#include "planner/pmp/pmp.h"

#define MIN_NAPOT 8U
#define IMPOSSIBLE 0x4000U /* A cost above any real one. */

struct encoder {
	const struct hspv_pmp_rules *rules;
	const struct hspv_span *spans;
	uint32_t count;
	/* While @entries is NULL, entries are only counted. */
	struct hspv_pmp_entry *entries;
	uint32_t used, room;
	uint64_t top; /* Where the last entry ends if it is TOR, or else 0. */
};

/* The smallest range that holds @range and that one NAPOT entry can match. */
static struct hspv_range napot_hull(const struct encoder *e, struct hspv_range range)
{
	uint64_t differing =
		(range.base ^ (range.end - 1)) | (MIN_NAPOT - 1) | (e->rules->granule - 1);

	for (unsigned int shift = 1; shift < 64; shift *= 2)
		differing |= differing >> shift;
	return (struct hspv_range){ range.base & ~differing, (range.base | differing) + 1 };
}

static void put(struct encoder *e, struct hspv_pmp_entry entry)
{
	if (e->used < e->room)
		e->entries[e->used] = entry;
	e->used++;
}

/*
 * A TOR entry starts at the address of the entry before it, so it needs one that is off below it,
 * unless it follows a TOR entry that ends there. The cost does not count on that saving.
 */
static unsigned int put_tor(struct encoder *e, struct hspv_range range, uint8_t rights)
{
	if (e->entries) {
		if (!e->top || e->top != range.base)
			put(e, (struct hspv_pmp_entry){ range.base >> 2, HSPV_PMP_OFF });
		put(e, (struct hspv_pmp_entry){ range.end >> 2, (uint8_t)(HSPV_PMP_TOR | rights) });
		e->top = range.end;
	}
	return 2;
}

/* Gives @rights to all of @range and to nothing outside @bounds. Returns the cost. */
static unsigned int cover(struct encoder *e, struct hspv_range range, struct hspv_range bounds,
			  uint8_t rights)
{
	struct hspv_range hull = napot_hull(e, range);

	if (!hspv_range_contains(bounds, hull))
		return put_tor(e, range, rights);
	if (e->entries) {
		put(e, hspv_pmp_napot(hull, rights));
		e->top = 0;
	}
	return 1;
}

/* The gap before span @index. If that is the count, the gap after the last span. */
static struct hspv_range gap(const struct encoder *e, uint32_t index)
{
	return (struct hspv_range){ index ? e->spans[index - 1].range.end : 0,
				    index < e->count ? e->spans[index].range.base
						     : e->rules->limit };
}

/* Denies what lies in both @within and the gap before span @index, but for its empty ends. */
static unsigned int deny(struct encoder *e, uint32_t index, struct hspv_range within)
{
	struct hspv_range range = hspv_range_common(gap(e, index), within);
	const struct hspv_range *empty;

	if (hspv_set_contains(e->rules->empty, range))
		return 0;
	empty = hspv_set_find(e->rules->empty, range.base);
	if (empty)
		range.base = empty->end;
	empty = hspv_set_find(e->rules->empty, range.end - 1);
	if (empty)
		range.end = empty->base;
	return cover(e, range, gap(e, index), 0);
}

/* What span @index and the gap before it cost inside a group that has @rights. */
static unsigned int member(struct encoder *e, uint32_t index, uint8_t rights)
{
	const struct hspv_span *span = &e->spans[index];
	unsigned int cost = deny(e, index, gap(e, index));

	return cost +
	       (span->rights == rights ? 0 : cover(e, span->range, span->range, span->rights));
}

/*
 * The cost of the entry that allows the group from span @first to span @last, and of those that
 * deny what it overhangs.
 */
static unsigned int outline(struct encoder *e, uint32_t first, uint32_t last, bool napot)
{
	struct hspv_range range = { e->spans[first].range.base, e->spans[last].range.end };
	struct hspv_range bounds = { gap(e, first).base, gap(e, last + 1).end };
	struct hspv_range hull = napot_hull(e, range);
	unsigned int cost;

	if (!napot)
		return put_tor(e, range, e->spans[first].rights);
	if (!hspv_range_contains(bounds, hull))
		return IMPOSSIBLE;
	cost = deny(e, first, hull);
	cost += deny(e, last + 1, hull);
	return cost + cover(e, hull, hull, e->spans[first].rights);
}

/* The cheapest way to encode the spans from one on, by its first group. */
struct choice {
	uint16_t cost;
	uint8_t last;
	bool napot;
};

/* The cheapest choice for the spans from @first on. @rest has those for every later span. */
static struct choice choose(struct encoder *e, uint32_t first, const struct choice *rest)
{
	struct choice best = { .cost = IMPOSSIBLE };
	unsigned int inside = 0;

	for (uint32_t last = first; last < e->count && inside < best.cost; last++) {
		if (last > first)
			inside += member(e, last, e->spans[first].rights);
		if (inside + rest[last + 1].cost >= best.cost)
			continue;
		for (int napot = 0; napot < 2; napot++) {
			unsigned int cost =
				inside + outline(e, first, last, napot) + rest[last + 1].cost;

			if (cost < best.cost)
				best = (struct choice){ (uint16_t)cost, (uint8_t)last, napot };
		}
	}
	return best;
}

uint32_t hspv_pmp_encode(const struct hspv_pmp_rules *rules, const struct hspv_span *spans,
			 uint32_t count, struct hspv_pmp_entry *entries, uint32_t room)
{
	struct encoder e = { .rules = rules, .spans = spans, .count = count, .room = room };
	struct choice choices[HSPV_MAX_SPANS + 1];
	struct hspv_pmp_entry unused;

	choices[count].cost = 0;
	for (uint32_t first = count; first-- > 0;)
		choices[first] = choose(&e, first, choices);

	/* The same functions now write the entries of the chosen groups. */
	e.entries = room ? entries : &unused;
	for (uint32_t first = 0; first < count; first = choices[first].last + 1U) {
		for (uint32_t index = first + 1; index <= choices[first].last; index++)
			(void)member(&e, index, spans[first].rights);
		(void)outline(&e, first, choices[first].last, choices[first].napot);
	}
	return e.used;
}
