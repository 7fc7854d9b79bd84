/* SPDX-License-Identifier: BSD-2-Clause */
/* Page-table entries of Sv39, Sv48 and Sv57, from the RISC-V privileged specification. */
#ifndef HSPV_BASE_PTE_H
#define HSPV_BASE_PTE_H

#include <hspv/range.h>

#define HSPV_SV39_MODE (UINT64_C(8) << 60) /* In satp. */
#define HSPV_SV39_ENTRIES 512U
#define HSPV_SV39_END (UINT64_C(1) << 38) /* Addresses below this can map to themselves. */

#define HSPV_PTE_VALID UINT64_C(0x001)
#define HSPV_PTE_RIGHTS(rights) ((uint64_t)(rights) << 1)
#define HSPV_PTE_USER UINT64_C(0x010)
#define HSPV_PTE_ACCESSED_DIRTY UINT64_C(0x0c0)
#define HSPV_PTE_ADDRESS(address) ((address) >> 2)
/* The address in an entry. The ten bits above its page number are attributes or reserved. */
#define HSPV_PTE_TARGET(entry) ((entry) << 10 >> 20 << 12)

/* Whether one Sv39 table, of any level, can map just @range. */
static inline bool hspv_is_table_range(struct hspv_range range)
{
	uint64_t size = hspv_range_size(range);

	return (size == 1U << 21 || size == 1U << 30 || size == 2 * HSPV_SV39_END) &&
	       range.base % size == 0;
}

#endif
