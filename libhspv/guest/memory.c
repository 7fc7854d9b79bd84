/* SPDX-License-Identifier: BSD-2-Clause */
/* The memory nodes of a partition's tree. */
#include "guest/writer.h"

size_t hspv_put_range(fdt32_t *cells, const struct hspv_node *bus, struct hspv_range range)
{
	uint64_t values[] = { range.base, hspv_range_size(range) };
	uint32_t widths[] = { bus ? hspv_address_cells(bus) : 2, bus ? hspv_size_cells(bus) : 2 };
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
	char name[48];
	struct hspv_text text = hspv_text_over(name, sizeof(name));
	fdt32_t cells[4];

	hspv_text_add(&text, "%s@%lx", kind, range.base);
	hspv_write_begin(w, name);
	hspv_write_bytes(w, "reg", cells, 4 * hspv_put_range(cells, bus, range));
}

/* An OS puts anything anywhere, so ordinary memory has all rights, if the partition has such. */
uint8_t hspv_ordinary_rights(const struct hspv_partition *partition)
{
	hspv_for_each(area, partition->areas, partition->area_count)
		if (area->kind == HSPV_AREA_RAM && !area->shared && area->rights == HSPV_RWX)
			return HSPV_RWX;
	return HSPV_RW;
}

bool hspv_is_ordinary(const struct hspv_writer *w, const struct hspv_area *area)
{
	return area->kind == HSPV_AREA_RAM && !area->shared && area->rights == w->ordinary_rights;
}

void hspv_write_memory(struct hspv_writer *w)
{
	hspv_for_each(area, w->partition->areas, w->partition->area_count) {
		if (!hspv_is_ordinary(w, area))
			continue;
		hspv_write_range(w, w->p->tree.root, "memory", area->range);
		hspv_write_string(w, "device_type", "memory");
		hspv_write_end(w);
	}
}
