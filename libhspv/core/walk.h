/* SPDX-License-Identifier: BSD-2-Clause */
/* Translates a guest's virtual address, since that is all that a trap reports. */
#ifndef HSPV_CORE_WALK_H
#define HSPV_CORE_WALK_H

#include "core/state.h"

/* Fields of mstatus. */
#define HSPV_STATUS_MPP (UINT64_C(3) << 11)
#define HSPV_STATUS_SUM (UINT64_C(1) << 18)
#define HSPV_STATUS_MXR (UINT64_C(1) << 19)
#define HSPV_STATUS_MPV (UINT64_C(1) << 39)

enum hspv_walk_result {
	HSPV_WALK_OK,
	HSPV_WALK_UNMAPPED,
	HSPV_WALK_FOREIGN, /* A table is not in the partition's RAM; @physical is its entry. */
};

/*
 * Walks Bare, Sv39, Sv48 or Sv57 for an access that needs @right, from the mode in @status. Another
 * hart may rewrite the tables meanwhile: each entry is read once, and the caller trusts nothing but
 * its own check of the result.
 */
enum hspv_walk_result hspv_walk(const struct hspv_cpu *cpu, uint64_t satp, uint64_t status,
				uint64_t address, unsigned int right, uint64_t *physical);

#endif
