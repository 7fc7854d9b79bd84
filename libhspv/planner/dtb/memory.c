/* SPDX-License-Identifier: BSD-2-Clause */
/* The memory nodes of a partition's tree, and where in them a pool can lie. */
#include "planner/dtb/writer.h"

size_t hspv_put_range(fdt32_t *cells, const struct hspv_node *bus, struct hspv_range range)
{
	uint64_t values[] = { range.base, hspv_range_size(range) };
	uint32_t widths[] = { hspv_address_cells(bus), hspv_size_cells(bus) };
	size_t count = 0;

	for (size_t i = 0; i < 2; i++) {
		if (widths[i] > 1)
			cells[count++] = cpu_to_fdt32((uint32_t)(values[i] >> 32));
		cells[count++] = cpu_to_fdt32((uint32_t)values[i]);
	}
	return count;
}

void hspv_write_range(struct hspv_writer *w, const struct hspv_node *bus, const char *kind,
		      struct hspv_range range)
{
	HSPV_TEXT(text, 48);
	fdt32_t cells[4];

	hspv_text_add(&text, "%s@%lx", kind, range.base);
	hspv_write_begin(w, text.at);
	hspv_write_bytes(w, "reg", cells, 4 * hspv_put_range(cells, bus, range));
}

/*
 * An OS puts code and data anywhere, so ordinary memory is private RAM with all rights. In a
 * partition that has none, private RAM that is readable and writable must do.
 */
bool hspv_is_ordinary(const struct hspv_partition *partition, const struct hspv_area *area)
{
	if (area->kind != HSPV_AREA_RAM || area->shared || area->rights != HSPV_RW)
		return area->kind == HSPV_AREA_RAM && !area->shared && area->rights == HSPV_RWX;
	hspv_for_each(other, partition->areas, partition->area_count)
		if (other->kind == HSPV_AREA_RAM && !other->shared && other->rights == HSPV_RWX)
			return false;
	return true;
}

bool hspv_is_pool(const struct hspv_node *node)
{
	return !hspv_prop(node, "reg") || hspv_node_compatible(node, "*-dma-pool");
}

bool hspv_pool_range(const struct hspv_node *node, uint32_t index, struct hspv_range *range)
{
	const struct hspv_prop *ranges = hspv_prop(node, "alloc-ranges");
	uint32_t address = hspv_address_cells(node->parent), size = hspv_size_cells(node->parent);
	uint32_t first = index * (address + size);

	return address <= 2 && size - 1 < 2 && index < HSPV_MAX_BANKS &&
	       first + address + size <= hspv_prop_cells(ranges) &&
	       hspv_range_make(range, hspv_prop_number(ranges, first, address),
			       hspv_prop_number(ranges, first + address, size));
}

struct hspv_range hspv_pool_part(const struct hspv_partition *partition,
				 const struct hspv_node *node, struct hspv_range within)
{
	/* The OS lends a reusable pool to anyone, and places a dynamic one in its own memory. */
	bool ordinary = hspv_prop(node, "reusable") || !hspv_prop(node, "reg");
	struct hspv_range largest = { 0 }, run = { 0 };

	hspv_for_each(area, partition->areas, partition->area_count) {
		struct hspv_range part = hspv_range_common(area->range, within);

		if (hspv_range_empty(part) || area->device ||
		    (ordinary && !hspv_is_ordinary(partition, area)))
			continue;
		run = (struct hspv_range){ part.base == run.end ? run.base : part.base, part.end };
		if (hspv_range_size(run) > hspv_range_size(largest))
			largest = run;
	}
	return largest;
}

void hspv_write_memory(struct hspv_writer *w)
{
	hspv_for_each(area, w->partition->areas, w->partition->area_count) {
		uint64_t base = hspv_guest_address(w->partition, area->range.base);

		if (!hspv_is_ordinary(w->partition, area))
			continue;
		hspv_write_range(w, w->p->tree.root, "memory",
				 (struct hspv_range){ base, base + hspv_range_size(area->range) });
		hspv_write_string(w, "device_type", "memory");
		hspv_write_end(w);
	}
}
