/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the CLINT, or the ACLINT's two devices, that an M-mode guest was built for. */
#include "features/machine_mode/plan.h"

#define CLINT "riscv,clint0 sifive,clint0 "

/* Offsets in a CLINT, from the RISC-V ACLINT specification. */
#define CLINT_MTIMECMP 0x4000U
#define CLINT_MTIME 0xbff8U

/* Whether the `interrupts-extended` of @node has the hart @id. Lowers @first to its lowest ID. */
static bool serves(struct hspv_planner *p, const struct hspv_node *node, uint64_t id,
		   uint32_t *first)
{
	const struct hspv_prop *lines = hspv_prop(node, "interrupts-extended");
	bool found = false;

	for (uint32_t i = 0; i < hspv_prop_cells(lines); i += 2) {
		const struct hspv_node *local = hspv_tree_target(&p->tree, lines, i);
		const struct hspv_hart *hart = local ? hspv_hart_of(p, local->parent) : NULL;

		found = found || (hart && hart->id == id);
		if (hart)
			*first = HSPV_MIN(*first, (uint32_t)hart->id);
	}
	return found;
}

/* The node, compatible with one of @patterns, that serves all the guest's IDs. NULL for none. */
static const struct hspv_node *find_node(struct hspv_planner *p, uint8_t owner,
					 const char *patterns, uint32_t *first)
{
	for (uint32_t i = 0; i < p->plan->device_count; i++) {
		const struct hspv_node *node = p->device_nodes[i];
		bool all = node->firmware && p->plan->devices[i].window_count &&
			   hspv_node_okay(node) && hspv_node_compatible(node, patterns);

		*first = UINT32_MAX;
		hspv_for_each(hart, p->plan->harts, p->plan->hart_count)
			all = all &&
			      (hart->owner != owner || serves(p, node, hart->guest_id, first));
		if (all)
			return node;
	}
	return NULL;
}

static void read_timer(struct hspv_planner *p, const struct hspv_node *node,
		       struct hspv_machine_mode *machine)
{
	const struct hspv_device *device = hspv_device_of(p, node);
	uint64_t base = device->windows->base;

	if (hspv_node_compatible(node, CLINT)) {
		machine->mtimecmp =
			(struct hspv_range){ base + CLINT_MTIMECMP, base + CLINT_MTIME };
		machine->mtime = base + CLINT_MTIME;
	} else if (device->window_count > 1) {
		/* An MTIMER lists mtime first, unless its names say otherwise. */
		bool swapped = hspv_equal(hspv_node_string(node, "reg-names"), "mtimecmp");

		machine->mtimecmp = device->windows[!swapped];
		machine->mtime = device->windows[swapped].base;
	} else {
		machine->mtimecmp = *device->windows;
	}
}

bool hspv_find_clint(struct hspv_planner *p, uint8_t owner, struct hspv_machine_mode *machine)
{
	uint32_t first_timer = 0;
	const struct hspv_node *timer = find_node(p, owner, CLINT "*aclint-mtimer", &first_timer);
	const struct hspv_node *ipi = find_node(p, owner, CLINT "*aclint-mswi", &machine->first_id);

	if (!timer || !ipi || first_timer != machine->first_id) {
		hspv_diagnose(
			p, HSPV_MACHINE_MODE, p->instances[owner].node, HSPV_MACHINE_PROPERTY,
			"no one CLINT or ACLINT serves all of the guest's hart IDs" HSPV_REMEDY
			"choose others with hspv,guest-harts, or remove this");
		return false;
	}
	read_timer(p, timer, machine);
	machine->msip = *hspv_device_of(p, ipi)->windows;
	machine->msip.end = HSPV_MIN(machine->msip.end, machine->msip.base + CLINT_MTIMECMP);
	return true;
}
