/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads `hspv,machine-mode` and its options, and refuses what such a partition cannot have. */
#include "features/machine_mode/plan.h"

#include "base/pte.h"

#define BASE "hspv,guest-base"
#define PATCH "hspv,patch-code"

/* Early, as other modules plan differently for such a guest. plan_guests() fills it in. */
static void mark_partitions(struct hspv_planner *p)
{
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++) {
		struct hspv_node *node = p->instances[owner].node;

		if (hspv_prop(node, HSPV_MACHINE_PROPERTY))
			p->plan->partitions[owner].machine =
				hspv_arena_alloc(p->arena, 1, sizeof(struct hspv_machine_mode));
		else if (hspv_node_has(node, BASE " " PATCH))
			hspv_diagnose(p, HSPV_MISSING, node, HSPV_MACHINE_PROPERTY,
				      "%s is only for an M-mode program" HSPV_REMEDY
				      "remove that, or set this",
				      hspv_prop(node, BASE) ? BASE : PATCH);
	}
}

static void check_partition(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_node *node = p->instances[owner].node;

	hspv_for_each_prop(prop, node)
		if (hspv_matches(prop->name, "hspv,nmi-devices hspv,watchdog-warning-ms") ||
		    (hspv_equal(prop->name, "next-mode") && !hspv_prop_cell(prop, 0)))
			hspv_diagnose(p, HSPV_MACHINE_MODE, node, prop->name,
				      "an M-mode guest runs in S-mode, with no SBI and so no "
				      "NMI" HSPV_REMEDY "remove this, or hspv,machine-mode");
	for (uint32_t i = 0; i < p->plan->hart_count; i++)
		if (p->plan->harts[i].owner == owner &&
		    hspv_node_compatible(p->hart_nodes[i], "thead,*"))
			hspv_diagnose(p, HSPV_MACHINE_MODE, node, HSPV_MACHINE_PROPERTY,
				      "T-Head cores may have page tables of their own format");
}

/* Finds the first executable region, and where the guest sees it. False after an error. */
static bool place_code(struct hspv_planner *p, uint8_t owner, struct hspv_machine_mode *machine)
{
	struct hspv_node *node = p->instances[owner].node;
	struct hspv_range code = p->instances[owner].code;
	uint64_t base = hspv_node_number(node, BASE, code.base), size = hspv_range_size(code);

	if (!size || (code.base | code.end) % HSPV_PAGE_SIZE || code.end > HSPV_SV39_END) {
		if (!p->instances[owner].regions_refused)
			hspv_diagnose(
				p, HSPV_MACHINE_MODE, node, "regions",
				"an M-mode guest's first executable region must be whole pages of "
				"4 KiB, below 256 GiB" HSPV_REMEDY
				"list such a region first, with rights 0x38");
		return false;
	}
	if (base % HSPV_PAGE_SIZE || base > HSPV_SV39_END - size) {
		hspv_diagnose(p, HSPV_BAD_VALUE, node, BASE,
			      "it must be a multiple of 4 KiB, from which the region ends below "
			      "Sv39's 256 GiB");
		return false;
	}
	machine->code = (struct hspv_mapping){ { base, base + size }, code.base, HSPV_RWX };
	return true;
}

/* A driver gives a master the addresses that it sees, and another owner's RAM may be there. */
static void check_masters(struct hspv_planner *p, uint8_t owner, const struct hspv_mapping *code)
{
	hspv_for_each(device, p->plan->devices, p->plan->device_count)
		if (device->owner == owner && device->dma && code->range.base != code->target)
			hspv_diagnose(
				p, HSPV_MACHINE_MODE, p->instances[owner].node, BASE,
				"the addresses that the guest gives DMA master %s would not be "
				"translated" HSPV_REMEDY
				"link the guest at 0x%lx and remove this, or take that device away",
				device->path, code->target);
}

/* The firmware writes with its own rights, so only where the guest could, and nobody else. */
static bool may_patch(struct hspv_planner *p, uint8_t owner, uint64_t address)
{
	const struct hspv_area *area = hspv_partition_area(&p->plan->partitions[owner], address);

	if (area && area->kind == HSPV_AREA_RAM && (area->rights & HSPV_W) && !area->shared)
		return true;
	hspv_diagnose(p, HSPV_MACHINE_MODE, p->instances[owner].node, PATCH,
		      "only private, writable RAM can be patched" HSPV_REMEDY
		      "remove this, or give the first executable region rights 0x38");
	return false;
}

static void plan_guests(struct hspv_planner *p)
{
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++) {
		/* The plan's pointer is constant for the run time's sake. */
		struct hspv_machine_mode *machine =
			(struct hspv_machine_mode *)(uintptr_t)p->plan->partitions[owner].machine;

		if (!machine)
			continue;
		check_partition(p, owner);
		if (!place_code(p, owner, machine))
			continue;
		check_masters(p, owner, &machine->code);
		machine->patches = hspv_prop(p->instances[owner].node, PATCH) &&
				   may_patch(p, owner, machine->code.target);
		if (hspv_find_clint(p, owner, machine))
			hspv_plan_view(p, owner, machine);
	}
}

static const char *describe(const struct hspv_plan *plan, const struct hspv_partition *partition,
			    struct hspv_range range)
{
	(void)plan;
	if (!partition->machine)
		return NULL;
	if (hspv_range_overlaps(partition->machine->memory, range))
		return "the M-mode guest's page tables";
	return hspv_range_size(range) == HSPV_PAGE_SIZE && partition->machine->mtime &&
			       hspv_range_has(range, partition->machine->mtime)
		       ? "mtime"
		       : NULL;
}

static const struct hspv_property properties[] = {
	{ HSPV_MACHINE_PROPERTY, HSPV_FLAG, HSPV_ON_INSTANCE },
	{ BASE, HSPV_TWO_CELLS, HSPV_ON_INSTANCE },
	{ PATCH, HSPV_FLAG, HSPV_ON_INSTANCE },
	{ "", 0, 0 },
};

const struct hspv_plan_ops hspv_machine_mode_plan = { .properties = properties,
						      .stage[HSPV_PHASE_RESERVE] = mark_partitions,
						      .stage[HSPV_PHASE_CHECK] = plan_guests,
						      .describe = describe };
