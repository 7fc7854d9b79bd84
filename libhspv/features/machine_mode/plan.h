/* SPDX-License-Identifier: BSD-2-Clause */
/* The steps by which plan.c plans the M-mode guest of @owner. */
#ifndef HSPV_FEATURES_MACHINE_MODE_PLAN_H
#define HSPV_FEATURES_MACHINE_MODE_PLAN_H

#include "planner/board/board.h"

#define HSPV_MACHINE_PROPERTY "hspv,machine-mode"

/* plan_clint.c. Finds the board's CLINT registers for the guest's IDs. False after an error. */
bool hspv_find_clint(struct hspv_planner *p, uint8_t owner, struct hspv_machine_mode *machine);

/* plan_view.c. Lays out the guest's addresses, and the firmware's memory that maps them. */
void hspv_plan_view(struct hspv_planner *p, uint8_t owner, struct hspv_machine_mode *machine);

#endif
