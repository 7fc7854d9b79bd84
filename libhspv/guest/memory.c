/* SPDX-License-Identifier: BSD-2-Clause */
/* The memory nodes of a partition's tree. */
#include <libfdt.h>

#include "guest/writer.h"

void hspv_write_range(struct hspv_writer *w, const struct hspv_node *bus, const char *kind,
		      struct hspv_range range)
{
	uint64_t values[] = { range.base, hspv_range_size(range) };
	uint32_t widths[] = { bus ? hspv_address_cells(bus) : 2, bus ? hspv_size_cells(bus) : 2 };
	char name[48];
	struct hspv_text text = hspv_text_over(name, sizeof(name));
	fdt32_t cells[4];
	size_t count = 0;

	for (size_t i = 0; i < 2; i++) {
		if (widths[i] > 1)
			cells[count++] = cpu_to_fdt32((uint32_t)(values[i] >> 32));
		cells[count++] = cpu_to_fdt32((uint32_t)values[i]);
	}
	hspv_text_add(&text, "%s@%lx", kind, range.base);
	hspv_write_begin(w, name);
	hspv_write_bytes(w, "reg", cells, 4 * count);
}

/* An OS puts anything anywhere, so ordinary memory has all rights, if the partition has such. */
static uint8_t ordinary_rights(const struct hspv_partition *partition)
{
	hspv_for_each(area, partition->areas, partition->area_count)
		if (area->kind == HSPV_AREA_RAM && !area->shared && area->rights == HSPV_RWX)
			return HSPV_RWX;
	return HSPV_RW;
}

void hspv_write_memory(struct hspv_writer *w)
{
	uint8_t rights = ordinary_rights(w->partition);

	hspv_for_each(area, w->partition->areas, w->partition->area_count) {
		if (area->kind != HSPV_AREA_RAM || area->shared || area->rights != rights)
			continue;
		hspv_write_range(w, w->p->tree.root, "memory", area->range);
		hspv_write_string(w, "device_type", "memory");
		hspv_write_end(w);
	}
}

void hspv_write_no_map(struct hspv_writer *w, const struct hspv_node *node)
{
	const struct hspv_node *bus = node ? node : w->p->tree.root;
	uint8_t rights = ordinary_rights(w->partition);
	bool opened = false;

	hspv_for_each(area, w->partition->areas, w->partition->area_count) {
		if (area->kind != HSPV_AREA_RAM || (!area->shared && area->rights == rights))
			continue;
		if (!node && !opened) {
			hspv_write_begin(w, "reserved-memory");
			hspv_write_u32(w, "#address-cells", hspv_address_cells(bus));
			hspv_write_u32(w, "#size-cells", hspv_size_cells(bus));
			hspv_write_bytes(w, "ranges", "", 0);
			opened = true;
		}
		hspv_write_range(w, bus, area->shared ? "hspv-shared" : "hspv-region", area->range);
		hspv_write_bytes(w, "no-map", "", 0);
		hspv_write_string(w, "label", hspv_base_name(area->name));
		hspv_write_end(w);
	}
	if (opened)
		hspv_write_end(w);
}

void hspv_write_reservation_block(struct hspv_writer *w)
{
	const void *blob = w->p->tree.blob;
	int count = fdt_num_mem_rsv(blob);

	for (int i = 0; i < count && !w->error; i++) {
		struct hspv_range range;
		uint64_t base, size;
		bool relevant = false;

		if (fdt_get_mem_rsv(blob, i, &base, &size) || !hspv_range_make(&range, base, size))
			continue;
		hspv_for_each(area, w->partition->areas, w->partition->area_count)
			relevant = relevant || hspv_range_overlaps(area->range, range);
		if (relevant)
			w->error = fdt_add_reservemap_entry(w->blob, base, size);
	}
	if (!w->error)
		w->error = fdt_finish_reservemap(w->blob);
}
