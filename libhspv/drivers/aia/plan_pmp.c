/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The PMP entries that make interrupts free of traps: in direct mode each hart's IDC, and in MSI
 * mode the partition's interrupt files and the APLIC's setipnum page. They come after what cannot
 * be mediated and before other devices. The firmware emulates whichever does not fit.
 *
 * A driver ends each level interrupt with a store to that page, and the page takes any source's
 * number. The store raises a level only while it is asserted, but an edge always. So a partition
 * gets the page only if all of its neighbours' sources are levels, and filter.c keeps them so.
 */
#include "drivers/aia/plan.h"

#define HSPV_PRIVATE_SETIPNUM "hspv,private-setipnum"
#define MORE_ENTRIES "give it fewer regions or direct devices, which frees a PMP entry"

/* The first source of a device of @owner that is a level or, without @level, that is not. */
static uint32_t first_source(const struct hspv_planner *p, uint8_t owner, bool level)
{
	for (uint32_t source = 1; source <= p->plan->plic.source_count; source++)
		if (hspv_partition_has_source(&p->plan->partitions[owner], source) &&
		    !hspv_bit_test(p->virtual_sources, source) &&
		    (p->plan->aia->modes[source] >= HSPV_SOURCE_HIGH) == level)
			return source;
	return 0;
}

static bool has_devices(const struct hspv_planner *p, uint8_t owner)
{
	return first_source(p, owner, true) || first_source(p, owner, false);
}

/* Whether every neighbour lets the partition have the setipnum page. */
static bool may_share_setipnum(struct hspv_budget *b)
{
	struct hspv_planner *p = b->p;

	for (uint8_t other = 0; other < p->plan->partition_count; other++)
		if (other != b->owner && has_devices(p, other) &&
		    hspv_prop(p->instances[other].node, HSPV_PRIVATE_SETIPNUM))
			return false;
	for (uint8_t other = 0; other < p->plan->partition_count; other++) {
		uint32_t edge = other == b->owner ? 0 : first_source(p, other, false);

		if (!edge)
			continue;
		hspv_diagnose(p, HSPV_PLIC_TRAPS, b->instance->node, "",
			      "each level interrupt costs a trap: with the setipnum page it could "
			      "raise source %u of %s, which the tree does not give as a "
			      "level" HSPV_REMEDY "add " HSPV_PRIVATE_SETIPNUM
			      " to %s if that is accepted",
			      edge, hspv_owner_name(p->plan, other),
			      hspv_owner_name(p->plan, other));
		return false;
	}
	return true;
}

/*
 * Whether @count more entries leave one for the devices that lack any. A driver makes many more
 * accesses to its device than to the interrupt controller.
 */
static bool fits(const struct hspv_budget *b, uint32_t count)
{
	bool lacking = false;

	hspv_for_each(area, b->partition->areas, b->partition->area_count)
		lacking = lacking || (hspv_is_candidate(b, area) && !hspv_covers(&b->kept, area));
	return hspv_cost(b, &b->kept) + count + lacking <= b->room;
}

static bool is_napot(struct hspv_range range)
{
	return hspv_is_power_of_two(hspv_range_size(range)) &&
	       !(range.base % hspv_range_size(range));
}

/* No entry denies anything, as these come first and would hide what later ones allow. */
static void add_entries(struct hspv_aia_entries *entries, struct hspv_range range)
{
	if (is_napot(range)) {
		entries->at[entries->count++] = hspv_pmp_napot(range, HSPV_RW);
		return;
	}
	entries->at[entries->count++] = (struct hspv_pmp_entry){ range.base >> 2, HSPV_PMP_OFF };
	entries->at[entries->count++] =
		(struct hspv_pmp_entry){ range.end >> 2, HSPV_PMP_TOR | HSPV_RW };
}

/* Takes entries for exactly the ranges of @set, or else warns about @what and returns false. */
static bool take_entries(struct hspv_budget *b, const struct hspv_set *set, const char *what)
{
	uint32_t count = 0;
	bool exact = true;

	hspv_for_each(range, set->at, set->count) {
		exact = exact && !((range->base | range->end) % b->rules.granule) &&
			range->end <= b->rules.limit;
		count += is_napot(*range) ? 1 : 2;
	}
	if (exact && fits(b, count)) {
		hspv_for_each(range, set->at, set->count)
			add_entries(&hspv_aia_planner(b->p)->entries[b->owner], *range);
		b->room -= count;
		return true;
	}
	hspv_diagnose(b->p, HSPV_PLIC_TRAPS, b->instance->node, "regions",
		      "%s cannot be mapped, so each store there traps" HSPV_REMEDY "%s", what,
		      exact ? MORE_ENTRIES : "use a PMP granule of at most 4 KiB");
	return false;
}

static void take_files(struct hspv_budget *b, const struct hspv_set *files)
{
	if (take_entries(b, files, "its interrupt files, which IPIs go to,"))
		hspv_aia_planner(b->p)->aia.file_owners |= hspv_owner_bit(b->owner);
}

static void take_setipnum(struct hspv_budget *b)
{
	struct hspv_planner *p = b->p;
	struct hspv_range page = p->irqchip->window(p->plan, HSPV_WINDOW_ENABLE, 0);

	if (!first_source(p, b->owner, true) || !may_share_setipnum(b) ||
	    !take_entries(b, &(struct hspv_set){ &page, 1, 1 },
			  "the setipnum page, which ends a level interrupt,"))
		return;
	hspv_aia_planner(p)->aia.setipnum_owners |= hspv_owner_bit(b->owner);
}

