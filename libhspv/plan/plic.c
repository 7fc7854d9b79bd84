/* SPDX-License-Identifier: BSD-2-Clause */
/* The PLIC's contexts and sources, and who owns each. */
#include "base/plic_map.h"
#include "plan/planner.h"

/*
 * The HiFive boards' trees, and any that has been through OpenSBI, hide the M-mode contexts. On the
 * SoCs that have a table, a hart's first context is the one, and only its S-mode one may follow.
 */
static bool is_hidden_machine_context(const struct hspv_planner *p,
				      const struct hspv_prop *contexts, uint32_t context)
{
	uint32_t cell = 2 * context, local = hspv_prop_cell(contexts, cell);

	return p->plan->soc && hspv_prop_cell(contexts, cell + 1) == UINT32_MAX &&
	       (!context || hspv_prop_cell(contexts, cell - 2) != local);
}

static void read_context(struct hspv_planner *p, const struct hspv_prop *contexts, uint16_t context)
{
	const struct hspv_node *local =
		hspv_tree_phandle(&p->tree, hspv_prop_cell(contexts, 2U * context));
	struct hspv_hart *hart = local ? hspv_hart_of(p, local->parent) : NULL;
	uint32_t line = hspv_prop_cell(contexts, 2U * context + 1);

	if (hart && (line == HSPV_LINE_MACHINE || is_hidden_machine_context(p, contexts, context)))
		hart->machine_context = context;
	if (!hart || line != HSPV_LINE_SUPERVISOR)
		return;
	if (hart->context != HSPV_NO_CONTEXT)
		hspv_say(p, HSPV_BAD_DEVICE, p->plic, contexts->name,
			 "hart %lu has two S-mode contexts", hart->id);
	hart->context = context;
	/* The K210 has such contexts, and an S-mode of an older specification. */
	hart->supervisor =
		!hspv_equal(hspv_prop_string(hspv_prop(local->parent, "mmu-type")), "riscv,none") ||
		!hspv_node_compatible(local->parent, "canaan,k210");
}

void hspv_read_plic(struct hspv_planner *p)
{
	const struct hspv_prop *contexts = hspv_prop(p->plic, "interrupts-extended");
	const struct hspv_device *device = p->plic ? hspv_device_of(p, p->plic) : NULL;
	uint32_t sources = hspv_node_u32(p->plic, "riscv,ndev", 0);
	uint32_t count = hspv_prop_cells(contexts) / 2;

	if (!p->plic)
		return;
	p->plic->firmware = true;
	p->plic_phandle =
		hspv_node_u32(p->plic, "phandle", hspv_node_u32(p->plic, "linux,phandle", 0));
	if (!sources || sources >= HSPV_MAX_SOURCES) {
		hspv_say(p, HSPV_BAD_DEVICE, p->plic, "riscv,ndev", "a PLIC has 1 to 1023 sources");
	} else if (!count || contexts->size % 8 || count > HSPV_PLIC_MAX_CONTEXTS) {
		hspv_say(p, HSPV_BAD_DEVICE, p->plic, "interrupts-extended",
			 "it must list the contexts, with two cells each");
	} else if (!device || !device->window_count || device->windows->base % HSPV_PAGE_SIZE ||
		   hspv_range_size(*device->windows) < hspv_plic_context(count)) {
		hspv_say(p, HSPV_BAD_DEVICE, p->plic, "reg",
			 "it must start on a page and cover all %u contexts", count);
	} else {
		p->plan->plic = (struct hspv_plic){ *device->windows, sources, count, NULL };
		for (uint32_t context = 0; context < count; context++)
			read_context(p, contexts, (uint16_t)context);
	}
}

