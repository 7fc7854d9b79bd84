/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads an APLIC's two domains, and describes the supervisor's to guests. A hart's "context" is its
 * hart index in a domain, which need not be its ID.
 */
#include "drivers/aia/plan.h"

#include "base/cause.h"
#include "planner/claims/claims.h"

#define APLIC_COMPATIBLE "riscv,aplic"
#define RISING_EDGE 1U /* In an interrupt specifier. */

struct hspv_hart *hspv_aia_hart_at(struct hspv_planner *p, const struct hspv_prop *list,
				   uint32_t index, uint32_t line)
{
	const struct hspv_node *local = hspv_tree_target(&p->tree, list, 2 * index);

	return local && hspv_prop_cell(list, 2 * index + 1) == line ? hspv_hart_of(p, local->parent)
								    : NULL;
}

/* Whether the domain @node has all of its registers, and @harts IDCs. */
static bool check_registers(struct hspv_planner *p, struct hspv_node *node, uint32_t harts)
{
	const struct hspv_device *device = hspv_device_of(p, node);

	if (device && device->window_count && !(device->windows->base % HSPV_PAGE_SIZE) &&
	    hspv_range_size(*device->windows) >= hspv_aplic_idc(harts))
		return true;
	hspv_diagnose(p, HSPV_BAD_DEVICE, node, "reg",
		      "it must start on a page and have at least 0x%lx bytes",
		      hspv_aplic_idc(harts));
	return false;
}

/* The hart with the @index as its context on @line, or NULL. */
static const struct hspv_hart *hart_with(const struct hspv_plan *plan, uint32_t line,
					 uint32_t index)
{
	hspv_for_each(hart, plan->harts, plan->hart_count)
		if ((line == HSPV_LINE_MACHINE ? hart->machine_context : hart->context) == index)
			return hart;
	return NULL;
}

/* Reads the IDCs of the domain @node, which drives the harts' @line. False after an error. */
static bool read_idcs(struct hspv_planner *p, struct hspv_node *node, uint32_t line)
{
	const struct hspv_prop *list = hspv_prop(node, "interrupts-extended");
	const struct hspv_prop *indexes = hspv_prop(node, "riscv,hart-indexes");
	uint32_t count = hspv_prop_cells(list) / 2;

	if (!count || list->size % 8 || (indexes && indexes->size != 4 * count)) {
		hspv_diagnose(p, HSPV_BAD_DEVICE, node, "interrupts-extended",
			      "without msi-parent it must list the harts, with two cells each, and "
			      "riscv,hart-indexes must have a cell for each");
		return false;
	}
	for (uint32_t i = 0; i < count; i++) {
		struct hspv_hart *hart = hspv_aia_hart_at(p, list, i, line);
		uint32_t index = indexes ? hspv_prop_cell(indexes, i) : i;
		uint16_t *context;

		if (!hart)
			continue;
		context = line == HSPV_LINE_MACHINE ? &hart->machine_context : &hart->context;
		if (index >= HSPV_APLIC_MAX_HARTS || *context != HSPV_NO_CONTEXT ||
		    hart_with(p->plan, line, index)) {
			hspv_diagnose(p, HSPV_BAD_DEVICE, node, "interrupts-extended",
				      "hart %lu needs one hart index of its own, below %u",
				      hart->id, HSPV_APLIC_MAX_HARTS);
			return false;
		}
		if (!check_registers(p, node, index + 1))
			return false;
		*context = (uint16_t)index;
		hart->supervisor |= line == HSPV_LINE_SUPERVISOR;
	}
	return true;
}

