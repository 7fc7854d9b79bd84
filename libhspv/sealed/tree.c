/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The little that is read of a sealed tree: the plan, and what a boot loader may have changed. It
 * is read here token by token, and may be damaged. With libfdt, whose every step checks the header
 * again, these few passes would add a million instructions to the boot.
 */
#include "sealed/tree.h"

#include <libfdt.h>

#include "base/list.h"
#include "base/text.h"
#include "model/input.h"

struct cursor {
	const uint8_t *tree;
	uint64_t next;
	uint32_t size, strings, strings_size;
	const char *name; /* Of the last node or property. */
	struct hspv_value value;
};

/* The cell at @offset, or past the tree's end a 0, which is no tag. */
static uint32_t cell_at(const struct cursor *c, uint64_t offset)
{
	return offset + 4 <= c->size ? fdt32_ld((const void *)(c->tree + offset)) : 0;
}

#define HEADER(c, member) cell_at(c, offsetof(struct fdt_header, member))

/* If the blob is no tree, or a name in it could lack its end, the cursor has nothing to read. */
static void begin(struct cursor *c, const void *tree, size_t size)
{
	c->tree = tree;
	c->size = (uint32_t)HSPV_MIN(size, sizeof(struct fdt_header));
	c->next = HEADER(c, off_dt_struct);
	c->strings = HEADER(c, off_dt_strings);
	c->strings_size = HEADER(c, size_dt_strings);
	c->size = HEADER(c, magic) == FDT_MAGIC ? HEADER(c, totalsize) : 0;
	if (c->size > size || !c->strings_size ||
	    (uint64_t)c->strings + c->strings_size > c->size ||
	    c->tree[c->strings + c->strings_size - 1] || c->next % 4)
		c->size = 0;
}

/* Returns the next tag, with its name and value in the cursor, or 0 at the end or at damage. */
static uint32_t step(struct cursor *c)
{
	uint32_t tag = cell_at(c, c->next), name;
	uint64_t at = c->next + 4;

	if (tag == FDT_BEGIN_NODE) {
		c->name = (const char *)c->tree + at;
		while (at < c->size && c->tree[at])
			at++;
		at++;
	} else if (tag == FDT_PROP) {
		name = cell_at(c, at + 4);
		if (at + 8 > c->size || name >= c->strings_size)
			return 0;
		c->name = (const char *)c->tree + c->strings + name;
		c->value = (struct hspv_value){ c->tree + at + 8, cell_at(c, at) };
		at += 8 + (uint64_t)c->value.size;
	}
	c->next = (at + 3) & ~UINT64_C(3);
	return at <= c->size && tag < FDT_END ? tag : 0;
}

struct hspv_value hspv_find_property(const void *tree, size_t size, const char *node,
				     const char *name)
{
	bool inside = false;
	struct cursor c;

	begin(&c, tree, size);
	for (uint32_t tag; (tag = step(&c));) {
		if (tag == FDT_BEGIN_NODE)
			inside = !node || hspv_equal(c.name, node);
		if (tag == FDT_PROP && inside && hspv_equal(c.name, name))
			return c.value;
	}
	return (struct hspv_value){ 0 };
}

uint64_t hspv_take_cells(struct hspv_value *value, uint64_t count)
{
	uint64_t number = 0;

	for (; count && value->size >= 4; count--, value->size -= 4, value->data += 4)
		number = number << 32 | fdt32_ld((const void *)value->data);
	return number;
}

bool hspv_value_starts(struct hspv_value value, const char *start, size_t length)
{
	return value.size >= length && !__builtin_memcmp(value.data, start, length);
}

uint64_t hspv_sealed_peek(const void *tree)
{
	struct hspv_value value = hspv_find_property(tree, SIZE_MAX, NULL, "hspv,firmware-size");
	uint32_t size = (uint32_t)hspv_take_cells(&value, 2);

	return size ? size : HSPV_DEFAULT_FIRMWARE_SIZE;
}

