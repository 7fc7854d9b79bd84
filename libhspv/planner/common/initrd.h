/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads `hspv,initrd`, which says where the boot loader has put one partition's initrd. */
#ifndef HSPV_PLANNER_COMMON_INITRD_H
#define HSPV_PLANNER_COMMON_INITRD_H

#include "planner/common/planner.h"

/* Empty if @owner has no such property, or if that is not an address and a size. */
struct hspv_range hspv_stated_initrd(const struct hspv_planner *p, uint8_t owner);

#endif