static void spend_on_msis(struct hspv_budget *b)
{
	struct hspv_aia_entries *entries = &hspv_aia_planner(b->p)->entries[b->owner];
	struct hspv_set files = { 0 };
	bool alone;

	entries->at = hspv_arena_alloc(b->p->arena, b->room, sizeof(*entries->at));
	hspv_find_files(b->p, b->owner, &files);
	if (b->p->arena->exhausted || !files.count)
		return;
	/* One hart alone seldom sends an IPI, so its devices come first. */
	alone = files.count == 1 && hspv_range_size(*files.at) == b->p->plan->aia->file_size;
	if (!alone)
		take_files(b, &files);
	take_setipnum(b);
	if (alone)
		take_files(b, &files);
}

/* A neighbour's IDC may not even be read, as a load of claimi takes its interrupt away. */
static void spend_on_idcs(struct hspv_budget *b)
{
	struct hspv_aia_planner *a = hspv_aia_planner(b->p);
	bool renames = a->renamers & hspv_owner_bit(b->owner);
	const char *remedy = NULL;

	if (!renames && !hspv_has_sources(b->partition))
		return;
	if (b->rules.granule > HSPV_IDC_SIZE || b->p->plan->plic.range.end > b->rules.limit)
		remedy = "use MSI mode, or a PMP granule of at most 32 bytes";
	else if (renames)
		remedy = "give its channels numbers in hspv,sources that are unused and delegated";
	else if (!fits(b, 1))
		remedy = MORE_ENTRIES;
	if (remedy) {
		hspv_diagnose(b->p, HSPV_PLIC_TRAPS, b->instance->node, "regions",
			      "the APLIC's IDCs cannot be mapped, so each claim traps" HSPV_REMEDY
			      "%s",
			      remedy);
		return;
	}
	a->entries[b->owner].count = 1;
	b->room--;
}

void hspv_aia_spend(struct hspv_budget *b)
{
	if (!b->p->plan->aia || !b->p->plan->aia->modes)
		return;
	if (b->p->plan->aia->files)
		spend_on_msis(b);
	else
		spend_on_idcs(b);
}

/* First, as the partition's other entries may deny the gaps in which these lie. */
static void prepend_entries(struct hspv_planner *p, struct hspv_hart *hart)
{
	struct hspv_aia_entries own = hspv_aia_planner(p)->entries[hart->owner];
	struct hspv_pmp_entry idc, *all;

	if (!own.at) {
		idc = hspv_pmp_napot(p->irqchip->window(p->plan, HSPV_WINDOW_CLAIM, hart->context),
				     HSPV_RW);
		own = (struct hspv_aia_entries){ &idc,
						 hart->context == HSPV_NO_CONTEXT ? 0 : own.count };
	}
	all = hspv_arena_alloc(p->arena, own.count + hart->pmp_count, sizeof(*all));
	if (!all)
		return;
	for (uint32_t i = 0; i < own.count + hart->pmp_count; i++)
		all[i] = i < own.count ? own.at[i] : hart->pmp[i - own.count];
	hart->pmp = all;
	hart->pmp_count = (uint8_t)(hart->pmp_count + own.count);
	hart->first_slot = (uint8_t)(hart->first_slot + own.count);
}

static void warn_of_sharing(struct hspv_planner *p, uint8_t owner)
{
	uint32_t others = p->plan->aia->setipnum_owners & ~hspv_owner_bit(owner);
	uint8_t first = 0;

	if (!others || !has_devices(p, owner))
		return;
	while (!(others >> first & 1))
		first++;
	hspv_diagnose(p, HSPV_SHARED_CONTROL, p->instances[owner].node, "",
		      "not isolated: through the APLIC's setipnum page, %s%s can repeat an "
		      "interrupt of %s while that is asserted and enabled" HSPV_REMEDY
		      "add " HSPV_PRIVATE_SETIPNUM
		      " here, which costs the others a trap for each level interrupt",
		      hspv_owner_name(p->plan, first), others >> first > 1 ? " and others" : "",
		      hspv_owner_name(p->plan, owner));
}

void hspv_aia_program_harts(struct hspv_planner *p)
{
	if (!p->plan->aia)
		return;
	hspv_for_each(hart, p->plan->harts, p->plan->hart_count)
		if (hart->owner != HSPV_NOBODY && hspv_aia_planner(p)->entries[hart->owner].count)
			prepend_entries(p, hart);
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
		warn_of_sharing(p, owner);
}

const char *hspv_aia_describe(const struct hspv_plan *plan, const struct hspv_partition *partition,
			      struct hspv_range range)
{
	const struct hspv_aia *aia = plan->aia;

	if (aia && hspv_range_contains(plan->plic.range, range))
		return aia->files ? "APLIC setipnum page" : "APLIC IDC";
	for (uint32_t i = 0; aia && aia->files && i < plan->hart_count; i++)
		if (plan->harts[i].owner == partition - plan->partitions && aia->files[i] &&
		    hspv_range_has(range, aia->files[i]))
			return "IMSIC interrupt files";
	return NULL;
}
