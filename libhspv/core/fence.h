/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The sender of a remote fence waits for every target, so no hart of the partition may stop
 * meanwhile. Sender and stopping hart each announce themselves before they look for the other;
 * sequential consistency lets at least one of them see it.
 */
#ifndef HSPV_CORE_FENCE_H
#define HSPV_CORE_FENCE_H

#include "core/state.h"

/* False if a hart is stopping, and the call must be tried again later. */
static inline bool hspv_fence_begin(struct hspv_cpu *cpu)
{
	atomic_fetch_add(&cpu->guest->fences, 1);
	cpu->fencing = !atomic_load(&cpu->guest->withdrawals);
	if (!cpu->fencing)
		atomic_fetch_sub(&cpu->guest->fences, 1);
	return cpu->fencing;
}

static inline void hspv_fence_end(struct hspv_cpu *cpu)
{
	if (cpu->fencing)
		atomic_fetch_sub(&cpu->guest->fences, 1);
	cpu->fencing = false;
}

#endif
