/* SPDX-License-Identifier: BSD-2-Clause */
/* What plan.c needs of plan_places.c. @ends are the two of the link @node, in the plan's list. */
#ifndef HSPV_FEATURES_LINKS_PLAN_H
#define HSPV_FEATURES_LINKS_PLAN_H

#include "planner/claims/claims.h"

/* Gives the ends the addresses and the sources that the node asks for, if it does. */
void hspv_place_link(struct hspv_planner *p, struct hspv_node *node, struct hspv_link_end *ends);
/* Once partitions have their areas: checks that each end's owner has nothing else there. */
void hspv_check_link(struct hspv_planner *p, struct hspv_node *node,
		     const struct hspv_link_end *ends);

#endif
