/* SPDX-License-Identifier: BSD-2-Clause */
/* Plans each hart's PMP entries. */
#ifndef HSPV_PLANNER_PMP_PMP_H
#define HSPV_PLANNER_PMP_PMP_H

#include "planner/board/board.h"

/* The stages. */
void hspv_measure_pmp(struct hspv_planner *p);
void hspv_check_locked_entries(struct hspv_planner *p);
void hspv_plan_pmp(struct hspv_planner *p);

/* Adds to @text what hspv_pmp_describe() gives. */
void hspv_describe_entry(const struct hspv_build *build, const struct hspv_plan *plan,
			 const struct hspv_partition *partition,
			 const struct hspv_pmp_entry *entries, unsigned int index,
			 struct hspv_text *text);

#endif
