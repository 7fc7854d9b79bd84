/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The planner's working state, which every stage shares. A stage reports all that it finds and
 * leaves out what is wrong, so that later stages can report too. An "owner" is a partition's index,
 * HSPV_FIRMWARE or HSPV_NOBODY. The "payload" is what the previous boot stage has loaded.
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

/* A region node of the configuration. */
struct hspv_region {
	struct hspv_range range; /* Empty if the region is refused, or is @whole. */
	struct hspv_node *node;
	const struct hspv_prop *devices;
	uint32_t users; /* Bitmap of the partitions that have some right to it. */
	bool mmio, shared;
	bool kept;  /* The firmware has the region, for a module. */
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
	struct hspv_set granted; /* The addresses that its regions give it. */
	struct hspv_range code;	 /* Its first executable range. */
	struct hspv_range data;	 /* Its first private writable range. */
	/* Its default entry: the start of its first executable region, past any carve-out. */
	uint64_t start;
	/*
	 * RAM that the partition reaches only through the firmware, and the spans that its PMP
	 * allows in place of that RAM.
	 */
	struct hspv_range unmapped;
	struct hspv_span substitutes[2];
	/* A module emulates these registers of the interrupt controller, so no entry opens them. */
	bool claims_trap, enables_trap;
	uint8_t remainder_rights;
	uint8_t supplies; /* enum hspv_supply: what other partitions need of its controllers. */
	/* An error has cost it a region or a hart, so errors that would follow go unreported. */
	bool regions_refused, harts_refused;
};

/* A `fixed-clock` node that stands for a foreign clock in the tree of @owner. */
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

	/* Each is NULL if the tree lacks it. @reservations is /reserved-memory. */
	struct hspv_node *config, *chosen, *cpus, *reservations, *console, *cache;
	const struct hspv_irqchip_plan_ops *irqchip; /* The driver of tree.irqchip. */
	bool has_ipis; /* That controller carries the firmware's IPIs. */
	/* The node of each hart and device of the plan, by its index there. */
	struct hspv_node **hart_nodes, **device_nodes;
	struct hspv_set ram;
	struct hspv_set rest;	  /* The RAM of the remainder. */
	struct hspv_set lost;	  /* RAM that the remainder gave up to fit its DMA masters. */
	struct hspv_set reserved; /* What /reserved-memory and /memreserve/ reserve. */
	struct hspv_set kept;	  /* The firmware's RAM and devices. */
	struct hspv_set empty;	  /* Whole granules that are known to hold nothing. */
	uint32_t virtual_sources[HSPV_MAX_SOURCES / 32]; /* Bitmap: of emulated devices. */
	uint64_t address_limit;				 /* No PMP entry can reach beyond this. */
	uint64_t firmware_top; /* Bytes at the end of the firmware's RAM that modules have taken. */
	uint64_t next_address; /* Where the previous stage would start its payload. */

	HSPV_LIST(struct hspv_range) memreserve; /* The entries of /memreserve/, in their order. */
	HSPV_LIST(struct hspv_soc_alias) aliases;
	HSPV_LIST(struct hspv_link_end) ends; /* Becomes hspv_plan.ends. */
	HSPV_LIST(struct hspv_region) regions;
	HSPV_LIST(struct hspv_area) map;
	HSPV_LIST(struct hspv_fixed_clock) clocks;
	/* Properties that refer to clocks, resets or pins which the firmware sets up and keeps. */
	HSPV_LIST(const void *) kept_references;
	struct hspv_instance *instances;
	uint8_t remainder; /* The partition that owns the remainder, or HSPV_NOBODY. */
	/* The partition that runs the payload, and so gets the board's /chosen. Or HSPV_NOBODY. */
	uint8_t payload_owner;
};

/* acknowledged.c. The stage that reads and checks `hspv,acknowledged`. */
void hspv_read_acknowledged(struct hspv_planner *p);
/* Whether an entry of @list names the warning @code at @path. */
bool hspv_is_acknowledged(const struct hspv_prop *list, const char *code, const char *path);

/*
 * diagnostic.c. Reports an error, a warning or a note about @property of @node. Either may be
 * absent: NULL and "". The format may end with HSPV_REMEDY and a remedy in place of the code's.
 */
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

/* The bit of @owner in a bitmap of partitions. The firmware and nobody have none. */
static inline uint32_t hspv_owner_bit(unsigned int owner)
{
	return hspv_is_partition(owner) ? UINT32_C(1) << owner : 0;
}

static inline bool hspv_has_sources(const struct hspv_partition *partition)
{
	uint32_t sources = 0;

	hspv_for_each(word, partition->sources, HSPV_COUNT(partition->sources))
		sources |= *word;
	return sources;
}

/* Whether the firmware sets up and keeps all that the property @reference points to. */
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

/* references.c. The plan's device for @node, or NULL if it has neither windows nor sources. */
struct hspv_device *hspv_device_of(struct hspv_planner *p, const struct hspv_node *node);
/*
 * The node that cell @index of @prop points to. NULL if @prop is absent or has no
 * such cell, and NULL after an error if the cell is the phandle of no node.
 */
struct hspv_node *hspv_follow(struct hspv_planner *p, struct hspv_node *node,
			      const struct hspv_prop *prop, uint32_t index);
/* As hspv_follow(), for the node of a partition. Returns its index, or HSPV_NOBODY. */
uint8_t hspv_follow_partition(struct hspv_planner *p, struct hspv_node *node,
			      const struct hspv_prop *prop, uint32_t index);

#endif
