/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The names and sizes of a tree's nodes and properties, with the place where each is written. It
 * runs ahead of dtc and libfdt, which take quadratic time, so a tree past a limit never gets there.
 */
#ifndef HSPV_TOOL_OUTLINE_H
#define HSPV_TOOL_OUTLINE_H

#include "tool.h"

struct place {
	const char *file;   /**< NULL for a board's DTB. */
	unsigned int line;  /**< 0 in a compiled overlay. */
	unsigned int input; /**< Which file of the command line has it or includes it. */
};

enum item_kind {
	ITEM_NODE,
	ITEM_PROPERTY,
	ITEM_LABEL,
	ITEM_FILE,
};

struct item {
	enum item_kind kind;
	const char *name;
	struct item *parent, *child, *sibling, *older;
	struct place place; /**< Where a node is first written, and a property last. */
	bool outside;	    /**< It is deleted, or in an overlay's frame, or in an unknown node. */
	bool deleted;
	size_t serial;
	/* Of a node. */
	unsigned int depth, property_count;
	size_t path_length;
	/* Of a property. @references are the offsets at which its value has one. */
	bool is_list;
	size_t size, *references, reference_count;
	struct item *target; /**< Of a label, or of an overlay's fragment. */
};

struct outline {
	void *index;
	struct item *root, *newest;
	size_t nodes, properties, size, lists_size;
	unsigned int input; /**< The one that is being read. */
};

struct outline *outline_new(void);
void outline_free(struct outline *outline);

/** A copy of @file that lasts as long as the outline. */
const char *outline_file(struct outline *outline, const char *file);

/* These exit if the tree would be past a limit. */

/** Finds or adds a node. Without @parent it is a new one, outside the tree. */
struct item *outline_node(struct outline *outline, struct item *parent, const char *name,
			  struct place place);
/** Adds a property, or empties the one that is there. */
struct item *outline_property(struct outline *outline, struct item *node, const char *name,
			      struct place place);
void outline_resize(struct outline *outline, struct item *property, size_t size);
/** Adds to @node all that is in the node at @offset of @tree. */
void outline_add_tree(struct outline *outline, struct item *node, const void *tree, int offset,
		      struct place place);

void outline_delete(struct outline *outline, struct item *item);
void outline_label(struct outline *outline, const char *name, struct item *node);

/* These return NULL if there is none. @tree, which may be NULL, has further labels and aliases. */

struct item *outline_child(const struct outline *outline, struct item *node, enum item_kind kind,
			   const char *name);
struct item *outline_at(const struct outline *outline, const char *path);
/** The node that libfdt takes an overlay's `target-path` for. */
struct item *outline_target(const struct outline *outline, const void *tree, const char *path);
/** The path, on the heap, that &@label means. */
char *outline_label_path(const struct outline *outline, const void *tree, const char *label);
struct item *outline_labelled(const struct outline *outline, const void *tree, const char *label);
/** The path that the property @name of the node @table gives. */
const char *board_path(const void *tree, const char *table, const char *name);

/**
 * The property, or with "" the node, as @configured or else the board's source has it. NULL if it
 * is not there, or comes from a board's DTB.
 */
const struct item *outline_written(const struct system *system, const struct outline *configured,
				   const char *path, const char *property);

#endif
