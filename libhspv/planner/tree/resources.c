/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads a node's windows as physical addresses, and its interrupts as the controller's sources. */
#include <hspv/plan.h>

#include "planner/tree/tree.h"

#define PCI_ADDRESS_CELLS 3
#define MAX_SPECIFIER_CELLS 16

uint32_t hspv_address_cells(const struct hspv_node *bus)
{
	return hspv_node_u32(bus, "#address-cells", 2);
}

uint32_t hspv_size_cells(const struct hspv_node *bus)
{
	return hspv_node_u32(bus, "#size-cells", 1);
}

/* Whether so many cells make a number of at most 64 bits. */
static bool is_number(uint32_t cells)
{
	return cells == 1 || cells == 2;
}

/*
 * Whether the children of @bus have physical addresses. On I2C or SPI they do not, as those have no
 * `ranges`. On PCI they do not count, as the host's windows cover them.
 */
static bool is_memory_mapped(const struct hspv_node *bus)
{
	for (; bus->parent; bus = bus->parent)
		if (!hspv_prop(bus, "ranges") || !hspv_size_cells(bus) ||
		    hspv_address_cells(bus) == PCI_ADDRESS_CELLS)
			return false;
	return true;
}

/* Moves an address on @bus to its parent's. All @size bytes must lie in one entry of `ranges`. */
static bool translate(const struct hspv_node *bus, uint64_t *address, uint64_t size)
{
	const struct hspv_prop *ranges = hspv_prop(bus, "ranges");
	uint32_t child = hspv_address_cells(bus), parent = hspv_address_cells(bus->parent);
	uint32_t length = hspv_size_cells(bus), stride = child + parent + length;

	if (!hspv_prop_cells(ranges))
		return true;
	if (!is_number(child) || !is_number(parent) || !is_number(length))
		return false;
	for (uint32_t i = 0; i + stride <= hspv_prop_cells(ranges); i += stride) {
		uint64_t from = hspv_prop_number(ranges, i, child);
		uint64_t to = hspv_prop_number(ranges, i + child, parent);
		uint64_t span = hspv_prop_number(ranges, i + child + parent, length);

		if (*address >= from && size <= span && *address - from <= span - size)
			return !__builtin_add_overflow(to, *address - from, address);
	}
	return false;
}

/* Each entry of @prop is @skip cells, an address on @bus, and a size of @size_cells. */
static bool add_windows(struct hspv_tree *tree, const struct hspv_node *bus,
			const struct hspv_prop *prop, uint32_t skip, uint32_t size_cells,
			struct hspv_resources *resources)
{
	uint32_t address_cells = hspv_address_cells(bus);
	uint32_t stride = skip + address_cells + size_cells;

	if (!is_number(address_cells) || !is_number(size_cells) || prop->size % (4 * stride) ||
	    hspv_prop_cells(prop) / stride + resources->windows.count > HSPV_MAX_WINDOWS + 1)
		return false;
	for (uint32_t i = skip; i < hspv_prop_cells(prop); i += stride) {
		uint64_t address = hspv_prop_number(prop, i, address_cells);
		uint64_t size = hspv_prop_number(prop, i + address_cells, size_cells);
		struct hspv_range window;

		if (!size)
			continue;
		for (const struct hspv_node *up = bus; up->parent; up = up->parent)
			if (!translate(up, &address, size))
				return false;
		if (!hspv_range_make(&window, address, size))
			return false;
		*hspv_append(tree->arena, &resources->windows) = window;
	}
	return true;
}

const char *hspv_node_windows(struct hspv_tree *tree, const struct hspv_node *node,
			      struct hspv_resources *resources)
{
	const struct hspv_prop *reg = hspv_prop(node, "reg"), *ranges = hspv_prop(node, "ranges");
	const struct hspv_node *bus = node->parent;

	if (!bus || (!reg && !ranges) || !is_memory_mapped(bus))
		return NULL;
	if (reg && !add_windows(tree, bus, reg, 0, hspv_size_cells(bus), resources))
		return "reg";
	if (ranges && hspv_address_cells(node) == PCI_ADDRESS_CELLS &&
	    !add_windows(tree, bus, ranges, PCI_ADDRESS_CELLS, hspv_size_cells(node), resources))
		return "ranges";
	return NULL;
}