/* How a node's children write their `reg`, and what that is. */
struct bus {
	uint8_t address_cells, size_cells;
	uint8_t kind; /* enum hspv_fact_kind */
};

/* Passes on each entry of @reg. An empty range says nothing. */
static bool visit_entries(struct bus bus, struct hspv_value reg,
			  bool (*visit)(void *context, const struct hspv_fact *fact), void *context)
{
	struct hspv_fact fact = { .kind = bus.kind };

	while (reg.size >= 4 && bus.address_cells) {
		fact.base = hspv_take_cells(&reg, bus.address_cells);
		fact.size = hspv_take_cells(&reg, bus.size_cells);
		if ((fact.size || fact.kind == HSPV_FACT_HART) && !visit(context, &fact))
			return false;
	}
	return true;
}

/* The entries of /memreserve/, up to the empty one that ends them. */
static struct hspv_value reservation_block(const struct cursor *c)
{
	uint64_t start = HEADER(c, off_mem_rsvmap), end = start;

	while (start % 4 == 0 && end + 16 <= c->size &&
	       (cell_at(c, end + 8) | cell_at(c, end + 12)))
		end += 16;
	return (struct hspv_value){ c->tree + HSPV_MIN(start, c->size), (uint32_t)(end - start) };
}

/* What is gathered of a node, whose properties come before its children. */
struct node {
	struct hspv_value reg;
	bool counts, disabled;
};

static void note_property(const struct cursor *c, struct node *node, struct bus *own)
{
	struct hspv_value value = c->value;

	if (hspv_equal(c->name, "reg"))
		node->reg = value;
	else if (hspv_equal(c->name, "status"))
		node->disabled = !hspv_value_starts(value, "ok", 2);
	else if (hspv_equal(c->name, "device_type"))
		node->counts |= own[-1].kind == HSPV_FACT_HART
					? hspv_value_starts(value, "cpu", 4)
					: hspv_value_starts(value, "memory", 7);
	else if (hspv_equal(c->name, "#address-cells"))
		own->address_cells = (uint8_t)hspv_take_cells(&value, 1);
	else if (hspv_equal(c->name, "#size-cells"))
		own->size_cells = (uint8_t)hspv_take_cells(&value, 1);
}

bool hspv_visit_facts(const struct hspv_input *input,
		      bool (*visit)(void *context, const struct hspv_fact *fact), void *context)
{
	struct bus buses[HSPV_MAX_TREE_DEPTH + 2], *own = buses;
	struct node node = { 0 };
	struct cursor c;

	begin(&c, input->tree, input->tree_size);
	*own = (struct bus){ 2, 2, HSPV_FACT_RESERVED };
	if (!visit_entries(*own, reservation_block(&c), visit, context))
		return false;
	for (uint32_t tag; (tag = step(&c)) && own < buses + HSPV_MAX_TREE_DEPTH + 1;) {
		if (tag == FDT_PROP && own > buses)
			note_property(&c, &node, own);
		if (tag == FDT_PROP || tag == FDT_NOP)
			continue;
		if (node.counts && !node.disabled &&
		    !visit_entries(own[-1], node.reg, visit, context))
			return false;
		node = (struct node){ .counts = tag == FDT_BEGIN_NODE &&
						own->kind == HSPV_FACT_RESERVED };
		if (tag == FDT_BEGIN_NODE)
			*++own = (struct bus){ 2, 1,
					       hspv_equal(c.name, "cpus") ? HSPV_FACT_HART
					       : hspv_equal(c.name, "reserved-memory")
						       ? HSPV_FACT_RESERVED
						       : HSPV_FACT_RAM };
		else if (own > buses)
			own--;
	}
	/* A node is still open if the walk has ended early, and the rest could hold more facts. */
	return own == buses ||
	       hspv_refuse(input, HSPV_BAD_TREE,
			   "the boot tree is damaged, or nested more than %u levels deep",
			   HSPV_MAX_TREE_DEPTH);
}