/* Finds the supervisor domain's parent, which a tree may mark as disabled or reserved. */
static bool find_machine_domain(struct hspv_planner *p, struct hspv_aia_planner *a)
{
	hspv_for_each_node(node, &p->tree) {
		const struct hspv_prop *children = hspv_prop(node, "riscv,children");

		for (uint32_t i = 0; i < HSPV_MIN(hspv_prop_cells(children), 1024); i++) {
			if (hspv_tree_target(&p->tree, children, i) == p->tree.irqchip &&
			    hspv_node_compatible(node, APLIC_COMPATIBLE)) {
				a->machine_domain = node;
				a->aia.child_index = i;
			}
		}
	}
	if (a->machine_domain)
		return check_registers(p, a->machine_domain, 0);
	hspv_diagnose(p, HSPV_UNSUPPORTED_BOARD, p->tree.irqchip, "",
		      "no APLIC has this one in riscv,children, so the machine domain that "
		      "delegates its sources is unknown" HSPV_REMEDY
		      "add that node, as the tree for the firmware has it");
	return false;
}

/* Each entry is a child domain, and the first and the last of a range of sources. */
static void read_delegation(struct hspv_planner *p, struct hspv_aia_planner *a)
{
	const struct hspv_prop *list = hspv_prop(a->machine_domain, "riscv,delegation");

	if (!list)
		list = hspv_prop(a->machine_domain, "riscv,delegate");
	for (uint32_t i = 0; i + 3 <= HSPV_MIN(hspv_prop_cells(list), 3 * HSPV_MAX_SOURCES);
	     i += 3) {
		uint32_t last = HSPV_MIN(hspv_prop_cell(list, i + 2), p->tree.last_source);

		if (hspv_tree_target(&p->tree, list, i) == p->tree.irqchip)
			for (uint32_t source = hspv_prop_cell(list, i + 1); source <= last;
			     source++)
				hspv_bit_set(a->delegable, source);
	}
}

/* Any other part of the AIA would interrupt harts in a way that the firmware does not know. */
static bool check_other_nodes(struct hspv_planner *p, const struct hspv_aia_planner *a)
{
	hspv_for_each_node(node, &p->tree) {
		bool is_domain = hspv_node_compatible(node, APLIC_COMPATIBLE);

		if (node->role != HSPV_ROLE_OTHER || !hspv_node_okay(node) ||
		    (is_domain ? node == a->machine_domain || !hspv_prop(node, "riscv,children")
			       : node == a->imsic || node == a->machine_imsic ||
					 !hspv_node_compatible(node, "riscv,imsics")))
			continue;
		hspv_diagnose(p, HSPV_UNSUPPORTED_BOARD, node, "compatible",
			      "%s is unsupported" HSPV_REMEDY
			      "disable this one, and the harts and devices behind it",
			      is_domain ? "a third domain of the APLIC, or a second APLIC,"
					: "an IMSIC that is no msi-parent of the APLIC");
		return false;
	}
	return true;
}

/* A partition's PMP entry for one part of the AIA must not open another. */
static bool check_apart(struct hspv_planner *p, const struct hspv_aia_planner *a)
{
	struct hspv_node *parts[] = { p->tree.irqchip, a->machine_domain, a->imsic,
				      a->machine_imsic };
	struct hspv_set taken = { 0 };

	for (size_t i = 0; i < HSPV_COUNT(parts) && parts[i]; i++) {
		const struct hspv_device *device = hspv_device_of(p, parts[i]);

		hspv_for_each(range, device->windows, device->window_count) {
			if (hspv_set_overlaps(&taken, *range)) {
				hspv_diagnose(p, HSPV_BAD_DEVICE, parts[i], "reg",
					      HSPV_RANGE_FORMAT " overlaps another part of the AIA",
					      HSPV_RANGE_ARGS(*range));
				return false;
			}
			hspv_set_add(p->arena, &taken, *range);
		}
	}
	return true;
}

