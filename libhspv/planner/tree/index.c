/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Checks a flattened tree, and builds its index. The planner's look-ups are linear, so the limits
 * that are checked here bound its time and memory.
 */
#include <hspv/plan.h>
#include <libfdt.h>

#include "planner/tree/tree.h"

/* Lists of interrupts or phandles of up to this many bytes do not count against their limit. */
#define SHORT_LIST 16

/* The state of the one pass over the structure block. */
struct scan {
	struct hspv_tree *tree;
	struct hspv_node *open; /* The innermost node that has begun and not ended. */
	/* The links that the next node fills in: @child or @sibling, and @next. */
	struct hspv_node **link, **next;
	unsigned int depth, nodes, props;
	size_t lists_size;
};

static const char damaged[] = "its structure is damaged";

static const char *begin_node(struct scan *scan, int offset)
{
	struct hspv_node *node = hspv_arena_alloc(scan->tree->arena, 1, sizeof(*node));
	size_t length;

	if (!node || (!scan->open && scan->tree->root))
		return damaged;
	if (++scan->depth > HSPV_MAX_TREE_DEPTH)
		return "it is nested more than 32 levels deep";
	/* fdt_next_tag() has found the end of the name within the blob. */
	node->name = fdt_offset_ptr(scan->tree->blob, offset + (int)FDT_TAGSIZE, 1);
	if (!node->name)
		return damaged;
	if (!scan->open && *node->name)
		return "its root has a name";
	length = scan->open ? scan->open->path_length + 1U + hspv_length(node->name) : 0;
	if (length > HSPV_MAX_PATH)
		return "a node's path is longer than 511 characters";
	node->path_length = (uint16_t)length;
	node->parent = scan->open;
	node->props = (void *)(node + 1);
	scan->open = *scan->link = *scan->next = node;
	scan->link = &node->child;
	scan->next = &node->next;
	return ++scan->nodes > HSPV_MAX_NODES ? "it has more than 16384 nodes" : NULL;
}

bool hspv_prop_read(struct hspv_prop *prop, const void *blob, int offset, int next)
{
	int size;

	prop->data = fdt_getprop_by_offset(blob, offset, &prop->name, &size);
	prop->size = (uint32_t)size;
	return prop->data && size >= 0 && size <= next - offset;
}

/* A node's properties come before its children, so they follow it in the arena as one array. */
static const char *add_prop(struct scan *scan, int offset, int next)
{
	struct hspv_prop found = { 0 }, *prop;

	if (!scan->open || scan->open->child ||
	    !hspv_prop_read(&found, scan->tree->blob, offset, next))
		return damaged;
	/*
	 * /__symbols__ has a property for each label, and the planner needs none. A `compatible`
	 * there is still indexed, because hspv_plan_peek() would see it.
	 */
	if (scan->depth == 2 && hspv_equal(scan->open->name, "__symbols__") &&
	    !hspv_equal(found.name, "compatible"))
		return NULL;
	prop = hspv_arena_alloc(scan->tree->arena, 1, sizeof(*prop));
	if (!prop)
		return damaged;
	*prop = found;
	if (prop->size > HSPV_MAX_SEARCHED_SIZE && hspv_matches(prop->name, "compatible ranges"))
		return "a compatible or ranges property is larger than 4 KiB";
	if (prop->size > SHORT_LIST && (hspv_reference_kind(prop->name) ||
					hspv_matches(prop->name, "interrupts interrupt-map")))
		scan->lists_size += prop->size;
	if (scan->lists_size > HSPV_MAX_LISTS_SIZE)
		return "its lists of interrupts and phandles are larger than 256 KiB";
	if (++scan->open->prop_count > HSPV_MAX_NODE_PROPERTIES)
		return "a node has more than 256 properties";
	return ++scan->props > HSPV_MAX_PROPERTIES ? "it has more than 65536 properties" : NULL;
}

static const char *index_phandles(struct hspv_tree *tree)
{
	hspv_for_each_node(node, tree) {
		uint32_t value = hspv_node_u32(node, "phandle", 0);

		if (!value)
			value = hspv_node_u32(node, "linux,phandle", 0);
		if (value)
			*hspv_append(tree->arena, &tree->phandles) =
				(struct hspv_phandle){ value, node };
	}
	hspv_sort(tree->phandles.at, tree->phandles.count, sizeof(*tree->phandles.at));
	for (uint32_t i = 1; i < tree->phandles.count; i++)
		if (tree->phandles.at[i].value == tree->phandles.at[i - 1].value)
			return "two nodes have the same phandle";
	return NULL;
}

static const char *scan_structure(struct scan *scan)
{
	const char *problem = NULL;

	for (int offset = 0, next; !problem; offset = next) {
		uint32_t tag = fdt_next_tag(scan->tree->blob, offset, &next);

		if (next <= offset)
			return damaged;
		if (tag == FDT_END)
			return scan->tree->root && !scan->open ? index_phandles(scan->tree)
							       : damaged;
		if (tag == FDT_BEGIN_NODE) {
			problem = begin_node(scan, offset);
		} else if (tag == FDT_PROP) {
			problem = add_prop(scan, offset, next);
		} else if (tag == FDT_END_NODE) {
			if (!scan->open)
				return damaged;
			scan->link = &scan->open->sibling;
			scan->open = scan->open->parent;
			scan->depth--;
		}
	}
	return problem;
}

/* Many properties can share one name, so a long name would be compared many times over. */
static bool names_are_short(const void *blob)
{
	const char *names = (const char *)blob + fdt_off_dt_strings(blob);
	uint32_t size = fdt_size_dt_strings(blob), length = 0;

	for (uint32_t i = 0; i < size && length <= HSPV_MAX_PROPERTY_NAME; i++)
		length = names[i] ? length + 1 : 0;
	return length <= HSPV_MAX_PROPERTY_NAME;
}

const char *hspv_tree_index(struct hspv_tree *tree, const void *blob, size_t size,
			    struct hspv_arena *arena)
{
	struct scan scan = { .tree = tree, .link = &tree->root, .next = &tree->root };

	*tree = (struct hspv_tree){ .blob = blob, .arena = arena };
	if (size < sizeof(fdt32_t) || fdt_magic(blob) != FDT_MAGIC)
		return "it is not a flattened device tree";
	if (size >= sizeof(struct fdt_header) && fdt_totalsize(blob) > HSPV_MAX_TREE_SIZE)
		return "it is larger than 4 MiB";
	if (size < sizeof(struct fdt_header) || fdt_totalsize(blob) > size)
		return "it is truncated";
	if (fdt_version(blob) < 17 || fdt_off_dt_struct(blob) % 4 || fdt_off_mem_rsvmap(blob) % 8 ||
	    fdt_check_header(blob) || fdt_num_mem_rsv(blob) < 0)
		return "its header is damaged";
	if (!names_are_short(blob))
		return "a property's name is longer than 127 characters";
	return scan_structure(&scan);
}
