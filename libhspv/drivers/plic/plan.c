/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads the PLIC's contexts, gives each to the owner of its hart, and describes them to guests. */
#include "base/cause.h"
#include "drivers/plic/registers.h"
#include "planner/dtb/writer.h"

/* Entry @context of `interrupts-extended` is a hart's local controller, and the line into that. */
static void read_context(struct hspv_planner *p, const struct hspv_prop *contexts, uint16_t context)
{
	uint32_t phandle = hspv_prop_cell(contexts, 2U * context);
	uint32_t line = hspv_prop_cell(contexts, 2U * context + 1);
	const struct hspv_node *local = hspv_tree_phandle(&p->tree, phandle);
	struct hspv_hart *hart = local ? hspv_hart_of(p, local->parent) : NULL;
	bool is_first = !context || hspv_prop_cell(contexts, 2U * context - 2) != phandle;

	/*
	 * The HiFive boards' trees, and any that has been through OpenSBI, hide the M-mode contexts
	 * behind the line -1. On the SoCs that have a table, a hart's first context is its M-mode
	 * one.
	 */
	if (hart && (line == HSPV_LINE_MACHINE || (p->plan->soc && line == UINT32_MAX && is_first)))
		hart->machine_context = context;
	if (!hart || line != HSPV_LINE_SUPERVISOR)
		return;
	if (hart->context != HSPV_NO_CONTEXT)
		hspv_diagnose(p, HSPV_BAD_DEVICE, p->tree.irqchip, contexts->name,
			      "hart %lu has two S-mode contexts", hart->id);
	hart->context = context;
	/* The hart has S-mode, unless it is a K210's, whose S-mode is of an older specification. */
	hart->supervisor = !hspv_equal(hspv_node_string(local->parent, "mmu-type"), "riscv,none") ||
			   !hspv_node_compatible(local->parent, "canaan,k210");
}

static void read_plic(struct hspv_planner *p)
{
	struct hspv_node *node = p->tree.irqchip;
	const struct hspv_prop *contexts = hspv_prop(node, "interrupts-extended");
	const struct hspv_device *device = hspv_device_of(p, node);
	uint32_t sources = p->tree.last_source;
	uint32_t count = hspv_prop_cells(contexts) / 2;

	if (!sources || sources >= HSPV_MAX_SOURCES) {
		hspv_diagnose(p, HSPV_BAD_DEVICE, node, "riscv,ndev",
			      "a PLIC has 1 to 1023 sources");
	} else if (!count || contexts->size % 8 || count > HSPV_PLIC_MAX_CONTEXTS) {
		hspv_diagnose(p, HSPV_BAD_DEVICE, node, "interrupts-extended",
			      "it must list the contexts, with two cells each");
	} else if (!device || !device->window_count || device->windows->base % HSPV_PAGE_SIZE ||
		   hspv_range_size(*device->windows) < hspv_plic_context(count)) {
		hspv_diagnose(p, HSPV_BAD_DEVICE, node, "reg",
			      "it must start on a page and cover all %u contexts", count);
	} else {
		p->plan->plic = (struct hspv_plic){ *device->windows, sources, count, NULL };
		for (uint32_t context = 0; context < count; context++)
			read_context(p, contexts, (uint16_t)context);
	}
}

/* A partition has only its harts' S-mode contexts. Every other context is nobody's. */
static void assign_contexts(struct hspv_planner *p)
{
	uint8_t *owners = hspv_arena_alloc(p->arena, p->plan->plic.context_count, 1);

	if (!owners || p->plan->aia)
		return;
	__builtin_memset(owners, HSPV_NOBODY, p->plan->plic.context_count);
	hspv_for_each(hart, p->plan->harts, p->plan->hart_count)
		if (hart->context != HSPV_NO_CONTEXT)
			owners[hart->context] = hart->owner;
	p->plan->plic.context_owners = owners;
}

