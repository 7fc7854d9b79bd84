/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The reservations of a partition's tree: the board's, and no-map nodes for the RAM that its OS
 * must leave alone. Linux rejects the whole of a no-map range if a part of it is reserved already,
 * so the second kind goes round the first.
 */
#include "planner/dtb/writer.h"

/* Whether @area is RAM that the partition's OS must not use as ordinary memory. */
static bool is_restricted(const struct hspv_writer *w, const struct hspv_area *area)
{
	return area->kind == HSPV_AREA_RAM && !hspv_is_ordinary(w->partition, area);
}

/* The board's node now covers @range, so it takes the place of a no-map node there. */
static void add_reservation(struct hspv_writer *w, const struct hspv_node *node,
			    struct hspv_range range)
{
	bool no_map =
		hspv_set_overlaps(&w->foreign, range) || hspv_set_overlaps(&w->restricted, range);

	*hspv_append(w->p->arena, &w->reservations) =
		(struct hspv_reservation){ range, node, no_map };
	hspv_set_remove(w->p->arena, &w->foreign, range);
	hspv_set_remove(w->p->arena, &w->restricted, range);
}

/*
 * A reservation may reach into foreign RAM, which it then keeps the OS out of. But U-Boot passes on
 * only its first range, and a pool is there to be used, so those are cut to the partition's own.
 */
static void read_reservation(struct hspv_writer *w, const struct hspv_node *node)
{
	struct hspv_resources found = { 0 };

	if (!(node->visible & w->bit) || !hspv_node_okay(node) ||
	    hspv_node_windows(&w->p->tree, node, &found))
		return;
	hspv_for_each(window, found.windows.at, found.windows.count) {
		struct hspv_set own = { 0 };

		if (hspv_is_pool(node))
			hspv_set_add(w->p->arena, &own,
				     hspv_pool_part(w->partition, node, *window));
		else if (window == found.windows.at)
			hspv_set_add(w->p->arena, &own, *window);
		else
			hspv_for_each(area, w->partition->areas, w->partition->area_count)
				hspv_set_add(w->p->arena, &own,
					     hspv_range_common(area->range, *window));
		hspv_for_each(range, own.at, own.count)
			add_reservation(w, node, *range);
	}
}

void hspv_find_reservations(struct hspv_writer *w)
{
	struct hspv_planner *p = w->p;

	hspv_for_each(bank, p->ram.at, p->ram.count)
		hspv_set_add(p->arena, &w->foreign, *bank);
	hspv_set_add(p->arena, &w->foreign, p->plan->firmware);
	if (w->partition->machine)
		hspv_set_remove(p->arena, &w->foreign, w->partition->machine->code.range);
	hspv_for_each(area, w->partition->areas, w->partition->area_count) {
		hspv_set_remove(p->arena, &w->foreign, area->range);
		if (is_restricted(w, area))
			hspv_set_add(p->arena, &w->restricted, area->range);
	}
	hspv_for_each_child(node, p->reservations)
		read_reservation(w, node);
}

/* @count reservations of one node, from @first on. */
static void write_reg(struct hspv_writer *w, const struct hspv_reservation *first, size_t count)
{
	const struct hspv_node *bus = first->node->parent;
	fdt32_t entry[4], *cells;

	cells = hspv_write_room(w, "reg", 4 * count * hspv_put_range(entry, bus, first->range));
	hspv_for_each(each, first, cells ? count : 0)
		cells += hspv_put_range(cells, bus, each->range);
}

