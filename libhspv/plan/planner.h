/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The planner's working state, and its stages in the order in which they run. A stage reports all
 * that it finds and leaves out what is wrong, so that later ones can report too.
 */
#ifndef HSPV_PLAN_PLANNER_H
#define HSPV_PLAN_PLANNER_H

#include <hspv/features.h>
#include <hspv/plan.h>

#include "plan/codes.h"
#include "tree/tree.h"

#define HSPV_CONFIG_COMPATIBLE "opensbi,domain,config"
#define HSPV_REGION_COMPATIBLE "opensbi,domain,memregion"
#define HSPV_INSTANCE_COMPATIBLE "opensbi,domain,instance"
#define HSPV_LINK_COMPATIBLE "hspv,link"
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
	bool image; /* Of a partition, and so the firmware's. */
	bool whole; /* The whole address space: another way to say "the remainder". */
};

/* What is needed of a partition only while planning. */
struct hspv_instance {
	struct hspv_node *node;
	struct hspv_set granted; /* By its regions. */
	struct hspv_range code;	 /* Its first executable range. */
	struct hspv_range data;	 /* Its first private writable range. */
	/* Its default entry: where its first executable region starts, past what is carved out. */
	uint64_t start;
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
	struct hspv_arena *arena;
	struct hspv_tree tree;
	unsigned int errors;
	const struct hspv_prop *acknowledged;

	struct hspv_node *config, *chosen, *cpus, *reservations, *plic, *console, *cache;
	struct hspv_node **hart_nodes, **device_nodes;
	struct hspv_set ram;
	struct hspv_set rest;	  /* The RAM of the remainder. */
	struct hspv_set lost;	  /* What it gave up to fit its DMA masters. */
	struct hspv_set reserved; /* By the board, in /reserved-memory or /memreserve/. */
	struct hspv_set kept;	  /* The firmware's RAM and devices. */
	struct hspv_set empty;	  /* Known to hold nothing, in whole granules. */
	uint32_t plic_phandle;
	uint64_t address_limit;
	uint64_t next_address; /* The previous stage's. */

	HSPV_LIST(struct hspv_soc_alias) aliases;
	HSPV_LIST(struct hspv_region) regions;
	HSPV_LIST(struct hspv_area) map;
	HSPV_LIST(struct hspv_fixed_clock) clocks;
	HSPV_LIST(struct hspv_dma_filter) filters;
	HSPV_LIST(struct hspv_scratchpad) scratchpads;
	HSPV_LIST(struct hspv_link_end) link_ends;
	HSPV_LIST(const void *) kept_links; /* Properties: see hspv_is_kept(). */
	struct hspv_instance *instances;
	uint8_t remainder; /* Its owner, or HSPV_NOBODY. */
	uint8_t heir; /* The owner of @next_address, who gets the previous stage's arguments. */
};

/* plan.c. @p must be zeroed but for its plan, input and arena, and keeps the planner's state. */
enum hspv_outcome hspv_plan_run(struct hspv_planner *p);

/* acknowledged.c. Whether an entry of @list names the warning @code at @path. */
bool hspv_is_acknowledged(const struct hspv_prop *list, const char *code, const char *path);

/* diagnostic.c. The format may end with HSPV_REMEDY and a remedy for this case. */
void hspv_say(struct hspv_planner *p, enum hspv_code code, struct hspv_node *node,
	      const char *property, const char *format, ...) HSPV_PRINTF(5, 6);
void hspv_say_at(struct hspv_planner *p, enum hspv_code code, const char *path,
		 const char *property, const char *format, ...) HSPV_PRINTF(5, 6);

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

/* Whether @area, of a partition, is reached only through its pager. */
static inline bool hspv_is_paged(const struct hspv_planner *p, const struct hspv_area *area)
{
	const struct hspv_paging *paging = p->plan->partitions[area->owner].paging;

	return HSPV_WITH_PAGER && paging && hspv_range_overlaps(paging->region, area->range);
}

/* The machine, without regard to the configuration. False if planning cannot go on. */
void hspv_find_config(struct hspv_planner *p);
void hspv_read_acknowledged(struct hspv_planner *p);
bool hspv_read_board(struct hspv_planner *p);
bool hspv_read_devices(struct hspv_planner *p);
void hspv_read_plic(struct hspv_planner *p);
void hspv_find_console(struct hspv_planner *p);
void hspv_check_board(struct hspv_planner *p);

/* The configuration. */
bool hspv_check_binding(struct hspv_planner *p);
void hspv_read_aliases(struct hspv_planner *p);
void hspv_read_regions(struct hspv_planner *p);
void hspv_assign_harts(struct hspv_planner *p);
void hspv_measure_pmp(struct hspv_planner *p);
void hspv_plan_cache_ways(struct hspv_planner *p);
void hspv_keep_firmware(struct hspv_planner *p);
void hspv_plan_lifecycle(struct hspv_planner *p);
void hspv_read_paging(struct hspv_planner *p);
void hspv_grant_regions(struct hspv_planner *p);
void hspv_find_remainder(struct hspv_planner *p);
void hspv_find_dma_masters(struct hspv_planner *p);
void hspv_assign_devices(struct hspv_planner *p);
void hspv_assign_dma_masters(struct hspv_planner *p);
void hspv_assign_sources(struct hspv_planner *p);
void hspv_plan_links(struct hspv_planner *p);
void hspv_plan_nmis(struct hspv_planner *p);
void hspv_plan_dma_windows(struct hspv_planner *p);
void hspv_plan_cache_masks(struct hspv_planner *p);
void hspv_claim_remainder(struct hspv_planner *p);
void hspv_make_map(struct hspv_planner *p);
void hspv_plan_paging(struct hspv_planner *p);
void hspv_plan_guard(struct hspv_planner *p);
void hspv_choose_entries(struct hspv_planner *p);
void hspv_warn_of_parked_harts(struct hspv_planner *p);
void hspv_plan_pmp(struct hspv_planner *p);
void hspv_warn_of_hazards(struct hspv_planner *p);
void hspv_choose_console(struct hspv_planner *p);

