/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads the board's SoC table, harts and RAM, and checks that it can be partitioned at all. */
#include "planner/board/board.h"

#define AIA_COMPATIBLE "riscv,aplic riscv,imsics"
#define CLINT_COMPATIBLE "riscv,clint0 sifive,clint0 thead,c900-clint "
#define TIMER_COMPATIBLE CLINT_COMPATIBLE "*aclint-mtimer andestech,plmt0"
#define IPI_COMPATIBLE CLINT_COMPATIBLE "*aclint-mswi andestech,plicsw"

static const struct hspv_soc *match_soc(const struct hspv_node *root,
					const struct hspv_soc *const *socs)
{
	for (; socs && *socs; socs++)
		for (const char *const *name = (*socs)->compatible; name && *name; name++)
			if (hspv_node_compatible(root, *name))
				return *socs;
	return NULL;
}

static enum hspv_role role_of(const struct hspv_planner *p, const struct hspv_node *node)
{
	if (!node->parent)
		return HSPV_ROLE_OTHER;
	if (node == p->config || hspv_matches(node->name, "__*__") ||
	    (node->parent->role == HSPV_ROLE_CHOSEN &&
	     hspv_node_compatible(node, HSPV_OPTIONS_COMPATIBLE)))
		return HSPV_ROLE_PRIVATE;
	if (node->parent->role != HSPV_ROLE_OTHER)
		return (enum hspv_role)node->parent->role;
	if (node == p->cpus)
		return HSPV_ROLE_CPUS;
	if (node == p->chosen)
		return HSPV_ROLE_CHOSEN;
	if (node == p->reservations)
		return HSPV_ROLE_RESERVED;
	return hspv_equal(hspv_node_string(node, "device_type"), "memory") ? HSPV_ROLE_MEMORY
									   : HSPV_ROLE_OTHER;
}

/* Adds the ranges of a memory node to the RAM. False if there are too many banks. */
static bool read_bank(struct hspv_planner *p, struct hspv_node *node)
{
	struct hspv_resources found = { 0 };

	if (hspv_node_windows(&p->tree, node, &found))
		hspv_diagnose(p, HSPV_BAD_DEVICE, node, "reg", "it does not give physical ranges");
	hspv_for_each(window, found.windows.at, found.windows.count) {
		hspv_set_add(p->arena, &p->ram, *window);
		if (p->ram.count > HSPV_MAX_BANKS) {
			hspv_diagnose(p, HSPV_LIMIT, node, "reg",
				      "there are more than %u RAM banks", HSPV_MAX_BANKS);
			return false;
		}
	}
	return true;
}

struct hspv_hart *hspv_hart_of(struct hspv_planner *p, const struct hspv_node *node)
{
	return node && node->role == HSPV_ROLE_CPUS && node->item ? &p->plan->harts[node->item - 1]
								  : NULL;
}

static void read_hart(struct hspv_planner *p, struct hspv_node *node)
{
	const char *mmu = hspv_node_string(node, "mmu-type");
	uint64_t id = hspv_node_number(node, "reg", UINT64_MAX);
	struct hspv_plan *plan = p->plan;
	bool unique = id < UINT32_MAX;

	hspv_for_each(other, plan->harts, plan->hart_count)
		unique = unique && other->id != id;
	if (!unique) {
		hspv_diagnose(p, HSPV_BAD_DEVICE, node, "reg",
			      "a hart needs a 32-bit ID of its own");
		return;
	}
	p->hart_nodes[plan->hart_count] = node;
	plan->harts[plan->hart_count++] = (struct hspv_hart){
		.id = id,
		.owner = HSPV_NOBODY,
		.enabled = hspv_node_okay(node),
		/* The interrupt controller's contexts and the hart's own probe may correct this. */
		.supervisor = *mmu && !hspv_equal(mmu, "riscv,none"),
		.broadcasts = hspv_node_compatible(node, "thead,c910"),
		.context = HSPV_NO_CONTEXT,
		.machine_context = HSPV_NO_CONTEXT,
	};
	node->item = plan->hart_count;
}

static bool read_harts(struct hspv_planner *p)
{
	uint32_t count = 0;

	hspv_for_each_child(node, p->cpus)
		count += hspv_equal(hspv_node_string(node, "device_type"), "cpu");
	if (count > HSPV_MAX_HARTS) {
		hspv_diagnose(p, HSPV_LIMIT, p->cpus, "",
			      "there are more than %u harts" HSPV_REMEDY "delete the nodes of some",
			      HSPV_MAX_HARTS);
		return false;
	}
	p->plan->harts = hspv_arena_alloc(p->arena, count, sizeof(struct hspv_hart));
	p->hart_nodes = hspv_arena_alloc(p->arena, count, sizeof(struct hspv_node *));
	if (p->arena->exhausted)
		return false;
	hspv_for_each_child(node, p->cpus)
		if (hspv_equal(hspv_node_string(node, "device_type"), "cpu"))
			read_hart(p, node);
	p->plan->timebase = (uint32_t)hspv_node_number(p->cpus, "timebase-frequency", 0);
	if (!p->plan->timebase && p->plan->hart_count)
		p->plan->timebase = hspv_node_u32(p->hart_nodes[0], "timebase-frequency", 0);
	return true;
}