bool hspv_write_reservation(struct hspv_writer *w, const struct hspv_node *node)
{
	const struct hspv_prop *reg = hspv_prop(node, "reg");
	const struct hspv_reservation *first = NULL;
	const struct hspv_area *area;
	size_t count = 0;
	bool no_map = false;

	hspv_for_each(each, w->reservations.at,
		      node->parent == w->p->reservations ? w->reservations.count : 0) {
		if (each->node != node)
			continue;
		if (!count++)
			first = each;
		no_map = no_map || each->no_map;
	}
	if (!first)
		return false;
	/* With a `ranges` that moves addresses, the board's own value is the only right one. */
	if (hspv_prop_cells(hspv_prop(node->parent, "ranges")))
		hspv_write_bytes(w, "reg", reg->data, reg->size);
	else
		write_reg(w, first, count);
	if (no_map && !hspv_prop(node, "no-map") && !hspv_prop(node, "reusable"))
		hspv_write_bytes(w, "no-map", "", 0);
	/* A reservation that matches a restricted region exactly takes that region's label. */
	area = hspv_partition_area(w->partition, first->range.base);
	if (area && is_restricted(w, area) && hspv_range_contains(first->range, area->range) &&
	    hspv_range_contains(area->range, first->range) && !hspv_prop(node, "label"))
		hspv_write_string(w, "label", hspv_base_name(area->name));
	return true;
}

/* Writes no-map nodes over @rest, in pieces if the bus has only one cell for a size. */
static void write_foreign(struct hspv_writer *w, const struct hspv_node *bus,
			  struct hspv_range rest)
{
	uint64_t most = hspv_size_cells(bus) > 1 ? UINT64_MAX : UINT64_C(1) << 31;

	while (!hspv_range_empty(rest) && !w->error) {
		uint64_t end = rest.base + HSPV_MIN(hspv_range_size(rest), most);

		if (hspv_address_cells(bus) < 2 && rest.base > UINT32_MAX) {
			hspv_diagnose_at(
				w->p, HSPV_RESERVED_MEMORY, "/reserved-memory", "#address-cells",
				"one cell cannot tell %s that the RAM at 0x%lx is "
				"foreign" HSPV_REMEDY "give this node and its children two cells",
				w->partition->name, rest.base);
			return;
		}
		hspv_write_range(w, bus, "hspv-foreign", (struct hspv_range){ rest.base, end });
		hspv_write_bytes(w, "no-map", "", 0);
		hspv_write_end(w);
		rest.base = end;
	}
}

/* A guest takes a labelled node for the whole region, so a piece has no label. */
static void write_restricted(struct hspv_writer *w, const struct hspv_node *bus,
			     const struct hspv_area *area)
{
	hspv_for_each(range, w->restricted.at, w->restricted.count) {
		struct hspv_range piece = hspv_range_common(*range, area->range);

		if (hspv_range_empty(piece))
			continue;
		hspv_write_range(w, bus, area->shared ? "hspv-shared" : "hspv-region", piece);
		hspv_write_bytes(w, "no-map", "", 0);
		if (hspv_range_contains(piece, area->range))
			hspv_write_string(w, "label", hspv_base_name(area->name));
		hspv_write_end(w);
	}
}

void hspv_write_no_map(struct hspv_writer *w, const struct hspv_node *bus)
{
	hspv_for_each(area, w->partition->areas, w->partition->area_count)
		if (is_restricted(w, area))
			write_restricted(w, bus, area);
	/* A boot loader may replace the memory nodes, or the whole tree, but it keeps these. */
	hspv_for_each(range, w->foreign.at, w->foreign.count)
		write_foreign(w, bus, *range);
}

/* Each entry is cut to the areas for which the tree has no no-map node. */
void hspv_write_reservation_block(struct hspv_writer *w)
{
	hspv_for_each(range, w->p->memreserve.at, w->p->memreserve.count) {
		hspv_for_each(area, w->partition->areas, w->partition->area_count) {
			struct hspv_range own = hspv_range_common(area->range, *range);

			if (!w->error && !hspv_range_empty(own) && !is_restricted(w, area))
				w->error = fdt_add_reservemap_entry(w->blob, own.base,
								    hspv_range_size(own));
		}
	}
	if (!w->error)
		w->error = fdt_finish_reservemap(w->blob);
}