static const struct hspv_node *interrupt_parent(const struct hspv_tree *tree,
						const struct hspv_node *node)
{
	/* A phandle counts as 8 steps, so that a cycle of `interrupt-parent` soon ends. */
	for (unsigned int step = 0; node && step < 2 * HSPV_MAX_TREE_DEPTH;) {
		uint32_t phandle = hspv_node_u32(node, "interrupt-parent", 0);

		step += phandle ? 8 : 1;
		node = phandle ? hspv_tree_phandle(tree, phandle) : node->parent;
		if (hspv_prop(node, "#interrupt-cells"))
			return node;
	}
	return NULL;
}

/*
 * Each entry of @prop is @skip cells, a controller's phandle unless @fixed is the controller, that
 * controller's unit address if this is a map (@skip is not 0), and its specifier.
 */
static bool add_sources(struct hspv_tree *tree, const struct hspv_prop *prop, uint32_t skip,
			const struct hspv_node *fixed, struct hspv_resources *resources)
{
	uint32_t count = hspv_prop_cells(prop);

	for (uint32_t i = 0; i < count;) {
		const struct hspv_node *controller = fixed;
		uint32_t cells, address = 0;

		i += skip;
		if (!fixed)
			controller = hspv_tree_target(tree, prop, i++);
		cells = hspv_node_u32(controller, "#interrupt-cells", 0);
		if (skip)
			address = hspv_node_u32(controller, "#address-cells", 0);
		if (!cells || cells > MAX_SPECIFIER_CELLS || address > MAX_SPECIFIER_CELLS ||
		    i + address + cells > count)
			return false;
		if (controller == tree->irqchip) {
			uint32_t source = hspv_prop_cell(prop, i + address);

			if (source >= HSPV_MAX_SOURCES || source > tree->last_source)
				return false;
			if (resources->triggers)
				resources->triggers[source] |=
					(uint8_t)hspv_prop_cell(prop, i + address + 1);
			else if (source && source == resources->unwired)
				__builtin_memset((void *)(prop->data + 4 * (size_t)(i + address)),
						 0, 4);
			else if (source) /* 0 means "not wired". */
				*hspv_append(tree->arena, &resources->sources) = (uint16_t)source;
		}
		i += address + cells;
	}
	return prop->size % 4 == 0;
}

const char *hspv_node_sources(struct hspv_tree *tree, const struct hspv_node *node,
			      struct hspv_resources *resources)
{
	const struct hspv_prop *extended = hspv_prop(node, "interrupts-extended");
	const struct hspv_prop *plain = extended ? NULL : hspv_prop(node, "interrupts");
	const struct hspv_node *parent = plain ? interrupt_parent(tree, node) : NULL;
	const struct hspv_prop *map = hspv_prop(node, "interrupt-map");

	if (extended && !add_sources(tree, extended, 0, NULL, resources))
		return extended->name;
	if (plain && (!parent || !add_sources(tree, plain, 0, parent, resources)))
		return plain->name;
	resources->own_sources = resources->sources.count;
	if (map) {
		uint32_t address = hspv_address_cells(node);
		uint32_t cells = hspv_node_u32(node, "#interrupt-cells", 0);

		if (!cells || cells > MAX_SPECIFIER_CELLS || address > MAX_SPECIFIER_CELLS ||
		    !add_sources(tree, map, address + cells, NULL, resources))
			return map->name;
	}
	return NULL;
}

/* The blob is the caller's, so add_sources() may zero the source only in a copy. */
void hspv_node_unwire(struct hspv_tree *tree, struct hspv_node *node, uint32_t source)
{
	struct hspv_resources found = { .unwired = source };

	hspv_for_each_prop(prop, node) {
		void *copy;

		if (!hspv_matches(prop->name, "interrupts interrupts-extended interrupt-map"))
			continue;
		copy = hspv_arena_alloc(tree->arena, prop->size, 1);
		if (!copy)
			return;
		prop->data = __builtin_memcpy(copy, prop->data, prop->size);
	}
	(void)hspv_node_sources(tree, node, &found);
}
