/* SPDX-License-Identifier: BSD-2-Clause */
/* What a partition's OS may do with its RAM: use it for anything, or hold a pool in it. */
#ifndef HSPV_PLANNER_DTB_MEMORY_H
#define HSPV_PLANNER_DTB_MEMORY_H

#include "planner/dtb/dtb.h"

/* Whether @area, of @partition, is memory that an OS may use for anything. */
bool hspv_is_ordinary(const struct hspv_partition *partition, const struct hspv_area *area);

/* Whether @node, a child of /reserved-memory, is memory that an OS allocates from. */
bool hspv_is_pool(const struct hspv_node *node);

/* Entry @index of its `alloc-ranges`. False if it has no such entry. */
bool hspv_pool_range(const struct hspv_node *node, uint32_t index, struct hspv_range *range);

/* The largest part of @within that can hold the pool @node in @partition. A pool is one range. */
struct hspv_range hspv_pool_part(const struct hspv_partition *partition,
				 const struct hspv_node *node, struct hspv_range within);

#endif
