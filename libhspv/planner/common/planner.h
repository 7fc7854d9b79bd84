/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The planner's working state, which every stage shares. A stage reports all that it finds and
 * leaves out what is wrong, so that later stages can report too.
 */
#ifndef HSPV_PLANNER_COMMON_PLANNER_H
#define HSPV_PLANNER_COMMON_PLANNER_H

#include <hspv/plan.h>

#include "base/codes.h"
#include "planner/tree/tree.h"

#define HSPV_CONFIG_COMPATIBLE "opensbi,domain,config"
#define HSPV_REGION_COMPATIBLE "opensbi,domain,memregion"
#define HSPV_INSTANCE_COMPATIBLE "opensbi,domain,instance"

#define HSPV_OPTIONS_COMPATIBLE "opensbi,config"
#define HSPV_CONFIG_NAME "opensbi-domains"

/* The remedy for harts and a payload that have no partition. */
#define HSPV_ADD_REMAINDER                                                                         \
	"add the node `rest { compatible = \"" HSPV_INSTANCE_COMPATIBLE                            \
	"\"; hspv,owns-remainder; };` to the configuration"

struct hspv_region {
	struct hspv_range range; /* Empty if it is refused, or @whole. */
	struct hspv_node *node;
	const struct hspv_prop *devices;
	uint32_t users; /* Bitmap of the partitions that have some right to it. */
	bool mmio, shared;
	bool kept;  /* The firmware has it, for a module. */
	bool whole; /* The whole address space: another way to say "the remainder". */
};

/* Addresses, and the rights that a PMP gives there. */
struct hspv_span {
	struct hspv_range range;
	uint8_t rights;
};

/* An entry of a partition's `regions`. */
struct hspv_listing {
	const struct hspv_region *region;
	uint32_t mask;	/* As written. */
	uint8_t rights; /* What the mask gives a guest. 0 carves the region out of larger ones. */
};

/* What is needed of a partition only while planning. */
struct hspv_instance {
	struct hspv_node *node;
	HSPV_LIST(struct hspv_listing) listings;
	struct hspv_set granted; /* By its regions. */
	struct hspv_range code;	 /* Its first executable range. */
	struct hspv_range data;	 /* Its first private writable range. */
	/* Its default entry: where its first executable region starts, past what is carved out. */
	uint64_t start;
	/* RAM that it reaches only through the firmware, and what its PMP allows in its place. */
	struct hspv_range unmapped;
	struct hspv_span substitutes[2];
	uint8_t remainder_rights;
	uint8_t supplies; /* enum hspv_supply: what other partitions need of its controllers. */
	bool suspect; /* One of its regions was refused, so what follows from that goes unsaid. */
	bool harts_refused; /* The same for one of its harts. */
};

struct hspv_fixed_clock {
	uint32_t phandle, rate;
	uint8_t owner;
};

struct hspv_planner {
	struct hspv_plan *plan;
	const struct hspv_input *input;
	const struct hspv_build *build;
	struct hspv_arena *arena;
	struct hspv_tree tree;
	unsigned int errors;
	const struct hspv_prop *acknowledged;

	struct hspv_node *config, *chosen, *cpus, *reservations, *console, *cache;
	const struct hspv_irqchip_plan_ops *irqchip; /* The driver of tree.irqchip. */
	struct hspv_node **hart_nodes, **device_nodes;
	struct hspv_set ram;
	struct hspv_set rest;	  /* The RAM of the remainder. */
	struct hspv_set lost;	  /* What it gave up to fit its DMA masters. */
	struct hspv_set reserved; /* By the board, in /reserved-memory or /memreserve/. */
	struct hspv_set kept;	  /* The firmware's RAM and devices. */
	struct hspv_set empty;	  /* Known to hold nothing, in whole granules. */
	uint32_t virtual_sources[HSPV_MAX_SOURCES / 32]; /* Those of emulated devices. */
	uint64_t address_limit;
	uint64_t next_address; /* The previous stage's. */

	HSPV_LIST(struct hspv_range) memreserve; /* The entries of /memreserve/, in their order. */
	HSPV_LIST(struct hspv_soc_alias) aliases;
	HSPV_LIST(struct hspv_region) regions;
	HSPV_LIST(struct hspv_area) map;
	HSPV_LIST(struct hspv_fixed_clock) clocks;
	/* Properties that refer to clocks, resets or pins which the firmware sets up and keeps. */
	HSPV_LIST(const void *) kept_references;
	struct hspv_instance *instances;
	uint8_t remainder;     /* Its owner, or HSPV_NOBODY. */
	uint8_t payload_owner; /* The owner of @next_address, who gets the previous stage's
				  arguments. */
};

void hspv_read_acknowledged(struct hspv_planner *p);
/* Whether an entry of @list names the warning @code at @path. */
bool hspv_is_acknowledged(const struct hspv_prop *list, const char *code, const char *path);

/* diagnostic.c. The format may end with HSPV_REMEDY and a remedy for this case. */
void hspv_diagnose(struct hspv_planner *p, enum hspv_code code, struct hspv_node *node,
		   const char *property, const char *format, ...) HSPV_PRINTF(5, 6);
/* The same for an area or a device of the plan, which has a path or a name but no node. */
#define hspv_diagnose_at(p, code, name, ...)                                                       \
	hspv_diagnose(p, code, &(struct hspv_node){ .path = (name) }, __VA_ARGS__)

static inline const char *hspv_path(struct hspv_planner *p, struct hspv_node *node)
{
	return hspv_node_path(&p->tree, node);
}

static inline bool hspv_is_partition(unsigned int owner)
{
	return owner < HSPV_MAX_PARTITIONS;
}

static inline uint32_t hspv_owner_bit(unsigned int owner)
{
	return hspv_is_partition(owner) ? UINT32_C(1) << owner : 0;
}

static inline struct hspv_device *hspv_device_of(struct hspv_planner *p,
						 const struct hspv_node *node)
{
	return node->role == HSPV_ROLE_OTHER && node->item ? &p->plan->devices[node->item - 1]
							   : NULL;
}

static inline bool hspv_has_sources(const struct hspv_partition *partition)
{
	uint32_t sources = 0;

	hspv_for_each(word, partition->sources, HSPV_COUNT(partition->sources))
		sources |= *word;
	return sources;
}

static inline bool hspv_is_kept(const struct hspv_planner *p, const struct hspv_prop *reference)
{
	hspv_for_each(kept, p->kept_references.at, p->kept_references.count)
		if (*kept == reference)
			return true;
	return false;
}

/* Whether @area, of a partition, is one that neither its PMP nor its DMA windows may cover. */
static inline bool hspv_is_unmapped(const struct hspv_planner *p, const struct hspv_area *area)
{
	return hspv_range_overlaps(p->instances[area->owner].unmapped, area->range);
}

/*
 * references.c. The node that cell @index of @prop points to. NULL if @prop is absent or has no
 * such cell, and NULL after an error if the cell is the phandle of no node.
 */
struct hspv_node *hspv_follow(struct hspv_planner *p, struct hspv_node *node,
			      const struct hspv_prop *prop, uint32_t index);
/* The same for a partition. Returns its index, or HSPV_NOBODY. */
uint8_t hspv_follow_partition(struct hspv_planner *p, struct hspv_node *node,
			      const struct hspv_prop *prop, uint32_t index);

#endif
