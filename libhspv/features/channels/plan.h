/* SPDX-License-Identifier: BSD-2-Clause */
/* What the planning halves of links, networks and doorbells share. */
#ifndef HSPV_FEATURES_CHANNELS_PLAN_H
#define HSPV_FEATURES_CHANNELS_PLAN_H

#include "planner/claims/claims.h"
#include "planner/dtb/writer.h"

struct hspv_channel_type {
	const char *compatible; /* In the configuration. */
	uint8_t kind;		/* enum hspv_channel_kind */
	uint8_t most;		/* Of these in a system. They fill at most one page. */
	/* Optional: reads what only this kind has into the two @ends of @node. */
	void (*read)(struct hspv_planner *p, struct hspv_node *node, struct hspv_link_end *ends);
};

/* plan.c. Adds the ends of each channel of @type to the plan, in the phase HSPV_PHASE_ROUTE. */
void hspv_read_channels(struct hspv_planner *p, const struct hspv_channel_type *type);
/* The configuration's node of the channel that has @end. */
struct hspv_node *hspv_channel_node(struct hspv_planner *p, const struct hspv_link_end *end);
/* Opens the node @name of @end in its owner's tree, and writes what every kind has. */
void hspv_write_channel(struct hspv_writer *w, const struct hspv_link_end *end, const char *name,
			const char *compatible);

/* plan_places.c. Gives the two @ends the addresses and the sources that @node asks for, if any. */
void hspv_place_channel(struct hspv_planner *p, struct hspv_node *node, struct hspv_link_end *ends);
/* Once partitions have their areas: checks that the owner of @end has nothing else there. */
void hspv_check_channel_end(struct hspv_planner *p, struct hspv_node *node,
			    const struct hspv_link_end *end);

#endif
