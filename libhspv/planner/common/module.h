/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The planning half of a module, which is a driver or a feature. builtin/list.h names the modules,
 * and the planner calls them in that order without knowing any. Every member is optional.
 */
#ifndef HSPV_PLANNER_COMMON_MODULE_H
#define HSPV_PLANNER_COMMON_MODULE_H

#include "planner/common/planner.h"

/* The nodes on which a property may stand. binding.c lists the kinds in the order of these bits. */
enum {
	HSPV_ON_CONFIG = 1,
	HSPV_ON_REGION = 2,
	HSPV_ON_INSTANCE = 4,
	/* OpenSBI's own options, which older releases kept in the configuration node. */
	HSPV_ON_OPTIONS = 8,
	HSPV_ON_OWN_NODE = 0, /* The kind of node that the module adds. It stands alone. */
};

enum hspv_value_type {
	HSPV_FLAG,
	HSPV_ONE_CELL,
	HSPV_TWO_CELLS,
	HSPV_NUMBER,
	HSPV_CELLS,
	HSPV_PAIRS,
	HSPV_STRING,
	HSPV_STRINGS,
	HSPV_UNCHECKED, /* The module checks the value. */
};

/* A row of the binding. The name is an array, as a pointer would cost the firmware a relocation. */
struct hspv_property {
	char name[27];
	uint8_t type;	 /* enum hspv_value_type */
	uint32_t places; /* HSPV_ON_* */
};

/* The points between the planner's own stages at which modules run. */
enum hspv_phase {
	HSPV_PHASE_BOARD,   /* Harts have owners and regions are read; nothing is claimed yet. */
	HSPV_PHASE_RESERVE, /* The firmware has its own RAM; regions are not granted yet. */
	HSPV_PHASE_OWN,	    /* Devices have owners; sources do not yet. */
	HSPV_PHASE_ROUTE,   /* Sources have owners; the remainder's RAM can still shrink. */
	HSPV_PHASE_CHECK,   /* Partitions have their areas; the PMP is not planned yet. */
	HSPV_PHASE_FINISH,  /* All is planned but the partitions' trees. */
	HSPV_PHASES
};

/* The points in a partition's tree at which modules write. */
enum hspv_tree_part {
	HSPV_PART_DEVICES, /* The end of the root node. */
	HSPV_PART_ALIASES, /* The board's /aliases, or after the devices if it has none. */
	HSPV_PART_STDOUT,  /* The `stdout-path` of /chosen. */
	HSPV_PARTS
};

struct hspv_budget;
struct hspv_writer;

/* Registers of an interrupt controller that a PMP entry may open to a partition. */
enum hspv_irqchip_window {
	HSPV_WINDOW_CLAIM,    /* Of a context: claim, complete and threshold. */
	HSPV_WINDOW_ENABLE,   /* Of a context, and only ever for reading. */
	HSPV_WINDOW_PRIORITY, /* Of a source. Those of successive sources adjoin. */
};

/* What the planner needs of an interrupt controller's driver. */
struct hspv_irqchip_plan_ops {
	const char *compatible;	 /* Patterns, as for hspv_matches(). */
	const char *last_source; /* The property that gives its highest source. */
	const char *not_with; /* Optional: a property of the nodes that are only the firmware's. */
	/* Fills in hspv_plan.plic and the harts' contexts from the node tree.irqchip. */
	void (*read)(struct hspv_planner *p);
	/* The registers of @kind for the context or source @index. */
	struct hspv_range (*window)(const struct hspv_plan *plan, enum hspv_irqchip_window kind,
				    uint32_t index);
	/* Writes @prop of a @node that is marked as common. False if the board's value will do. */
	bool (*write_property)(struct hspv_writer *w, const struct hspv_node *node,
			       const struct hspv_prop *prop);
	/* Writes the interrupt property of an emulated device. */
	void (*write_interrupt)(struct hspv_writer *w, uint32_t source);
	/* Optional: takes entries of its own from the budget, once all that must be direct fits. */
	void (*spend)(struct hspv_budget *b);
};

struct hspv_plan_ops {
	const char *compatible; /* Of a kind of node that the module adds to the binding. */
	const struct hspv_property *properties; /* The last row is zeroed. */
	void (*stage[HSPV_PHASES])(struct hspv_planner *p);
	void (*write[HSPV_PARTS])(struct hspv_writer *w);
	/* The node whose name and `reg` @node has in the tree: itself, or one of its siblings. */
	const struct hspv_node *(*rename)(const struct hspv_writer *w,
					  const struct hspv_node *node);
	/* What a PMP entry for @range is for, if the module has asked for it. Otherwise NULL. */
	const char *(*describe)(const struct hspv_plan *plan,
				const struct hspv_partition *partition, struct hspv_range range);
	/*
	 * Once the devices that fit have entries: may turn those into slots, and mark windows as
	 * cached. It must not write to the spans of the layout that it is handed.
	 */
	void (*cache_devices)(struct hspv_budget *b);
	const struct hspv_irqchip_plan_ops *irqchip;
	const struct hspv_dma_driver *dma_driver; /* Of a filter that the tree describes. */
};

/* What the firmware or the tool is built with. */
struct hspv_build {
	const struct hspv_plan_ops *const *modules; /* NULL for each that is left out. */
	size_t module_count;
	const char *const *left_out; /* By module: NULL, or patterns of names to refuse. */
	const struct hspv_soc *const *socs;
	bool every_soc;
	size_t (*runtime_size)(const struct hspv_plan *plan);
};

/* Visits, as (*ops), each built-in module that has @member. */
#define hspv_for_each_plan_ops(ops, build, member)                                                 \
	hspv_for_each(ops, (build)->modules, (build)->module_count)                                \
		if (*(ops) && (*(ops))->member)

#endif
