/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps the outline, and holds it to the library's limits. */
#include <libfdt.h>
#include <search.h>

#include "outline.h"
#include "planner/tree/tree.h"

/* The library leaves lists up to this size out of HSPV_MAX_LISTS_SIZE. */
#define SHORT_LIST 16

static int by_key(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	if (a->parent != b->parent)
		return (uintptr_t)a->parent < (uintptr_t)b->parent ? -1 : 1;
	return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

struct item *outline_child(const struct outline *outline, struct item *node, enum item_kind kind,
			   const char *name)
{
	const struct item key = { .kind = kind, .name = name, .parent = node };
	struct item **found = (struct item **)tfind(&key, &outline->index, by_key);

	return found ? *found : NULL;
}

static struct item *add(struct outline *outline, struct item *parent, enum item_kind kind,
			const char *name)
{
	struct item *item = need(malloc(sizeof(*item)));

	*item = (struct item){ .kind = kind,
			       .name = need(strdup(name)),
			       .parent = parent,
			       .older = outline->newest,
			       .outside = !parent || parent->outside };
	item->serial = item->older ? item->older->serial + 1 : 0;
	outline->newest = item;
	if (parent) {
		item->sibling = parent->child;
		parent->child = item;
	}
	need(tsearch(item, &outline->index, by_key));
	return item;
}

/* Labels and files have no parent. */
static struct item *intern(struct outline *outline, enum item_kind kind, const char *name)
{
	struct item *item = outline_child(outline, NULL, kind, name);

	return item ? item : add(outline, NULL, kind, name);
}

const char *outline_file(struct outline *outline, const char *file)
{
	return intern(outline, ITEM_FILE, file)->name;
}

void outline_label(struct outline *outline, const char *name, struct item *node)
{
	intern(outline, ITEM_LABEL, name)->target = node;
}

struct outline *outline_new(void)
{
	struct outline *outline = need(calloc(1, sizeof(*outline)));

	outline->root = outline_node(outline, NULL, "", (struct place){ 0 });
	outline->root->outside = false;
	return outline;
}

static void keep(void *item)
{
	(void)item;
}

void outline_free(struct outline *outline)
{
	if (!outline)
		return;
	tdestroy(outline->index, keep);
	for (struct item *item = outline->newest, *older; item; item = older) {
		older = item->older;
		free((void *)item->name);
		free(item->references);
		free(item);
	}
	free(outline);
}

static void limit(const struct item *item, size_t count, size_t most, const char *before,
		  const char *after)
{
	if (count > most)
		die_at(item->place.file ? item->place.file : "hspv", item->place.line,
		       "%s %zu %s [source]", before, most, after);
}

struct item *outline_node(struct outline *outline, struct item *parent, const char *name,
			  struct place place)
{
	struct item *node = parent ? outline_child(outline, parent, ITEM_NODE, name) : NULL;

	if (node)
		return node;
	node = add(outline, parent, ITEM_NODE, name);
	node->place = place;
	node->depth = parent ? parent->depth + 1 : 1;
	node->path_length = parent ? parent->path_length + 1 + strlen(name) : 0;
	outline->size += 2 * FDT_TAGSIZE + strlen(name);
	limit(node, node->depth, HSPV_MAX_TREE_DEPTH, "the tree is nested more than",
	      "levels deep");
	limit(node, node->path_length, HSPV_MAX_PATH, "a node's path is longer than", "characters");
	limit(node, ++outline->nodes, HSPV_MAX_NODES, "the tree has more than", "nodes");
	return node;
}

static bool is_counted(const struct item *property)
{
	return property->parent->depth != 2 || strcmp(property->parent->name, "__symbols__") != 0;
}

struct item *outline_property(struct outline *outline, struct item *node, const char *name,
			      struct place place)
{
	struct item *property = outline_child(outline, node, ITEM_PROPERTY, name);

	if (!property) {
		property = add(outline, node, ITEM_PROPERTY, name);
		property->is_list =
			is_counted(property) && (hspv_reference_kind(name) ||
						 hspv_matches(name, "interrupts interrupt-map"));
		node->property_count += is_counted(property);
		outline->properties += is_counted(property);
		outline->size += sizeof(struct fdt_property);
	}
	property->place = place;
	property->reference_count = 0;
	limit(property, strlen(name), HSPV_MAX_PROPERTY_NAME, "a property's name is longer than",
	      "characters");
	limit(property, node->property_count, HSPV_MAX_NODE_PROPERTIES, "a node has more than",
	      "properties");
	limit(property, outline->properties, HSPV_MAX_PROPERTIES, "the tree has more than",
	      "properties");
	outline_resize(outline, property, 0);
	return property;
}

static size_t list_size(const struct item *property)
{
	return property->is_list && property->size > SHORT_LIST ? property->size : 0;
}

void outline_resize(struct outline *outline, struct item *property, size_t size)
{
	outline->size += size - property->size;
	outline->lists_size -= list_size(property);
	property->size = size;
	outline->lists_size += list_size(property);
	limit(property, (outline->size + 0xfffff) >> 20, HSPV_MAX_TREE_SIZE >> 20,
	      "the tree is larger than", "MiB");
	limit(property, (outline->lists_size + 0x3ff) >> 10, HSPV_MAX_LISTS_SIZE >> 10,
	      "the lists of interrupts and phandles are larger than", "KiB");
	if (size > HSPV_MAX_SEARCHED_SIZE && hspv_matches(property->name, "compatible ranges"))
		limit(property, size, HSPV_MAX_SEARCHED_SIZE >> 10,
		      "a compatible or ranges property is larger than", "KiB");
}

void outline_add_tree(struct outline *outline, struct item *node, const void *tree, int offset,
		      struct place place)
{
	int at;

	fdt_for_each_property_offset(at, tree, offset)
	{
		const char *name;
		int size;

		fdt_getprop_by_offset(tree, at, &name, &size);
		outline_resize(outline, outline_property(outline, node, name, place), (size_t)size);
	}
	fdt_for_each_subnode(at, tree, offset)
	{
		outline_add_tree(outline,
				 outline_node(outline, node, fdt_get_name(tree, at, NULL), place),
				 tree, at, place);
	}
}

void outline_delete(struct outline *outline, struct item *item)
{
	if (item->deleted || !item->parent)
		return;
	item->deleted = item->outside = true;
	tdelete(item, &outline->index, by_key);
	if (item->kind == ITEM_PROPERTY) {
		outline_resize(outline, item, 0);
		item->parent->property_count -= is_counted(item);
		outline->properties -= is_counted(item);
		outline->size -= sizeof(struct fdt_property);
		return;
	}
	outline->nodes--;
	outline->size -= 2 * FDT_TAGSIZE + strlen(item->name);
	for (struct item *child = item->child; child; child = child->sibling)
		outline_delete(outline, child);
}

struct item *outline_at(const struct outline *outline, const char *path)
{
	struct item *node = *path == '/' ? outline->root : NULL;
	char *steps = need(strdup(path)), *rest;

	for (char *step = strtok_r(steps, "/", &rest); step && node;
	     step = strtok_r(NULL, "/", &rest))
		node = outline_child(outline, node, ITEM_NODE, step);
	free(steps);
	return node;
}

/* libfdt also takes an alias, and a name without its unit address. */
struct item *outline_target(const struct outline *outline, const void *tree, const char *path)
{
	struct item *node = outline_at(outline, path);
	char whole[HSPV_MAX_PATH + 1];

	if (node || !tree || !*path ||
	    fdt_get_path(tree, fdt_path_offset(tree, path), whole, sizeof(whole)))
		return node;
	return outline_at(outline, whole);
}

const char *board_path(const void *tree, const char *table, const char *name)
{
	const char *path =
		tree ? fdt_stringlist_get(tree, fdt_path_offset(tree, table), name, 0, NULL) : NULL;

	return path && *path == '/' ? path : NULL;
}

static char *path_of(const struct item *node)
{
	char *path = need(calloc(node->path_length + 2, 1));

	for (*path = '/'; node->parent; node = node->parent) {
		char *step = path + node->parent->path_length;

		*step = '/';
		memcpy(step + 1, node->name, node->path_length - node->parent->path_length - 1);
	}
	return path;
}

char *outline_label_path(const struct outline *outline, const void *tree, const char *label)
{
	const struct item *own = outline_child(outline, NULL, ITEM_LABEL, label);
	const char *path;

	if (own && !own->target->outside)
		return path_of(own->target);
	path = board_path(tree, "/__symbols__", label);
	if (!path)
		path = board_path(tree, "/aliases", label);
	return path ? need(strdup(path)) : NULL;
}

struct item *outline_labelled(const struct outline *outline, const void *tree, const char *label)
{
	char *path = outline_label_path(outline, tree, label);
	struct item *node = path ? outline_target(outline, tree, path) : NULL;

	free(path);
	return node;
}

static const struct item *find(const struct outline *outline, const char *path,
			       const char *property)
{
	struct item *node = outline ? outline_at(outline, path) : NULL;

	return node && *property ? outline_child(outline, node, ITEM_PROPERTY, property) : node;
}

const struct item *outline_written(const struct system *system, const struct outline *configured,
				   const char *path, const char *property)
{
	const struct item *item = find(configured, path, property);

	if (item && !item->place.file)
		item = find(system->board_outline, path, property);
	return item && item->place.file ? item : NULL;
}
