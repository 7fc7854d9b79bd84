/* SPDX-License-Identifier: BSD-2-Clause */
#include "board.h"

#include <libfdt.h>

const char *board_string(const void *tree, int node, const char *property)
{
	const char *text = node < 0 ? NULL : fdt_stringlist_get(tree, node, property, 0, NULL);

	return text ? text : "";
}

uint32_t board_u32(const void *tree, int node, const char *property, uint32_t otherwise)
{
	int size = 0;
	const fdt32_t *cell = node < 0 ? NULL : fdt_getprop(tree, node, property, &size);

	return cell && size == sizeof(*cell) ? fdt32_ld(cell) : otherwise;
}

bool board_node_enabled(const void *tree, int node)
{
	const char *status = board_string(tree, node, "status");

	return !*status || !strncmp(status, "ok", 2);
}

const char *board_model(const void *tree)
{
	const char *model = board_string(tree, 0, "model");

	return *model ? model : "this board";
}

static uint64_t number(const fdt32_t *cells, int count)
{
	uint64_t value = 0;

	while (count--)
		value = value << 32 | fdt32_ld(cells++);
	return value;
}

/* Entry @index of a @property such as `reg`, for a @parent that translates no addresses. */
static bool read_range(const void *tree, int parent, int node, const char *property, int index,
		       struct hspv_range *range)
{
	int address_cells = fdt_address_cells(tree, parent);
	int size_cells = fdt_size_cells(tree, parent), size = 0;
	const fdt32_t *reg = fdt_getprop(tree, node, property, &size);

	if (!reg || address_cells <= 0 || size_cells <= 0 ||
	    index >= size / 4 / (address_cells + size_cells))
		return false;
	reg += index * (address_cells + size_cells);
	return hspv_range_make(range, number(reg, address_cells),
			       number(reg + address_cells, size_cells));
}

size_t board_banks(const void *tree, struct hspv_range banks[HSPV_MAX_BANKS])
{
	static const char type[] = "memory";
	struct hspv_range bank;
	size_t count = 0;
	int node = -1;

	while ((node = fdt_node_offset_by_prop_value(tree, node, "device_type", type,
						     sizeof(type))) >= 0) {
		int parent = fdt_parent_offset(tree, node);

		if (!board_node_enabled(tree, node))
			continue;
		for (int i = 0; read_range(tree, parent, node, "reg", i, &bank); i++) {
			size_t at = count;

			if (hspv_range_empty(bank) || count == HSPV_MAX_BANKS)
				continue;
			for (count++; at && banks[at - 1].base > bank.base; at--)
				banks[at] = banks[at - 1];
			banks[at] = bank;
		}
	}
	return count;
}

struct hspv_range board_pool_ram(const void *tree, const char *path)
{
	int node = fdt_path_offset(tree, path), parent = fdt_parent_offset(tree, node);
	struct hspv_range banks[HSPV_MAX_BANKS], pool;
	size_t count = board_banks(tree, banks);

	if (read_range(tree, parent, node, "reg", 0, &pool) ||
	    read_range(tree, parent, node, "alloc-ranges", 0, &pool))
		for (size_t i = 0; i < count; i++)
			if (hspv_range_overlaps(banks[i], pool))
				return hspv_range_common(banks[i], pool);
	return (struct hspv_range){ 0 };
}

/* A look-up by name would take "linux@1" for "linux". */
static const void *partition_property(const void *tree, const char *name, const char *property,
				      int *size)
{
	int node;

	fdt_for_each_subnode(node, tree, fdt_node_offset_by_compatible(tree, -1, CONFIG_COMPATIBLE))
	{
		if (!strcmp(fdt_get_name(tree, node, NULL), name))
			return fdt_getprop(tree, node, property, size);
	}
	return NULL;
}

bool board_partition_has(const void *tree, const char *name, const char *property)
{
	return partition_property(tree, name, property, NULL);
}

struct hspv_range board_initrd(const void *tree, const char *name)
{
	struct hspv_range range = { 0 };
	int size = 0;
	const fdt32_t *cells = partition_property(tree, name, "hspv,initrd", &size);

	if (cells && size == 16)
		(void)hspv_range_make(&range, number(cells, 2), number(cells + 2, 2));
	return range;
}

bool board_reserves(const void *tree, struct hspv_range range)
{
	int parent = fdt_path_offset(tree, "/reserved-memory");
	struct hspv_range reserved;
	uint64_t base, size;

	for (int i = 0, count = fdt_num_mem_rsv(tree); i < count; i++)
		if (!fdt_get_mem_rsv(tree, i, &base, &size) &&
		    hspv_range_make(&reserved, base, size) && hspv_range_overlaps(reserved, range))
			return true;
	for (int node = parent < 0 ? parent : fdt_first_subnode(tree, parent); node >= 0;
	     node = fdt_next_subnode(tree, node))
		for (int i = 0; read_range(tree, parent, node, "reg", i, &reserved); i++)
			if (hspv_range_overlaps(reserved, range))
				return true;
	return false;
}
