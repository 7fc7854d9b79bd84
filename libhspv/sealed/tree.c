/* SPDX-License-Identifier: BSD-2-Clause */
/* The little that is read of a sealed tree: the plan, and what a boot loader may have changed. */
#include <libfdt.h>

#include "sealed/sealed.h"

/*
 * A property is found by its name alone, which needs no search of the strings. The walk goes on to
 * the tree's end, so that libfdt is known to get there too.
 */
struct hspv_value hspv_find_property(const void *tree, size_t size, const char *name)
{
	uint64_t length = hspv_length(name) + 1;
	struct hspv_value found = { 0 };

	if (size < sizeof(struct fdt_header) || fdt_check_header(tree) ||
	    fdt_totalsize(tree) > size)
		return found;
	for (int offset = 0, next;; offset = next) {
		uint32_t tag = fdt_next_tag(tree, offset, &next);
		const struct fdt_property *prop =
			(const void *)((const char *)tree + fdt_off_dt_struct(tree) + offset);
		uint64_t at;

		/* With some damaged lengths, libfdt 1.6 steps back or falls short. */
		if (next <= offset || (tag == FDT_PROP && fdt32_ld(&prop->len) + sizeof(*prop) >
								  (size_t)(next - offset)))
			return (struct hspv_value){ 0 };
		if (tag == FDT_END)
			return found;
		if (tag != FDT_PROP || found.data)
			continue;
		at = (uint64_t)fdt_off_dt_strings(tree) + fdt32_ld(&prop->nameoff);
		if (at + length <= fdt_totalsize(tree) &&
		    !__builtin_memcmp((const char *)tree + at, name, length))
			found = (struct hspv_value){ (const uint8_t *)prop->data,
						     fdt32_ld(&prop->len) };
	}
}

/* Takes a number of @count cells from @cells, of which it keeps the last two. */
static uint64_t take_cells(const fdt32_t **cells, int count)
{
	uint64_t number = 0;

	while (count-- > 0)
		number = number << 32 | fdt32_ld((*cells)++);
	return number;
}

uint64_t hspv_sealed_peek(const void *tree)
{
	struct hspv_value value = hspv_find_property(tree, SIZE_MAX, "hspv,firmware-size");
	const fdt32_t *cells = (const void *)value.data;
	uint32_t size = (uint32_t)take_cells(&cells, (int)(value.size / 4));

	return size ? size : HSPV_DEFAULT_FIRMWARE_SIZE;
}

/* Whether @node has the string property @name, and that starts with @start. */
static bool starts_with(const void *tree, int node, const char *name, const char *start)
{
	int size, length = (int)hspv_length(start);
	const void *value = fdt_getprop(tree, node, name, &size);

	return value && size > length && !__builtin_memcmp(value, start, (size_t)length);
}

/* Passes on each entry of the `reg` of @node, unless that is disabled. Empty ranges say nothing. */
static bool visit_reg(const void *tree, int parent, int node, struct hspv_fact fact,
		      bool (*visit)(void *context, const struct hspv_fact *fact), void *context)
{
	int address_cells = fdt_address_cells(tree, parent), size;
	int size_cells = fact.kind == HSPV_FACT_HART ? 0 : fdt_size_cells(tree, parent);
	const fdt32_t *cells = fdt_getprop(tree, node, "reg", &size);

	if (address_cells <= 0 || size_cells < 0 ||
	    (fdt_getprop(tree, node, "status", NULL) && !starts_with(tree, node, "status", "ok")))
		return true;
	while ((size -= 4 * (address_cells + size_cells)) >= 0) {
		fact.base = take_cells(&cells, address_cells);
		fact.size = take_cells(&cells, size_cells);
		if ((fact.size || fact.kind == HSPV_FACT_HART) && !visit(context, &fact))
			return false;
	}
	return true;
}

bool hspv_visit_facts(const void *tree, bool (*visit)(void *context, const struct hspv_fact *fact),
		      void *context)
{
	int cpus = fdt_path_offset(tree, "/cpus");
	int reservations = fdt_path_offset(tree, "/reserved-memory");
	int parents[HSPV_MAX_TREE_DEPTH + 1], depth = 0;
	struct hspv_fact fact = { .kind = HSPV_FACT_RESERVED };

	for (int i = 0; !fdt_get_mem_rsv(tree, i, &fact.base, &fact.size) && fact.size; i++)
		if (!visit(context, &fact))
			return false;
	parents[0] = 0;
	for (int node = 0; (node = fdt_next_node(tree, node, &depth)) >= 0 && depth > 0;) {
		int parent;

		/* Nothing so deep was there when the plan was made. */
		if (depth > HSPV_MAX_TREE_DEPTH)
			continue;
		parents[depth] = node;
		parent = parents[depth - 1];
		fact.kind = parent == cpus	     ? HSPV_FACT_HART
			    : parent == reservations ? HSPV_FACT_RESERVED
						     : HSPV_FACT_RAM;
		if ((parent == reservations ||
		     starts_with(tree, node, "device_type", parent == cpus ? "cpu" : "memory")) &&
		    !visit_reg(tree, parent, node, fact, visit, context))
			return false;
	}
	return true;
}
