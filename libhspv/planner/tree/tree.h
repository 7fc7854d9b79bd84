/* SPDX-License-Identifier: BSD-2-Clause */
/* An index of a flattened device tree, made in one pass so that nothing searches the blob again. */
#ifndef HSPV_PLANNER_TREE_TREE_H
#define HSPV_PLANNER_TREE_TREE_H

#include "base/set.h"
#include "base/text.h"

struct hspv_prop {
	const char *name;
	const uint8_t *data;
	uint32_t size;
	uint32_t hidden; /* Bitmap of the partitions whose trees lack it. */
};

/* What a node is to the planner. Children inherit every role but HSPV_ROLE_OTHER. */
enum hspv_role {
	HSPV_ROLE_OTHER, /* A device, a bus, or a mere description such as a fixed clock. */
	HSPV_ROLE_CPUS,
	HSPV_ROLE_MEMORY,
	HSPV_ROLE_RESERVED,
	HSPV_ROLE_CHOSEN,
	HSPV_ROLE_PRIVATE, /* For the firmware or dtc alone: the configuration, symbols. */
};

struct hspv_node {
	const char *name;
	const char *path; /* Made on demand by hspv_node_path(). */
	struct hspv_node *parent, *child, *sibling;
	struct hspv_node *next; /* In the order of the blob, so parents come first. */
	struct hspv_prop *props;
	uint32_t prop_count;
	uint16_t path_length; /* 0 for the root. */

	/* The planner's notes. */
	uint16_t own_sources; /* How many of a device's sources are not of its `interrupt-map`. */
	uint32_t item;	      /* 1 + its index among the harts or the devices; 0 for neither. */
	uint32_t visible;     /* Bitmap of the partitions whose trees have the whole node. */
	uint32_t skeleton;    /* The same, with those that have it only as a parent. */
	uint8_t role;
	uint8_t owner;
	bool owned : 1;	    /* @owner applies. Otherwise the node is a description, open to all. */
	bool listed : 1;    /* `possible-devices` or `hspv,direct-devices` names the node. */
	bool asked : 1;	    /* The node or an ancestor is @listed. */
	bool reset : 1;	    /* It does nothing but reset or power off the machine. */
	bool enabled : 1;   /* It is @listed, or its status is okay and its parent is enabled. */
	bool firmware : 1;  /* It is the firmware's, so no partition may list it. */
	bool common : 1;    /* It is a part of the interrupt controller that every tree has. */
	bool malformed : 1; /* Its windows or sources cannot be read. */
	bool direct : 1;    /* `hspv,direct-devices` forbids mediating it. */
	bool filtered : 1;  /* A shared controller: a store changes only the writer's own bits. */
	bool withheld : 1;  /* The remainder does not get it, and a warning has said why. */
};

struct hspv_phandle {
	uint64_t value;
	struct hspv_node *node;
};

struct hspv_tree {
	const void *blob;
	struct hspv_arena *arena;
	struct hspv_node *root;
	/* The interrupt controller that is partitioned, and its highest source. */
	struct hspv_node *irqchip;
	uint32_t last_source;
	HSPV_LIST(struct hspv_phandle) phandles; /* Sorted by value. */
};

#define hspv_for_each_child(node, parent)                                                          \
	for (struct hspv_node *node = (parent) ? (parent)->child : NULL; node; node = node->sibling)
#define hspv_for_each_node(node, tree)                                                             \
	for (struct hspv_node *node = (tree)->root; node; node = node->next)
#define hspv_for_each_prop(prop, node) hspv_for_each(prop, (node)->props, (node)->prop_count)

/* index.c. Checks the untrusted @blob and indexes it. Returns NULL, or what is wrong with it. */
const char *hspv_tree_index(struct hspv_tree *tree, const void *blob, size_t size,
			    struct hspv_arena *arena);

/* Reads the property between the tags at @offset and @next. False if it is damaged. */
bool hspv_prop_read(struct hspv_prop *prop, const void *blob, int offset, int next);

/* lookup.c. A node or property that is NULL is one that is absent. */
struct hspv_node *hspv_tree_phandle(const struct hspv_tree *tree, uint32_t phandle);
/* The node that cell @index of @prop points to. NULL if there is no such cell or node. */
struct hspv_node *hspv_tree_target(const struct hspv_tree *tree, const struct hspv_prop *prop,
				   uint32_t index);
/* Whether one of the phandles in @list is that of @node. */
bool hspv_tree_lists(const struct hspv_tree *tree, const struct hspv_prop *list,
		     const struct hspv_node *node);
