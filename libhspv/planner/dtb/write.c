/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Writes a partition's tree: the board's, cut down as prune.c has decided, with its own additions.
 */
#include "planner/dtb/writer.h"

#define FREE_SPACE 4096U /* Bytes at the end of the payload's tree. */

/* What a foreign node keeps where it is only the parent of an owned one. */
#define SKELETON_PROPERTIES                                                                        \
	"#address-cells #size-cells ranges dma-ranges dma-*coherent interrupt-parent"

void hspv_write_begin(struct hspv_writer *w, const char *name)
{
	if (!w->error)
		w->error = fdt_begin_node(w->blob, name);
}

void hspv_write_end(struct hspv_writer *w)
{
	if (!w->error)
		w->error = fdt_end_node(w->blob);
}

void *hspv_write_room(struct hspv_writer *w, const char *name, size_t size)
{
	void *room = NULL;

	if (!w->error)
		w->error = fdt_property_placeholder(w->blob, name, (int)size, &room);
	/* The arena is not zeroed here, and the padding must not show what it held. */
	for (size_t i = size; !w->error && i % 4; i++)
		((char *)room)[i] = 0;
	return w->error ? NULL : room;
}

void hspv_write_bytes(struct hspv_writer *w, const char *name, const void *data, size_t size)
{
	void *room = hspv_write_room(w, name, size);

	if (room)
		__builtin_memcpy(room, data, size);
}

void hspv_write_string(struct hspv_writer *w, const char *name, const char *string)
{
	hspv_write_bytes(w, name, string, hspv_length(string) + 1);
}

void hspv_write_u32(struct hspv_writer *w, const char *name, uint32_t value)
{
	fdt32_t cell = cpu_to_fdt32(value);

	hspv_write_bytes(w, name, &cell, sizeof(cell));
}

void hspv_write_modules(struct hspv_writer *w, enum hspv_tree_part part)
{
	hspv_for_each_plan_ops(ops, w->p->build, write[part])
		(*ops)->write[part](w);
}

static const struct hspv_node *namesake(const struct hspv_writer *w, const struct hspv_node *node)
{
	if (w->partition->renumbered)
		hspv_for_each_plan_ops(ops, w->p->build, rename)
			node = (*ops)->rename(w, node);
	return node;
}

/*
 * A listed device is enabled, and a foreign hart is disabled. A node that the tree has only as a
 * parent becomes a plain bus, so that no driver binds to it.
 */
static void write_properties(struct hspv_writer *w, const struct hspv_node *node)
{
	const struct hspv_hart *hart = hspv_hart_of(w->p, node);
	const struct hspv_prop *reg = hart ? hspv_prop(namesake(w, node), "reg") : NULL;
	bool whole = node->visible & w->bit;
	const char *status = node->listed && whole ? "okay" : NULL;

	if (hart && hart->owner != w->owner)
		status = "disabled";
	hspv_for_each_prop(prop, node) {
		if ((prop->hidden & w->bit) || (status && hspv_equal(prop->name, "status")) ||
		    (!whole && !hspv_matches(prop->name, SKELETON_PROPERTIES)))
			continue;
		if (node->common && w->p->irqchip->write_property(w, node, prop))
			continue;
		if (reg && hspv_equal(prop->name, "reg"))
			hspv_write_bytes(w, "reg", reg->data, reg->size);
		else if (node->role != HSPV_ROLE_RESERVED || !hspv_equal(prop->name, "reg") ||
			 !hspv_write_reservation(w, node))
			hspv_write_bytes(w, prop->name, prop->data, prop->size);
	}
	if (status)
		hspv_write_string(w, "status", status);
	if (!whole)
		hspv_write_string(w, "compatible", "simple-bus");
}