static struct hspv_range window(const struct hspv_plan *plan, enum hspv_irqchip_window kind,
				uint32_t index)
{
	/* Both are indexed by @kind. */
	static const uint32_t first[] = { HSPV_PLIC_CONTEXT, HSPV_PLIC_ENABLE, 0 };
	static const uint32_t stride[] = { HSPV_PLIC_CONTEXT_STRIDE, HSPV_PLIC_ENABLE_STRIDE, 4 };
	uint64_t base = plan->plic.range.base + first[kind] + (uint64_t)stride[kind] * index;

	return (struct hspv_range){ base, base + stride[kind] };
}

static const char *describe(const struct hspv_plan *plan, const struct hspv_partition *partition,
			    struct hspv_range range)
{
	uint64_t offset = range.base - plan->plic.range.base;

	(void)partition;
	if (plan->aia || !hspv_range_contains(plan->plic.range, range))
		return NULL;
	return offset >= HSPV_PLIC_CONTEXT  ? "PLIC context page"
	       : offset >= HSPV_PLIC_ENABLE ? "PLIC enable words"
					    : "PLIC priority words";
}

/* Moves each of the owner's contexts in @cells to where its renumbered guest looks for it. */
static void move_contexts(const struct hspv_writer *w, const struct hspv_prop *prop, fdt32_t *cells)
{
	const struct hspv_plan *plan = w->p->plan;

	for (size_t context = 0; context < plan->plic.context_count; context++)
		cells[2 * context + 1] = cpu_to_fdt32(UINT32_MAX);
	hspv_for_each(hart, plan->harts, plan->hart_count) {
		fdt32_t *entry;

		if (hart->owner != w->owner || hart->context == HSPV_NO_CONTEXT)
			continue;
		entry = &cells[2 * (size_t)hart->guest_context];
		entry[0] = cpu_to_fdt32(hspv_prop_cell(prop, 2U * hart->context));
		entry[1] = cpu_to_fdt32(w->partition->machine ? HSPV_LINE_MACHINE
							      : HSPV_LINE_SUPERVISOR);
	}
}

/* A context's number is its position, so other owners' contexts stay, with the line -1. */
static bool write_contexts(struct hspv_writer *w, const struct hspv_node *node,
			   const struct hspv_prop *prop)
{
	const struct hspv_plic *plic = &w->p->plan->plic;
	fdt32_t *cells;

	(void)node;
	if (!hspv_equal(prop->name, "interrupts-extended"))
		return false;
	cells = hspv_write_room(w, prop->name, 8 * (size_t)plic->context_count);
	for (uint32_t context = 0; cells && context < plic->context_count; context++) {
		*cells++ = cpu_to_fdt32(hspv_prop_cell(prop, 2 * context));
		*cells++ = cpu_to_fdt32(plic->context_owners[context] == w->owner
						? HSPV_LINE_SUPERVISOR
						: UINT32_MAX);
	}
	if (cells && w->partition->renumbered)
		move_contexts(w, prop, cells - 2 * (size_t)plic->context_count);
	return true;
}

static void write_interrupt(struct hspv_writer *w, uint32_t source)
{
	const struct hspv_node *plic = w->p->tree.irqchip;
	uint32_t phandle = hspv_node_u32(plic, "phandle", hspv_node_u32(plic, "linux,phandle", 0));
	/* The last cell says "level", for a PLIC whose specifiers have two. */
	fdt32_t cells[] = { cpu_to_fdt32(phandle), cpu_to_fdt32(source), cpu_to_fdt32(4) };

	hspv_write_bytes(w, "interrupts-extended", cells,
			 hspv_node_u32(plic, "#interrupt-cells", 1) > 1 ? 12 : 8);
}

static const struct hspv_irqchip_plan_ops irqchip = {
	.compatible = "riscv,plic0 sifive,plic-1.0.0 thead,c900-plic andestech,nceplic100",
	.last_source = "riscv,ndev",
	.read = read_plic,
	.window = window,
	.write_property = write_contexts,
	.write_interrupt = write_interrupt,
};

const struct hspv_plan_ops hspv_plic_plan = { .stage[HSPV_PHASE_OWN] = assign_contexts,
					      .describe = describe,
					      .irqchip = &irqchip };