/* Finds a node by its path or its alias. A ':' ends @path, as in `stdout-path`. */
struct hspv_node *hspv_tree_find(const struct hspv_tree *tree, const char *path);
/* A copy in the arena, which the plan may keep. Each node has one, so pointers can be compared. */
const char *hspv_node_path(struct hspv_tree *tree, struct hspv_node *node);
struct hspv_prop *hspv_prop(const struct hspv_node *node, const char *name);
/* The first string of @prop, or "" if it does not hold strings. */
const char *hspv_prop_string(const struct hspv_prop *prop);
/* The string of @prop after @previous, or the first if that is NULL. NULL at the end. */
const char *hspv_prop_next_string(const struct hspv_prop *prop, const char *previous);
/* @count cells from cell @first as one number. The caller has checked that they exist. */
uint64_t hspv_prop_number(const struct hspv_prop *prop, uint32_t first, uint32_t count);
/* Cell @index of @prop, or 0 if it has no such cell. */
uint32_t hspv_prop_cell(const struct hspv_prop *prop, uint32_t index);
/* The property @name if it is one cell, or else @otherwise. */
uint32_t hspv_node_u32(const struct hspv_node *node, const char *name, uint32_t otherwise);
/* The first string of the property @name, or "". */
const char *hspv_node_string(const struct hspv_node *node, const char *name);
/* The property @name if it is one or two cells, or else @otherwise. */
uint64_t hspv_node_number(const struct hspv_node *node, const char *name, uint64_t otherwise);
/* Whether a string of the node's `compatible` matches @patterns, as for hspv_matches(). */
bool hspv_node_compatible(const struct hspv_node *node, const char *patterns);
/* Whether the name of one of the node's properties matches @patterns. */
bool hspv_node_has(const struct hspv_node *node, const char *patterns);
bool hspv_node_okay(const struct hspv_node *node);

static inline uint32_t hspv_prop_cells(const struct hspv_prop *prop)
{
	return prop ? prop->size / 4 : 0;
}

/*
 * resources.c. What hspv_node_windows() and hspv_node_sources() append to. Start with all zero.
 * Both return NULL, or the name of a malformed property.
 */
struct hspv_resources {
	HSPV_LIST(struct hspv_range) windows;
	HSPV_LIST(uint16_t) sources;
	uint32_t own_sources; /* How many of @sources come before those of `interrupt-map`. */
	uint32_t unwired;     /* The source that hspv_node_unwire() is removing, or 0. */
	uint8_t *triggers; /* Optional, by source: gathers the second cells of their specifiers. */
};

uint32_t hspv_address_cells(const struct hspv_node *bus);
uint32_t hspv_size_cells(const struct hspv_node *bus);
/* The physical ranges of `reg`, and of a PCI host's `ranges`. */
const char *hspv_node_windows(struct hspv_tree *tree, const struct hspv_node *node,
			      struct hspv_resources *resources);
/* The sources of @tree->irqchip that the node raises. */
const char *hspv_node_sources(struct hspv_tree *tree, const struct hspv_node *node,
			      struct hspv_resources *resources);

/* Makes @source 0, which means "not wired", in a copy of the node's properties that have it. */
void hspv_node_unwire(struct hspv_tree *tree, struct hspv_node *node, uint32_t source);

/*
 * references.c: properties that point to other nodes. These bits are what Linux would turn off if
 * none of its own drivers used it.
 */
enum hspv_supply {
	HSPV_SUPPLY_CLOCK = 1,
	HSPV_SUPPLY_POWER_DOMAIN = 2,
	HSPV_SUPPLY_REGULATOR = 4,
};

struct hspv_reference_kind {
	const char *names;	/* Patterns for the name of the property. */
	const char *cells;	/* The target's property that counts a specifier's cells. */
	const char *companions; /* Patterns of properties that mean nothing without it. */
	const char *what;	/* The target, in a warning. NULL if its loss deserves none. */
	uint8_t supply;		/* enum hspv_supply */
	uint8_t before, after;	/* Further cells around each phandle. */
};

/* Walks a list of phandles with specifiers. Start with @prop and @kind set and all else zero. */
struct hspv_reference {
	const struct hspv_prop *prop;
	const struct hspv_reference_kind *kind;
	struct hspv_node *target;
	uint32_t first, next; /* The cell of this phandle, and of the next entry. */
};

/* NULL if a property of this name is not known to hold phandles. */
const struct hspv_reference_kind *hspv_reference_kind(const char *name);
/* Moves to the next entry. False at the end of the list, or at a phandle of no node. */
bool hspv_reference_next(const struct hspv_tree *tree, struct hspv_reference *reference);

#endif
