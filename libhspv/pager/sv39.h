/* SPDX-License-Identifier: BSD-2-Clause */
/* The pager's page tables. */
#ifndef HSPV_PAGER_SV39_H
#define HSPV_PAGER_SV39_H

#include <stdint.h>

#define HSPV_SV39_MODE (UINT64_C(8) << 60)
#define HSPV_SV39_ENTRIES 512U
#define HSPV_SV39_END (UINT64_C(1) << 38) /* Of the addresses that can map to themselves. */

#define HSPV_PTE_VALID UINT64_C(0x001)
#define HSPV_PTE_RIGHTS(rights) ((uint64_t)(rights) << 1)
/* Accessed and dirty. Always set, as the hart may not write the tables. */
#define HSPV_PTE_LEAF UINT64_C(0x0c0)
#define HSPV_PTE_ADDRESS(address) ((address) >> 2)
#define HSPV_PTE_TARGET(entry) ((entry) >> 10 << 12)

#endif
