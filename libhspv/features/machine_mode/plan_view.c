/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An M-mode guest's view of the machine. Page tables show it its code at the address that it was
 * linked for, its PLIC contexts where the M-mode ones would be, and all else that it owns in place.
 * They are no part of the isolation, which stays with the PMP.
 */
#include "features/machine_mode/plan.h"
#include "features/machine_mode/tables.h"

struct view {
	struct hspv_planner *p;
	const struct hspv_partition *partition;
	struct hspv_machine_mode *machine;
	struct hspv_instance *instance;
	uint8_t owner;
	HSPV_LIST(struct hspv_mapping) mappings;
};

static const char control_page[] = "the control page";

/* The first thing in @range that the guest must reach, apart from its code. NULL for none. */
static const char *occupant(const struct view *v, struct hspv_range range)
{
	const struct hspv_machine_mode *machine = v->machine;
	const struct hspv_plan *plan = v->p->plan;

	hspv_for_each(area, v->partition->areas, v->partition->area_count)
		if (hspv_range_overlaps(area->range, range) &&
		    !hspv_range_contains(v->instance->code, area->range))
			return area->name;
	hspv_for_each(end, plan->ends, plan->end_count)
		if (end->owner == v->owner && hspv_range_has(range, end->base))
			return end->name;
	if (hspv_has_control_page(v->partition) && hspv_range_overlaps(plan->control, range))
		return control_page;
	if (hspv_range_overlaps(machine->msip, range) ||
	    hspv_range_overlaps(machine->mtimecmp, range) ||
	    (machine->mtime && hspv_range_has(range, machine->mtime)))
		return "the CLINT";
	return hspv_range_overlaps(plan->plic.range, range) ? "the PLIC" : NULL;
}

/* Nothing that the guest has may be hidden by another of its things, or be out of Sv39's reach. */
static bool check_addresses(const struct view *v)
{
	const struct hspv_machine_mode *machine = v->machine;
	const char *hidden = occupant(v, machine->code.range);
	const char *high = occupant(v, (struct hspv_range){ HSPV_SV39_END, HSPV_ADDRESS_LIMIT });
	struct hspv_range timer = hspv_round_out(
		(struct hspv_range){ machine->mtime, machine->mtime + 1 }, HSPV_PAGE_SIZE);
	unsigned int errors = v->p->errors;

	if (hidden)
		hspv_diagnose(
			v->p, HSPV_OVERLAP, v->instance->node, "hspv,guest-base",
			"its region, at " HSPV_RANGE_FORMAT ", would hide %s" HSPV_REMEDY "%s",
			HSPV_RANGE_ARGS(machine->code.range), hidden,
			hidden == control_page ? "remove its hspv,watchdog-ms and hspv,manages, or "
						 "link it clear of the firmware's RAM"
					       : "move that, if a channel with hspv,addresses, or "
						 "make the region smaller");
	if (high)
		hspv_diagnose(v->p, HSPV_MACHINE_MODE, v->instance->node, HSPV_MACHINE_PROPERTY,
			      "%s ends above Sv39's 256 GiB", high);
	hspv_for_each(end, v->p->plan->ends, v->p->plan->end_count)
		if (end->owner == v->owner &&
		    (hspv_range_has(machine->msip, end->base) ||
		     hspv_range_has(machine->mtimecmp, end->base) ||
		     (machine->mtime && hspv_range_has(timer, end->base))))
			hspv_diagnose(v->p, HSPV_OVERLAP, v->instance->node, HSPV_MACHINE_PROPERTY,
				      "the guest has its CLINT at 0x%lx, where %s %s is" HSPV_REMEDY
				      "give the %s other hspv,addresses",
				      end->base, hspv_end_kind(end), end->name, hspv_end_kind(end));
	return v->p->errors == errors;
}

/*
 * A stub reaches the guest's vector by a jump of at most 1 MiB, so the stubs go just below the
 * code, where vectors usually are. Failing that they go after it, or to the end of Sv39.
 */
static void place_stubs(const struct view *v)
{
	struct hspv_range code = v->machine->code.range;
	uint64_t size = 0;

	hspv_for_each(hart, v->p->plan->harts, v->p->plan->hart_count)
		size += hart->owner == v->owner ? HSPV_STUBS_SIZE : 0;
	size = hspv_align_up(size, HSPV_PAGE_SIZE);

	const uint64_t places[] = { code.base - size, code.end, HSPV_SV39_END - size };

	hspv_for_each(base, places, HSPV_COUNT(places)) {
		struct hspv_range range = { *base, *base + size };

		if (*base && *base <= HSPV_SV39_END - size && !occupant(v, range) &&
		    !hspv_range_overlaps(code, range) &&
		    !hspv_range_overlaps(v->instance->code, range)) {
			v->machine->stubs = range;
			return;
		}
	}
	hspv_diagnose(v->p, HSPV_MACHINE_MODE, v->instance->node, HSPV_MACHINE_PROPERTY,
		      "no address is free for its trap stubs" HSPV_REMEDY
		      "leave a page free below its first executable region");
}

static void map(struct view *v, struct hspv_range range, uint64_t target, uint8_t rights)
{
	*hspv_append(v->p->arena, &v->mappings) = (struct hspv_mapping){ range, target, rights };
}

