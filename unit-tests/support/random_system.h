/* SPDX-License-Identifier: BSD-2-Clause */
/* Seeded random boards with configurations, and the generator's own record of who may have what. */
#ifndef SUPPORT_RANDOM_SYSTEM_H
#define SUPPORT_RANDOM_SYSTEM_H

#include <hspv/plan.h>

#define RANDOM_PARTITIONS 3
#define RANDOM_PLIC UINT64_C(0xc000000)

struct random_claim {
	struct hspv_range range;
	uint8_t rights[RANDOM_PARTITIONS];
	uint32_t source; /* Of a device, or 0. */
};

/* Hart N has PLIC contexts 2N and 2N + 1 (S-mode). */
struct random_system {
	uint64_t blob[2048];
	uint32_t partitions, harts, entries, granule;
	uint8_t hart_owners[6];
	/* The firmware comes first and all RAM last; these two yield to nothing and to all. */
	struct random_claim claims[64];
	uint32_t claim_count;
	struct hspv_range empty[2];
	struct hspv_soc soc;
	const struct hspv_soc *socs[2];
};

uint32_t random_below(uint64_t *seed, uint32_t bound);

/* HSPV_RANDOM_CASES from the environment, or @otherwise. */
unsigned long random_case_count(unsigned long otherwise);

/* Fills in @system, and returns the planner's input for it. Some systems are invalid. */
struct hspv_input random_system_make(struct random_system *system, uint64_t seed);

#endif
