/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes each partition's device tree from the system's. */
#ifndef HSPV_PLANNER_DTB_DTB_H
#define HSPV_PLANNER_DTB_DTB_H

#include "planner/board/board.h"

/* The stages. The first decides what each tree has, and the second writes the tree of @owner. */
void hspv_prune_trees(struct hspv_planner *p);
void hspv_write_tree(struct hspv_planner *p, uint8_t owner);

/*
 * clocks.c. Rewrites @clocks, a property of the owned @node, with a fixed clock in place of each
 * foreign one. False if a rate is not known.
 */
bool hspv_fix_clocks(struct hspv_planner *p, const struct hspv_node *node,
		     struct hspv_prop *clocks);

/* memory.c. Whether @area, of @partition, is memory that an OS may use for anything. */
bool hspv_is_ordinary(const struct hspv_partition *partition, const struct hspv_area *area);

/* Whether @node, a child of /reserved-memory, is memory that an OS allocates from. */
bool hspv_is_pool(const struct hspv_node *node);

/* Entry @index of the `alloc-ranges` of the pool @node. False if it has no such entry. */
bool hspv_pool_range(const struct hspv_node *node, uint32_t index, struct hspv_range *range);

/* The largest part of @within that can hold the pool @node in @partition. A pool is one range. */
struct hspv_range hspv_pool_part(const struct hspv_partition *partition,
				 const struct hspv_node *node, struct hspv_range within);

#endif
