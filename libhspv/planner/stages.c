/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Runs the planner's stages in order, and the modules' stages between them.
 *
 * tree/ indexes the device tree, and board/ reads the machine from it. claims/ gives everything an
 * owner, pmp/ plans the entries, and dtb/ writes each partition's tree.
 */
#include "planner/stages.h"

#include "planner/claims/claims.h"
#include "planner/dtb/dtb.h"
#include "planner/pmp/pmp.h"

/* An upper bound on OpenSBI's image, stacks and heap as the glue builds it. */
static uint64_t firmware_bound(const struct hspv_planner *p)
{
	const struct hspv_node *options = p->chosen;
	uint64_t harts = 0, heap;

	hspv_for_each(hart, p->plan->harts, p->plan->hart_count)
		harts += hart->enabled;
	heap = (32 + 4 * harts) * 1024 + 64 * harts * harts;
	/* OpenSBI reads its options from the first such node that follows /chosen. */
	while (options && !hspv_node_compatible(options, HSPV_OPTIONS_COMPATIBLE))
		options = options->next;
	return (564 + 24 * harts) * 1024 + HSPV_MAX(heap, hspv_node_u32(options, "heap-size", 0));
}

/* The firmware's RAM holds OpenSBI, the arena with the plan, and the run time's state. */
void hspv_check_firmware_size(struct hspv_planner *p)
{
	uint64_t used = p->input->firmware_used ? p->input->firmware_used : firmware_bound(p);
	uint64_t plan = p->input->sealed_size ? p->input->sealed_size : p->arena->used;
	uint64_t needed = used + plan + p->build->runtime_size(p->plan) + p->firmware_top;
	/*
	 * The advice has some slack, as the next plan may be larger: a larger firmware may split a
	 * range, and a refused plan lacks the partitions' trees.
	 */
	uint64_t enough = hspv_align_up(needed + 4 * HSPV_PAGE_SIZE, HSPV_DEFAULT_FIRMWARE_SIZE);

	if (needed > hspv_range_size(p->plan->firmware))
		hspv_diagnose(p, HSPV_FIRMWARE_SIZE, p->config, "hspv,firmware-size",
			      "the firmware and this plan need 0x%lx bytes, and 0x%lx are "
			      "kept" HSPV_REMEDY
			      "set hspv,firmware-size = <0x%lx>, and load nothing there",
			      hspv_align_up(needed, HSPV_PAGE_SIZE),
			      hspv_range_size(p->plan->firmware), enough);
}

static void make_trees(struct hspv_planner *p)
{
	for (uint8_t owner = 0; owner < p->plan->partition_count && !p->arena->exhausted; owner++) {
		hspv_write_tree(p, owner);
		hspv_place_tree(p, owner);
	}
}

/*
 * The planner's own stages. At each NULL the modules' stages of the next phase run. Each stage uses
 * what those before it have found, so the order matters.
 */
/* clang-format off */
static void (*const stages[])(struct hspv_planner *p) = {
	hspv_read_aliases, hspv_read_regions, hspv_assign_harts, hspv_measure_pmp,
	NULL, /* HSPV_PHASE_BOARD */
	hspv_keep_firmware,
	NULL, /* HSPV_PHASE_RESERVE */
	hspv_grant_regions, hspv_find_remainder, hspv_assign_devices,
	NULL, /* HSPV_PHASE_OWN */
	hspv_assign_sources,
	NULL, /* HSPV_PHASE_ROUTE */
	hspv_claim_remainder, hspv_make_map,
	NULL, /* HSPV_PHASE_CHECK */
	hspv_choose_entries, hspv_warn_of_parked_harts, hspv_check_locked_entries, hspv_plan_pmp,
	hspv_warn_of_hazards,
	NULL, /* HSPV_PHASE_FINISH */
	hspv_prune_trees, make_trees, hspv_check_firmware_size,
};
/* clang-format on */

/* No stage runs once the arena is exhausted, so each may rely on the earlier ones' arrays. */
static void plan_partitions(struct hspv_planner *p)
{
	unsigned int phase = 0;

	p->plan->emulated = hspv_prop(p->config, "hspv,emulated");
	for (size_t i = 0; i < HSPV_COUNT(stages) && !p->arena->exhausted; i++) {
		if (stages[i]) {
			stages[i](p);
			continue;
		}
		hspv_for_each_plan_ops(ops, p->build, stage[phase])
			if (!p->arena->exhausted)
				(*ops)->stage[phase](p);
		phase++;
	}
}

/* The board is checked even without a configuration, so that a tool can say whether it would do. */
static void plan_tree(struct hspv_planner *p)
{
	bool usable;

	hspv_find_config(p);
	hspv_read_acknowledged(p);
	usable = hspv_read_board(p) && hspv_read_devices(p);
	if (usable)
		hspv_check_board(p);
	if (!p->config)
		hspv_diagnose(p, HSPV_NO_CONFIG, p->tree.root, "",
			      "there is no configuration, so the firmware isolates nothing");
	else if (hspv_check_binding(p) && usable)
		plan_partitions(p);
}

enum hspv_outcome hspv_plan_run(struct hspv_planner *p)
{
	struct hspv_arena *arena = p->arena;
	const char *problem = hspv_tree_index(&p->tree, p->input->tree, p->input->tree_size, arena);

	*p->plan = (struct hspv_plan){ 0 };
	p->remainder = p->payload_owner = HSPV_NOBODY;
	if (problem && !arena->exhausted) {
		hspv_diagnose(p, HSPV_BAD_TREE, NULL, "", "the device tree cannot be read: %s",
			      problem);
		return HSPV_UNREADABLE;
	}
	if (!arena->exhausted)
		plan_tree(p);
	if (arena->exhausted)
		hspv_diagnose(p, HSPV_FIRMWARE_SIZE, p->config, "hspv,firmware-size",
			      "the 0x%lx bytes that the firmware has left do not hold the plan",
			      (unsigned long)arena->size);
	if (p->errors)
		return HSPV_REFUSED;
	return p->config ? HSPV_ACCEPTED : HSPV_UNCONFIGURED;
}
