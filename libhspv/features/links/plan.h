/* SPDX-License-Identifier: BSD-2-Clause */
/* What plan.c needs of plan_places.c. The ends are in the plan's list, and @node is their link. */
#ifndef HSPV_FEATURES_LINKS_PLAN_H
#define HSPV_FEATURES_LINKS_PLAN_H

#include "planner/claims/claims.h"

/* Gives the two @ends the addresses and the sources that the node asks for, if it does. */
void hspv_place_link(struct hspv_planner *p, struct hspv_node *node, struct hspv_link_end *ends);
/* Once partitions have their areas: checks that the owner of @end has nothing else there. */
void hspv_check_link_end(struct hspv_planner *p, struct hspv_node *node,
			 const struct hspv_link_end *end);

#endif
