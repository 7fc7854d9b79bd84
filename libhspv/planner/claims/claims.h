/* SPDX-License-Identifier: BSD-2-Clause */
/* Who owns what: harts, regions, devices and sources, and the map of all those claims. */
#ifndef HSPV_PLANNER_CLAIMS_CLAIMS_H
#define HSPV_PLANNER_CLAIMS_CLAIMS_H

#include "planner/board/board.h"

/* In a mask of `regions`, OpenSBI has the rights of M-mode in bits 0-2, and the guest's above. */
#define HSPV_MASK_SHIFT 3

/* The stages, which stages.c puts in order. */
void hspv_read_regions(struct hspv_planner *p);
void hspv_assign_harts(struct hspv_planner *p);
void hspv_keep_firmware(struct hspv_planner *p);
void hspv_grant_regions(struct hspv_planner *p);
void hspv_find_remainder(struct hspv_planner *p);
void hspv_assign_devices(struct hspv_planner *p);
void hspv_assign_sources(struct hspv_planner *p);
void hspv_claim_remainder(struct hspv_planner *p);
void hspv_make_map(struct hspv_planner *p);
void hspv_choose_entries(struct hspv_planner *p);
void hspv_warn_of_parked_harts(struct hspv_planner *p);
void hspv_warn_of_hazards(struct hspv_planner *p);
void hspv_place_tree(struct hspv_planner *p, uint8_t owner);

/* harts.c. Whether the `possible-harts` of @owner has the node @cpu. */
bool hspv_lists_hart(struct hspv_planner *p, uint8_t owner, const struct hspv_node *cpu);
/* The partition that the `opensbi-domain` of @cpu names and that lists it, or HSPV_NOBODY. */
uint8_t hspv_assigned_domain(struct hspv_planner *p, const struct hspv_node *cpu);

/*
 * regions.c. As hspv_follow(), for a region that is not the whole address space. The error for any
 * other node says that the property takes @wanted.
 */
struct hspv_region *hspv_follow_region(struct hspv_planner *p, struct hspv_node *node,
				       const struct hspv_prop *prop, uint32_t index,
				       const char *wanted);

/*
 * firmware.c. Claims @region for the firmware. If the firmware has a part of it already, this
 * reports the error @overlap and returns false.
 */
bool hspv_keep_region(struct hspv_planner *p, const struct hspv_region *region,
		      const char *overlap);

/* owners.c. Whether @region has a byte of the device @node, or names that node in `devices`. */
bool hspv_in_region(struct hspv_planner *p, const struct hspv_region *region,
		    const struct hspv_node *node);

/*
 * sources.c. Gives @owner a source that no device has, for an emulated device: @wanted, which is
 * one of the controller's, or any if that is 0. Returns 0 if there is no such source.
 */
uint32_t hspv_take_virtual_source(struct hspv_planner *p, uint8_t owner, uint32_t wanted);

/* remainder.c. Where a kernel could start in the remainder's RAM, or 0 if there is no such RAM. */
uint64_t hspv_suggest_entry(const struct hspv_planner *p);

/* map.c. Adds @area to the map, at its own address and at each of its aliases. */
void hspv_claim(struct hspv_planner *p, struct hspv_area area);

/* overlaps.c. Reports the overlap of @a and @b, with the remedy for that kind of pair. */
void hspv_refuse_overlap(struct hspv_planner *p, const struct hspv_area *a,
			 const struct hspv_area *b);
/*
 * Adds to @remedy the advice to declare a region over @range, and to list it in the `regions` of
 * @owner with @mask.
 */
void hspv_advise_region(struct hspv_planner *p, struct hspv_text *remedy, struct hspv_range range,
			bool mmio, uint8_t owner, unsigned int mask);
/* Reports that the device's @window is mediated because it shares a PMP granule with @other. */
void hspv_report_shared_granule(struct hspv_planner *p, const struct hspv_area *window,
				const struct hspv_area *other);

#endif