bool hspv_read_board(struct hspv_planner *p)
{
	/* The BSP's own tables come first, so that one can replace a built-in table. */
	p->plan->soc = match_soc(p->tree.root, p->input->socs);
	if (!p->plan->soc)
		p->plan->soc = match_soc(p->tree.root, p->build->socs);
	/*
	 * The board's SoC may be one whose table was left out of the build. Planning without the
	 * table would miss the aliases and masters that no tree shows.
	 */
	if (!p->plan->soc && !p->build->every_soc) {
		hspv_diagnose(p, HSPV_UNSUPPORTED_BOARD, p->tree.root, "compatible",
			      "the firmware was built without a SoC table for %s" HSPV_REMEDY
			      "add its SoC to HSPV_SOCS, or leave that unset",
			      hspv_node_string(p->tree.root, "compatible"));
		return false;
	}
	p->cpus = hspv_tree_find(&p->tree, "/cpus");
	p->reservations = hspv_tree_find(&p->tree, "/reserved-memory");
	p->chosen = hspv_tree_find(&p->tree, "/chosen");
	hspv_for_each_node(node, &p->tree) {
		node->role = (uint8_t)role_of(p, node);
		if (node->role == HSPV_ROLE_MEMORY && hspv_node_okay(node) && !read_bank(p, node))
			return false;
	}
	return read_harts(p);
}

/* The firmware needs one interrupt controller, a timer, and a device that sends IPIs. */
static void check_controllers(struct hspv_planner *p)
{
	bool timer = false, ipi = p->has_ipis;

	for (uint32_t i = 0; i < p->plan->device_count; i++) {
		struct hspv_node *node = p->device_nodes[i];

		if (!node->firmware || !hspv_node_okay(node))
			continue;
		if (node->malformed && !hspv_node_compatible(node, "riscv,iommu"))
			hspv_diagnose(
				p, HSPV_BAD_DEVICE, node, "",
				"the firmware needs it, and its reg or interrupts cannot be read");
		timer = timer || hspv_node_compatible(node, TIMER_COMPATIBLE);
		ipi = ipi || hspv_node_compatible(node, IPI_COMPATIBLE);
		if (!p->plan->aia && hspv_node_compatible(node, AIA_COMPATIBLE)) {
			hspv_diagnose(
				p, HSPV_UNSUPPORTED_BOARD, node, "compatible",
				"the AIA needs one S-mode APLIC, no PLIC, and a build with aia");
			return;
		}
	}
	if (!p->irqchip)
		hspv_diagnose(p, HSPV_UNSUPPORTED_BOARD, p->tree.root, "",
			      "there is neither a PLIC nor an APLIC");
	if (!timer || !ipi)
		hspv_diagnose(p, HSPV_NO_CLINT, p->tree.root, "",
			      "there is no CLINT node, so the firmware has no timer and cannot "
			      "start harts");
}

void hspv_check_board(struct hspv_planner *p)
{
	const struct hspv_soc *soc = p->plan->soc;
	unsigned int usable = 0, partitions = 0;

	for (uint32_t i = 0; i < p->plan->hart_count; i++) {
		struct hspv_node *node = p->hart_nodes[i];

		if (hspv_matches(hspv_node_string(node, "riscv,isa"), "rv32*") ||
		    hspv_matches(hspv_node_string(node, "riscv,isa-base"), "rv32*")) {
			hspv_diagnose(p, HSPV_UNSUPPORTED_BOARD, node, "riscv,isa",
				      "RV32 is unsupported");
			break;
		}
	}
	hspv_for_each(hart, p->plan->harts, p->plan->hart_count)
		usable += hart->enabled && hart->supervisor;
	hspv_for_each_child(node, p->config)
		partitions += hspv_node_compatible(node, HSPV_INSTANCE_COMPATIBLE);
	if (!usable)
		hspv_diagnose(p, HSPV_UNSUPPORTED_BOARD, p->cpus, "mmu-type",
			      "no enabled hart has S-mode, and M-mode guests are unsupported");
	else if (usable == 1 && partitions != 1)
		hspv_diagnose(
			p, HSPV_ONE_HART, p->cpus, "",
			"there is only one hart with S-mode, and each partition needs its own");
	if (soc && soc->unsupported)
		hspv_diagnose(p, HSPV_UNSUPPORTED_BOARD, p->tree.root, "compatible", "%s",
			      soc->unsupported);
	if (soc && soc->pmp_entries == HSPV_SOC_NO_PMP && !p->input->pmp_entries &&
	    !p->input->hart_count)
		hspv_diagnose(p, HSPV_NO_PMP, p->cpus, "", "the harts of the %s report no PMP",
			      soc->name);
	if (!p->ram.count)
		hspv_diagnose(p, HSPV_NO_MEMORY, p->tree.root, "", "no memory node gives any RAM");
	if (!p->plan->timebase)
		hspv_diagnose(p, HSPV_MISSING, p->cpus, "timebase-frequency",
			      "the firmware needs it to bound its waits" HSPV_REMEDY
			      "set it to the rate of the timer, as the boot loader would");
	check_controllers(p);
}

const struct hspv_hart_facts *hspv_probed(const struct hspv_planner *p, uint64_t hart_id)
{
	hspv_for_each(facts, p->input->harts, p->input->hart_count)
		if (facts->id == hart_id)
			return facts;
	return NULL;
}
