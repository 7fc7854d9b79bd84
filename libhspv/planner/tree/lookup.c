/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds nodes and properties in the index, and reads their values. */
#include "planner/tree/tree.h"

struct hspv_node *hspv_tree_phandle(const struct hspv_tree *tree, uint32_t phandle)
{
	const struct hspv_phandle *at = tree->phandles.at;
	uint32_t count = hspv_rank(at, tree->phandles.count, sizeof(*at), phandle);

	return count && at[count - 1].value == phandle ? at[count - 1].node : NULL;
}

struct hspv_node *hspv_tree_target(const struct hspv_tree *tree, const struct hspv_prop *prop,
				   uint32_t index)
{
	return hspv_tree_phandle(tree, hspv_prop_cell(prop, index));
}

bool hspv_tree_lists(const struct hspv_tree *tree, const struct hspv_prop *list,
		     const struct hspv_node *node)
{
	for (uint32_t i = 0; i < hspv_prop_cells(list); i++)
		if (hspv_tree_target(tree, list, i) == node)
			return true;
	return false;
}

static size_t component_length(const char *path)
{
	size_t length = 0;

	while (path[length] && path[length] != '/' && path[length] != ':')
		length++;
	return length;
}

/* Whether @name is the @length characters at @component, which may lack the unit address. */
static bool is_named(const char *name, const char *component, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (name[i] != component[i])
			return false;
	return !name[length] || name[length] == '@';
}

static struct hspv_node *descend(struct hspv_node *node, const char *path)
{
	while (node && *path == '/') {
		size_t length = component_length(++path);

		if (!length)
			continue;
		for (node = node->child; node && !is_named(node->name, path, length);)
			node = node->sibling;
		path += length;
	}
	return node;
}

struct hspv_node *hspv_tree_find(const struct hspv_tree *tree, const char *path)
{
	size_t length = component_length(path);
	const struct hspv_node *aliases;

	if (*path == '/')
		return descend(tree->root, path);
	aliases = descend(tree->root, "/aliases");
	if (!aliases)
		return NULL;
	hspv_for_each_prop(alias, aliases)
		if (is_named(alias->name, path, length) && *hspv_prop_string(alias) == '/')
			return descend(descend(tree->root, hspv_prop_string(alias)), path + length);
	return NULL;
}

const char *hspv_node_path(struct hspv_tree *tree, struct hspv_node *node)
{
	char *path;

	if (!node)
		return "";
	if (node->path)
		return node->path;
	if (!node->parent)
		return "/";
	path = hspv_arena_alloc(tree->arena, node->path_length + 1U, 1);
	if (!path)
		return "?";
	for (const struct hspv_node *up = node; up->parent; up = up->parent) {
		path[up->parent->path_length] = '/';
		__builtin_memcpy(&path[up->parent->path_length + 1], up->name,
				 hspv_length(up->name));
	}
	node->path = path;
	return path;
}

struct hspv_prop *hspv_prop(const struct hspv_node *node, const char *name)
{
	if (node)
		hspv_for_each_prop(prop, node)
			if (hspv_equal(prop->name, name))
				return prop;
	return NULL;
}

const char *hspv_prop_next_string(const struct hspv_prop *prop, const char *previous)
{
	const char *next;

	/* Without a final terminator, the last string would run past the property. */
	if (!prop || !prop->size || prop->data[prop->size - 1])
		return NULL;
	next = previous ? previous + hspv_length(previous) + 1 : (const char *)prop->data;
	return next < (const char *)prop->data + prop->size ? next : NULL;
}

const char *hspv_prop_string(const struct hspv_prop *prop)
{
	const char *string = hspv_prop_next_string(prop, NULL);

	return string ? string : "";
}

uint64_t hspv_prop_number(const struct hspv_prop *prop, uint32_t first, uint32_t count)
{
	uint64_t value = 0;

	for (uint32_t i = 4 * first; i < 4 * (first + count); i++)
		value = value << 8 | prop->data[i];
	return value;
}

uint32_t hspv_prop_cell(const struct hspv_prop *prop, uint32_t index)
{
	return index < hspv_prop_cells(prop) ? (uint32_t)hspv_prop_number(prop, index, 1) : 0;
}

const char *hspv_node_string(const struct hspv_node *node, const char *name)
{
	return hspv_prop_string(hspv_prop(node, name));
}

uint32_t hspv_node_u32(const struct hspv_node *node, const char *name, uint32_t otherwise)
{
	const struct hspv_prop *prop = hspv_prop(node, name);

	return prop && prop->size == 4 ? hspv_prop_cell(prop, 0) : otherwise;
}

uint64_t hspv_node_number(const struct hspv_node *node, const char *name, uint64_t otherwise)
{
	const struct hspv_prop *prop = hspv_prop(node, name);

	if (!prop || (prop->size != 4 && prop->size != 8))
		return otherwise;
	return hspv_prop_number(prop, 0, prop->size / 4);
}

bool hspv_node_compatible(const struct hspv_node *node, const char *patterns)
{
	const struct hspv_prop *prop = hspv_prop(node, "compatible");

	for (const char *name = NULL; (name = hspv_prop_next_string(prop, name));)
		if (hspv_matches(name, patterns))
			return true;
	return false;
}

bool hspv_node_has(const struct hspv_node *node, const char *patterns)
{
	hspv_for_each_prop(prop, node)
		if (hspv_matches(prop->name, patterns))
			return true;
	return false;
}

bool hspv_node_okay(const struct hspv_node *node)
{
	const struct hspv_prop *status = hspv_prop(node, "status");

	return !status || hspv_matches(hspv_prop_string(status), "okay ok");
}
