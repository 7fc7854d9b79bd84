/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes each partition's device tree from the system's. */
#ifndef HSPV_PLANNER_DTB_DTB_H
#define HSPV_PLANNER_DTB_DTB_H

#include "planner/board/board.h"

/* The stages: the first decides what every tree has, and the second writes one. */
void hspv_prune_trees(struct hspv_planner *p);
void hspv_write_tree(struct hspv_planner *p, uint8_t owner);

/* Rewrites @clocks, of an owned @node, with fixed clocks for foreign ones. False if it cannot. */
bool hspv_fix_clocks(struct hspv_planner *p, const struct hspv_node *node,
		     struct hspv_prop *clocks);

#endif
