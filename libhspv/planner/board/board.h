/* SPDX-License-Identifier: BSD-2-Clause */
/* The machine as its tree and SoC table describe it, without regard to the configuration. */
#ifndef HSPV_PLANNER_BOARD_BOARD_H
#define HSPV_PLANNER_BOARD_BOARD_H

#include "planner/common/module.h"

/* The stages. Those that return false have found that planning cannot go on. */
bool hspv_read_board(struct hspv_planner *p);
bool hspv_read_devices(struct hspv_planner *p);
void hspv_check_board(struct hspv_planner *p);
void hspv_read_aliases(struct hspv_planner *p);

/* board.c. The hart of a CPU node, and what a hart has found out about itself. NULL for none. */
struct hspv_hart *hspv_hart_of(struct hspv_planner *p, const struct hspv_node *node);
const struct hspv_hart_facts *hspv_probed(const struct hspv_planner *p, uint64_t hart_id);

/* devices.c. Patterns for the nodes that reset or power off the machine through another device. */
#define HSPV_RESET_NODES "syscon-reboot syscon-poweroff gpio-restart gpio-poweroff"
/* The device through which @node does so, or NULL if @node is not such a node. */
struct hspv_node *hspv_reset_target(struct hspv_planner *p, const struct hspv_node *node);

/* aliases.c. Walks the other addresses of the bytes of @original, one piece at a time in @range. */
struct hspv_alias_walk {
	struct hspv_range original, range;
	uint32_t from, to; /* Indices in hspv_planner.aliases. */
	bool below;	   /* @range lies below @original. */
};

#define hspv_for_each_alias(alias, p, of)                                                          \
	for (struct hspv_alias_walk alias = { .original = (of) }; hspv_next_alias(p, &(alias));)

bool hspv_next_alias(const struct hspv_planner *p, struct hspv_alias_walk *alias);
/* Whether @a and @b overlap, directly or through an alias. */
bool hspv_same_bytes(const struct hspv_planner *p, struct hspv_range a, struct hspv_range b);
/* Whether @set holds all of @range, at that address or at another. */
bool hspv_set_shows(const struct hspv_planner *p, const struct hspv_set *set,
		    struct hspv_range range);

/* Whether @address, which may be 0 for none, is in the first window of @device. */
bool hspv_is_at(struct hspv_planner *p, const struct hspv_device *device, uint64_t address);

#endif