static void refuse_source(struct hspv_planner *p, struct hspv_node *node, const char *property,
			  uint8_t owner, uint32_t source, struct hspv_node *holder)
{
	bool devices = hspv_device_of(p, node) && hspv_device_of(p, holder);
	/*
	 * A device that no partition lists may share a source with the firmware: it then loses its
	 * interrupt, with a warning.
	 */
	bool withheld = holder->owner == HSPV_FIRMWARE && hspv_device_of(p, node) && !node->asked;

	hspv_say(p, withheld ? HSPV_WITHHELD : HSPV_SOURCE_CONFLICT, node, property,
		 "%s %s source %u: %s has it through %s" HSPV_REMEDY "%s",
		 hspv_owner_name(p->plan, owner),
		 withheld ? "gets the device without" : "cannot have", source,
		 hspv_owner_name(p->plan, holder->owner), hspv_path(p, holder),
		 devices && holder->owner != HSPV_FIRMWARE
			 ? "list both in the possible-devices of one partition"
			 : "remove that source here, or correct its number");
	if (withheld)
		hspv_node_unwire(&p->tree, node, p->plic, source);
}

static void give_source(struct hspv_planner *p, struct hspv_node *node, const char *property,
			uint8_t owner, uint32_t source, struct hspv_node **holders)
{
	struct hspv_node *holder = holders[source];

	if (!holder) {
		holders[source] = node;
		if (hspv_is_partition(owner))
			p->plan->partitions[owner].sources[source / 32] |= UINT32_C(1)
									   << source % 32;
	} else if (holder->owner != owner) {
		refuse_source(p, node, property, owner, source, holder);
	}
}

static void give_device_sources(struct hspv_planner *p, struct hspv_node *node,
				struct hspv_node **holders)
{
	const struct hspv_device *device = hspv_device_of(p, node);
	/* QEMU gives its IOMMU's four lines two cells each, although the PLIC takes one. */
	bool paired = device->source_count == 8 && hspv_node_compatible(node, "riscv,iommu");
	const char *own =
		hspv_prop(node, "interrupts-extended") ? "interrupts-extended" : "interrupts";

	for (uint32_t i = 0; i < device->source_count; i += paired ? 2 : 1)
		if (device->sources[i] <= p->plan->plic.source_count)
			give_source(p, node, i < node->own_sources ? own : "interrupt-map",
				    device->owner, device->sources[i], holders);
}

void hspv_assign_sources(struct hspv_planner *p)
{
	struct hspv_plan *plan = p->plan;
	struct hspv_node **holders =
		hspv_arena_alloc(p->arena, plan->plic.source_count + 1, sizeof(struct hspv_node *));
	uint8_t *owners = hspv_arena_alloc(p->arena, plan->plic.context_count, 1);

	if (p->arena->exhausted)
		return;
	for (uint32_t i = 0; i < plan->plic.context_count; i++)
		owners[i] = HSPV_NOBODY;
	hspv_for_each(hart, plan->harts, plan->hart_count)
		if (hart->context != HSPV_NO_CONTEXT)
			owners[hart->context] = hart->owner;
	plan->plic.context_owners = owners;

	hspv_for_each(filter, plan->filters, plan->filter_count)
		if (p->plic && filter->source <= plan->plic.source_count)
			holders[filter->source] = p->plic;
	for (uint32_t i = 0; i < plan->device_count; i++)
		if (plan->devices[i].owner == HSPV_FIRMWARE)
			give_device_sources(p, p->device_nodes[i], holders);
	for (uint32_t i = 0; i < plan->device_count; i++)
		if (hspv_is_partition(plan->devices[i].owner))
			give_device_sources(p, p->device_nodes[i], holders);
	for (uint8_t owner = 0; owner < plan->partition_count; owner++) {
		struct hspv_node *node = p->instances[owner].node;
		const struct hspv_prop *extra = hspv_prop(node, "hspv,interrupts");

		for (uint32_t i = 0; i < hspv_prop_cells(extra); i++) {
			uint32_t source = hspv_prop_cell(extra, i);

			if (source && source <= plan->plic.source_count)
				give_source(p, node, extra->name, owner, source, holders);
			else
				hspv_say(p, HSPV_BAD_VALUE, node, extra->name,
					 "the PLIC has sources 1 to %u, not %u" HSPV_REMEDY
					 "remove that source here, or correct its number",
					 plan->plic.source_count, source);
		}
	}
}