static void write_fixed_clocks(struct hspv_writer *w)
{
	hspv_for_each(clock, w->p->clocks.at, w->p->clocks.count) {
		HSPV_TEXT(text, 32);

		if (clock->owner != w->owner)
			continue;
		hspv_text_add(&text, "hspv-clock-%u", clock->phandle);
		hspv_write_begin(w, text.at);
		hspv_write_string(w, "compatible", "fixed-clock");
		hspv_write_u32(w, "#clock-cells", 0);
		hspv_write_u32(w, "clock-frequency", clock->rate);
		hspv_write_u32(w, "phandle", clock->phandle);
		hspv_write_end(w);
	}
}

/* New nodes go at the end of their parents, as properties must come before children. */
static void close_node(struct hspv_writer *w, const struct hspv_node *node)
{
	if (node == w->p->reservations)
		hspv_write_no_map(w, node);
	if (!node->parent) {
		hspv_write_memory(w);
		write_fixed_clocks(w);
		hspv_write_modules(w, HSPV_PART_DEVICES);
		if (!hspv_tree_find(&w->p->tree, "/aliases"))
			hspv_write_modules(w, HSPV_PART_ALIASES);
		if (!w->p->reservations) {
			hspv_write_begin(w, "reserved-memory");
			hspv_write_u32(w, "#address-cells", hspv_address_cells(node));
			hspv_write_u32(w, "#size-cells", hspv_size_cells(node));
			hspv_write_bytes(w, "ranges", "", 0);
			hspv_write_no_map(w, node);
			hspv_write_end(w);
		}
		if (!w->p->chosen) {
			hspv_write_begin(w, "chosen");
			hspv_write_chosen(w);
			hspv_write_end(w);
		}
	}
	hspv_write_end(w);
}

static void write_nodes(struct hspv_writer *w)
{
	const struct hspv_node *open = NULL;

	hspv_for_each_node(node, &w->p->tree) {
		if (!(node->skeleton & w->bit))
			continue;
		for (; open && open != node->parent; open = open->parent)
			close_node(w, open);
		hspv_write_begin(w, namesake(w, node)->name);
		if (node == w->p->chosen)
			hspv_write_chosen(w);
		else
			write_properties(w, node);
		if (node->parent == w->p->tree.root && hspv_equal(node->name, "aliases"))
			hspv_write_modules(w, HSPV_PART_ALIASES);
		open = node;
	}
	for (; open; open = open->parent)
		close_node(w, open);
}

void hspv_write_tree(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_partition *partition = &p->plan->partitions[owner];
	struct hspv_arena *arena = p->arena;
	struct hspv_writer w = {
		.p = p, .partition = partition, .owner = owner, .bit = hspv_owner_bit(owner)
	};
	size_t room;
	uint32_t size;

	if (p->errors)
		return;
	hspv_find_reservations(&w);
	/* The tree grows into the free end of the arena, so nothing may be allocated meanwhile. */
	w.blob = arena->base + arena->used;
	room = HSPV_MIN(arena->size - arena->used, 4 * (size_t)HSPV_MAX_TREE_SIZE);
	/* Sharing the names of properties would make the time quadratic. */
	w.error = fdt_create_with_flags(w.blob, (int)room, FDT_CREATE_FLAG_NO_NAME_DEDUP);
	hspv_write_reservation_block(&w);
	write_nodes(&w);
	/* The board's tree has been checked, so only a lack of room can fail. */
	if (w.error || fdt_finish(w.blob)) {
		arena->exhausted = true;
		return;
	}
	fdt_set_boot_cpuid_phys(
		w.blob, (uint32_t)hspv_guest_id(partition, &p->plan->harts[partition->boot_hart]));
	size = fdt_totalsize(w.blob);
	for (arena->used += size; arena->used % 8; size++)
		arena->base[arena->used++] = 0;
	/* As stock OpenSBI does, leave a boot loader room to add to the tree in place. */
	if (owner == p->payload_owner && hspv_arena_alloc(arena, FREE_SPACE, 1))
		size += FREE_SPACE;
	fdt_set_totalsize(w.blob, size);
	partition->tree = w.blob;
	partition->tree_size = size;
}