/* The partitions' trees. */
void hspv_prune_trees(struct hspv_planner *p);
void hspv_write_tree(struct hspv_planner *p, uint8_t owner);
void hspv_place_tree(struct hspv_planner *p, uint8_t owner);

/* aliases.c. The other addresses of the bytes of @original, one piece at a time. */
struct hspv_image {
	struct hspv_range original, range;
	uint32_t from, to;
	bool below; /* @range lies below @original. */
};

#define hspv_for_each_image(image, p, of)                                                          \
	for (struct hspv_image image = { .original = (of) }; hspv_next_image(p, &(image));)

bool hspv_next_image(const struct hspv_planner *p, struct hspv_image *image);
bool hspv_same_bytes(const struct hspv_planner *p, struct hspv_range a, struct hspv_range b);
/* Whether @set holds all of @range, at that address or at another. */
bool hspv_set_shows(const struct hspv_planner *p, const struct hspv_set *set,
		    struct hspv_range range);

/* overlaps.c. Each says what two areas have in common, and the way out for that kind of pair. */
void hspv_refuse_overlap(struct hspv_planner *p, const struct hspv_area *a,
			 const struct hspv_area *b);
/* Words the remedy of a new region over @range, in the `regions` of @owner with @mask. */
void hspv_advise_region(struct hspv_planner *p, struct hspv_text *remedy, struct hspv_range range,
			bool mmio, uint8_t owner, unsigned int mask);
void hspv_report_shared_granule(struct hspv_planner *p, const struct hspv_area *window,
				const struct hspv_area *other);

/* Shared between stages. */
struct hspv_hart *hspv_hart_of(struct hspv_planner *p, const struct hspv_node *node);
/* Whether the `possible-harts` of @owner has @cpu. */
bool hspv_lists_hart(struct hspv_planner *p, uint8_t owner, const struct hspv_node *cpu);
/* The partition that the `opensbi-domain` of @cpu names and that lists it, or HSPV_NOBODY. */
uint8_t hspv_assigned_domain(struct hspv_planner *p, const struct hspv_node *cpu);
const struct hspv_hart_facts *hspv_probed(const struct hspv_planner *p, uint64_t hart_id);
void hspv_check_locked_entries(struct hspv_planner *p);
/* The node that cell @index of @prop points to. If none, says so and returns NULL. */
struct hspv_node *hspv_follow(struct hspv_planner *p, struct hspv_node *node,
			      const struct hspv_prop *prop, uint32_t index);
/* The device through which a node such as syscon-reboot acts; NULL for other nodes. */
struct hspv_node *hspv_reset_target(struct hspv_planner *p, const struct hspv_node *node);
/* Rewrites @clocks, of an owned @node, with fixed clocks for foreign ones. False if it cannot. */
bool hspv_fix_clocks(struct hspv_planner *p, const struct hspv_node *node,
		     struct hspv_prop *clocks);
/* Whether any register of @device lies in an area of @partition, which need not own it. */
bool hspv_reaches(const struct hspv_partition *partition, const struct hspv_device *device);
/* Whether @address, which may be 0 for none, is in the first window of @device. */
bool hspv_is_at(struct hspv_planner *p, const struct hspv_device *device, uint64_t address);
/* Whether a PMP entry for @area, rounded out to the granule, would open any of @range. */
bool hspv_exposes(const struct hspv_planner *p, const struct hspv_area *area,
		  struct hspv_range range);
/* Whether the firmware mediates @node bit by bit. */
bool hspv_is_guarded(struct hspv_planner *p, const struct hspv_node *node);
/* Whether the SoC's driver keeps all that @link refers to from the other partitions. */
bool hspv_is_kept(const struct hspv_planner *p, const struct hspv_prop *link);
/* The index of way mask @which of a hart, counted from 0. False if it has no more. */
bool hspv_hart_cache_mask(struct hspv_planner *p, uint32_t hart, uint32_t which, uint32_t *index);
/* Where a kernel could start in the remainder's RAM. */
uint64_t hspv_suggest_entry(const struct hspv_planner *p);
/* As hspv_follow(), for a partition. Returns its index, or HSPV_NOBODY. */
uint8_t hspv_follow_partition(struct hspv_planner *p, struct hspv_node *node,
			      const struct hspv_prop *prop, uint32_t index);
struct hspv_region *hspv_region_of(struct hspv_planner *p, const struct hspv_node *node);
/* The region of entry @index of a `regions` property, or NULL, and the rights that it has there. */
struct hspv_region *hspv_listed_region(struct hspv_planner *p, const struct hspv_prop *list,
				       uint32_t index);
uint8_t hspv_listed_rights(const struct hspv_prop *list, uint32_t index);
/* Whether @region has a byte of the device @node, or names it. */
bool hspv_in_region(struct hspv_planner *p, const struct hspv_region *region,
		    const struct hspv_node *node);

/* Claims @range for the firmware. */
void hspv_keep(struct hspv_planner *p, struct hspv_range range, const char *name,
	       enum hspv_area_kind kind);
void hspv_claim(struct hspv_planner *p, struct hspv_area area);
/* The previous stage's initrd; empty for none. */
struct hspv_range hspv_initrd(const struct hspv_planner *p);

#endif