static bool read_domains(struct hspv_planner *p, struct hspv_aia_planner *a)
{
	struct hspv_node *node = p->tree.irqchip;

	if (!p->tree.last_source || p->tree.last_source >= HSPV_MAX_SOURCES) {
		hspv_diagnose(p, HSPV_BAD_DEVICE, node, "riscv,num-sources",
			      "an APLIC has 1 to 1023 sources");
		return false;
	}
	if (hspv_node_u32(node, "#interrupt-cells", 0) != 2) {
		hspv_diagnose(p, HSPV_BAD_DEVICE, node, "#interrupt-cells",
			      "an APLIC takes two: a source and its trigger");
		return false;
	}
	if (!check_registers(p, node, 0) || !find_machine_domain(p, a))
		return false;
	if (hspv_prop(node, "msi-parent"))
		return hspv_read_imsics(p, a);
	return read_idcs(p, node, HSPV_LINE_SUPERVISOR) &&
	       read_idcs(p, a->machine_domain, HSPV_LINE_MACHINE);
}

static void read_aplic(struct hspv_planner *p)
{
	struct hspv_aia_planner *a = hspv_arena_alloc(p->arena, 1, sizeof(*a));
	struct hspv_node *node = p->tree.irqchip;

	if (!a)
		return;
	/* Even after an error, so that no later stage takes the controller for a PLIC. */
	p->plan->aia = &a->aia;
	a->aia.file_size = HSPV_PAGE_SIZE;
	if (!read_domains(p, a) || !check_other_nodes(p, a) || !check_apart(p, a))
		return;
	read_delegation(p, a);
	a->aia.machine_domain = hspv_device_of(p, a->machine_domain)->windows->base;
	p->plan->plic = (struct hspv_plic){ .range = *hspv_device_of(p, node)->windows,
					    .source_count = p->tree.last_source };
}

/*
 * Turns off what the planner does for a PLIC's contexts. An M-mode or renumbered guest is refused,
 * as it would need a PLIC's map of contexts emulated.
 */
static void rule_out_contexts(struct hspv_planner *p)
{
	static const char *const names[] = { "hspv,machine-mode", "hspv,guest-harts" };

	hspv_for_each(instance, p->instances, p->plan->aia ? p->plan->partition_count : 0) {
		/* The budget leaves all entries for the controller to hspv_aia_spend(). */
		instance->claims_trap = true;
		hspv_for_each(name, names, HSPV_COUNT(names))
			if (hspv_prop(instance->node, *name))
				hspv_diagnose(p, HSPV_NOT_SUPPORTED, instance->node, *name,
					      "%s with the AIA" HSPV_REMEDY
					      "remove it, and build the guest for S-mode and for "
					      "its own harts",
					      name == names ? "M-mode guests are unsupported"
							    : "harts cannot be renumbered");
	}
}

/* An MSI is a DMA write. A filter with a fixed number of windows has none to spare for it. */
static void open_files_to_masters(struct hspv_planner *p, const struct hspv_dma_filter *filter)
{
	hspv_for_each(master, filter->masters, filter->master_count) {
		HSPV_LIST(struct hspv_dma_window) windows = { 0 };
		struct hspv_set files = { 0 };

		if (master->owner == HSPV_NOBODY || master->slots || filter->driver->napot)
			continue;
		hspv_find_files(p, master->owner, &files);
		hspv_for_each(window, master->windows, master->window_count)
			*hspv_append(p->arena, &windows) = *window;
		hspv_for_each(range, files.at, files.count) {
			struct hspv_range whole = hspv_round_in(*range, filter->driver->granule);

			if (!hspv_range_empty(whole) && whole.end <= filter->driver->limit)
				*hspv_append(p->arena, &windows) =
					(struct hspv_dma_window){ whole, HSPV_RW };
		}
		master->windows = windows.at;
		master->window_count = windows.count;
	}
}

static void check_end(struct hspv_planner *p, const struct hspv_link_end *end)
{
	struct hspv_set files = { 0 };

	hspv_find_files(p, end->owner, &files);
	if (hspv_set_overlaps(&files, hspv_end_range(end)))
		hspv_diagnose(p, HSPV_OVERLAP, p->instances[end->owner].node, "",
			      "its end of %s lies in its interrupt files, at 0x%lx" HSPV_REMEDY
			      "choose an address in hspv,addresses at which it has nothing",
			      end->name, end->base);
}

