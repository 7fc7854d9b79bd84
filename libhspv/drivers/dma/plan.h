/* SPDX-License-Identifier: BSD-2-Clause */
/* The planning of DMA filters: plan_masters.c finds who has each master, and then its windows. */
#ifndef HSPV_DRIVERS_DMA_PLAN_H
#define HSPV_DRIVERS_DMA_PLAN_H

#include "planner/board/board.h"

void hspv_dma_plan_windows(struct hspv_planner *p);

#endif