/* Reading the time takes no trap if its page, for one PMP entry, shows nobody's mtimecmp. */
static void map_time(struct view *v)
{
	const struct hspv_machine_mode *machine = v->machine;
	uint64_t base = hspv_align_down(machine->mtime, HSPV_PAGE_SIZE);
	struct hspv_range page = { base, base + HSPV_PAGE_SIZE }, timers = machine->mtimecmp;
	bool alone = machine->mtime == timers.end && v->p->plan->granule <= HSPV_PAGE_SIZE;

	hspv_for_each(hart, v->p->plan->harts, v->p->plan->hart_count)
		alone = alone && (hart->id < machine->first_id ||
				  timers.base + 8 * (hart->id - machine->first_id) < base);
	hspv_for_each(area, v->p->plan->map, v->p->plan->map_count)
		alone = alone &&
			(area->owner == HSPV_FIRMWARE || !hspv_range_overlaps(area->range, page));
	if (!alone || timers.base > base)
		return;
	map(v, page, base, HSPV_R);
	v->instance->substitutes[1] = (struct hspv_span){ page, HSPV_R };
}

/* The second mapping is that of the stubs, whose target is not known yet. */
static void list_mappings(struct view *v)
{
	const struct hspv_plan *plan = v->p->plan;
	const struct hspv_irqchip_plan_ops *irqchip = v->p->irqchip;

	map(v, v->machine->code.range, v->machine->code.target, HSPV_RWX);
	map(v, v->machine->stubs, HSPV_PAGE_SIZE, HSPV_X);
	hspv_for_each(hart, plan->harts, plan->hart_count)
		if (hart->owner == v->owner && hart->context != HSPV_NO_CONTEXT)
			map(v, irqchip->window(plan, HSPV_WINDOW_CLAIM, hart->guest_context),
			    irqchip->window(plan, HSPV_WINDOW_CLAIM, hart->context).base, HSPV_RW);
	map_time(v);
	hspv_for_each(area, v->partition->areas, v->partition->area_count) {
		struct hspv_range pages = hspv_round_out(area->range, HSPV_PAGE_SIZE);

		map(v, pages, pages.base, HSPV_RWX);
	}
	v->machine->mappings = v->mappings.at;
	v->machine->mapping_count = v->mappings.count;
}

/* Lists the tables from the root down, each level by address. False after an error. */
static bool list_tables(struct view *v)
{
	HSPV_LIST(struct hspv_range) tables = { 0 };

	*hspv_append(v->p->arena, &tables) = (struct hspv_range){ 0, 2 * HSPV_SV39_END };
	for (uint32_t done = 0; done < tables.count; done++) {
		struct hspv_range table = tables.at[done];

		if (HSPV_MAX(tables.count, v->mappings.count) > HSPV_MAX_MAPPINGS) {
			hspv_diagnose(v->p, HSPV_LIMIT, v->instance->node, HSPV_MACHINE_PROPERTY,
				      "it needs more than %u page tables or ranges" HSPV_REMEDY
				      "give it fewer devices, and align its region and "
				      "hspv,guest-base to 2 MiB",
				      HSPV_MAX_MAPPINGS);
			return false;
		}
		/* The last level has only leaves. */
		if (hspv_range_size(table) == HSPV_SV39_ENTRIES * HSPV_PAGE_SIZE)
			break;
		for (uint64_t i = 0; i < HSPV_SV39_ENTRIES; i++)
			if (hspv_leaf(v->machine, hspv_entry_range(table, i)) == HSPV_NEEDS_TABLE)
				*hspv_append(v->p->arena, &tables) = hspv_entry_range(table, i);
	}
	v->machine->tables = tables.at;
	v->machine->table_count = tables.count;
	return true;
}

/*
 * Takes the memory from the end of the firmware's RAM, as an aligned power of two, which is one PMP
 * entry. A hart reads page tables with its guest's rights. If there is no room, the check of the
 * firmware's size says so.
 */
static void take_memory(struct view *v)
{
	struct hspv_machine_mode *machine = v->machine;
	struct hspv_range firmware = v->p->plan->firmware;
	uint64_t tables = machine->table_count * HSPV_PAGE_SIZE, base;
	uint64_t size = HSPV_MAX(v->p->plan->granule, HSPV_PAGE_SIZE);

	while (size < tables + hspv_range_size(machine->stubs))
		size *= 2;
	base = hspv_align_down(firmware.end - v->p->firmware_top - size, size);
	v->p->firmware_top = firmware.end - base;
	if (!hspv_range_has(firmware, base))
		return;
	machine->memory = (struct hspv_range){ base, base + size };
	v->mappings.at[1].target = base + tables;
	v->instance->substitutes[0] = (struct hspv_span){ machine->memory, HSPV_R | HSPV_X };
}

void hspv_plan_view(struct hspv_planner *p, uint8_t owner, struct hspv_machine_mode *machine)
{
	struct view v = { .p = p,
			  .partition = &p->plan->partitions[owner],
			  .machine = machine,
			  .instance = &p->instances[owner],
			  .owner = owner };

	if (!p->irqchip || !check_addresses(&v))
		return;
	place_stubs(&v);
	list_mappings(&v);
	if (list_tables(&v) && !p->arena->exhausted)
		take_memory(&v);
}