static void route(struct hspv_planner *p)
{
	if (!p->plan->aia || !p->plan->plic.source_count)
		return;
	hspv_aia_plan_sources(p);
	hspv_for_each(filter, p->plan->filters, p->plan->filter_count)
		open_files_to_masters(p, filter);
	hspv_for_each(end, p->plan->ends, p->plan->end_count)
		check_end(p, end);
}

/* What hspv_aia_spend() may open to the hart of @index: its IDC or files, and setipnum. */
static struct hspv_range window(const struct hspv_plan *plan, enum hspv_irqchip_window kind,
				uint32_t index)
{
	uint64_t base = plan->plic.range.base + hspv_aplic_idc(index), size = HSPV_IDC_SIZE;

	if (plan->aia->files && kind == HSPV_WINDOW_CLAIM) {
		base = hspv_aplic_msi_address(plan->aia->msi_config, 2, index);
		size = plan->aia->file_size;
	} else if (plan->aia->files) {
		base = plan->plic.range.base + HSPV_APLIC_SETIPNUM_LE;
		size = HSPV_PAGE_SIZE;
	}
	return (struct hspv_range){ base, base + size };
}

/* A hart's index may be its position, so other owners' harts stay, with the line -1. */
static void write_harts(struct hspv_writer *w, const struct hspv_prop *prop)
{
	uint32_t count = hspv_prop_cells(prop) / 2;
	fdt32_t *cells = hspv_write_room(w, prop->name, 8 * (size_t)count);

	for (uint32_t i = 0; cells && i < count; i++) {
		const struct hspv_hart *hart =
			hspv_aia_hart_at(w->p, prop, i, HSPV_LINE_SUPERVISOR);

		*cells++ = cpu_to_fdt32(hspv_prop_cell(prop, 2 * i));
		*cells++ = cpu_to_fdt32(hart && hart->owner == w->owner ? HSPV_LINE_SUPERVISOR
									: UINT32_MAX);
	}
}

static bool write_property(struct hspv_writer *w, const struct hspv_node *node,
			   const struct hspv_prop *prop)
{
	if (node != w->p->tree.irqchip)
		return hspv_write_imsic(w, prop);
	if (!hspv_equal(prop->name, "interrupts-extended"))
		return false;
	write_harts(w, prop);
	return true;
}

/* An edge, as a driver would end a level with a store to setipnum that the firmware may not see. */
static void write_interrupt(struct hspv_writer *w, uint32_t source)
{
	const struct hspv_node *aplic = w->p->tree.irqchip;
	uint32_t phandle =
		hspv_node_u32(aplic, "phandle", hspv_node_u32(aplic, "linux,phandle", 0));
	fdt32_t cells[] = { cpu_to_fdt32(phandle), cpu_to_fdt32(source),
			    cpu_to_fdt32(RISING_EDGE) };

	hspv_write_bytes(w, "interrupts-extended", cells, sizeof(cells));
}

static const struct hspv_irqchip_plan_ops irqchip = {
	.compatible = APLIC_COMPATIBLE,
	.last_source = "riscv,num-sources",
	.not_with = "riscv,children",
	.read = read_aplic,
	.window = window,
	.write_property = write_property,
	.write_interrupt = write_interrupt,
	.spend = hspv_aia_spend,
};

const struct hspv_plan_ops hspv_aia_plan = { .stage[HSPV_PHASE_RESERVE] = rule_out_contexts,
					     .stage[HSPV_PHASE_CHECK] = route,
					     .stage[HSPV_PHASE_FINISH] = hspv_aia_program_harts,
					     .describe = hspv_aia_describe,
					     .irqchip = &irqchip };
