/* SPDX-License-Identifier: BSD-2-Clause */
/* DMA filters: plan_masters.c finds who has each master, and plan_windows.c what it may reach. */
#ifndef HSPV_DRIVERS_DMA_PLAN_H
#define HSPV_DRIVERS_DMA_PLAN_H

#include "planner/board/board.h"

void hspv_dma_plan_windows(struct hspv_planner *p);

#endif
