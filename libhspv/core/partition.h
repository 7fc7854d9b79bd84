/* SPDX-License-Identifier: BSD-2-Clause */
/* A partition's life cycle: partition.c changes its state, and start.c loads it. */
#ifndef HSPV_CORE_PARTITION_H
#define HSPV_CORE_PARTITION_H

#include "core/state.h"

/* Why a partition stops, and what should follow. */
struct hspv_stop {
	const char *reason, *detail; /* For the log. The second may be NULL. */
	bool restart;	  /* Wanted. It needs an image, and after a fault a restart limit too. */
	uint32_t fault;	  /* HSPV_FAULT_* */
	uint64_t address; /* Of the fault. */
};

/*
 * Disconnects the partition @owner and asks its harts to stop, which each does at the end of its
 * next trap. Any hart may call this, with no lock held. It does not wait for them.
 */
void hspv_partition_stop(struct hspv_cpu *cpu, uint8_t owner, struct hspv_stop stop);
/* Stops the partition for a fault at @address, and restarts it if its policy says so. */
void hspv_partition_fault(struct hspv_cpu *cpu, uint8_t owner, const char *reason, uint32_t fault,
			  uint64_t address);
/* Halts the hart's own partition, whose start has failed. Always returns false. */
bool hspv_partition_fail(struct hspv_cpu *cpu, const char *reason, const char *detail);
/* Takes one off the partition's @live count. The last one halts or restarts it. */
void hspv_partition_release(struct hspv_cpu *cpu, uint8_t owner);
/* Starts the partition again. The caller holds its lock, and none of its harts is live. */
void hspv_partition_start(struct hspv_cpu *cpu, uint8_t owner);
/* Calls every module's disconnect(). Returns NULL, or what has failed. */
const char *hspv_partition_disconnect(struct hspv_cpu *cpu, uint8_t owner);

/* Loads and connects the hart's partition, which then runs unless it has been stopped meanwhile. */
void hspv_partition_prepare(struct hspv_cpu *cpu, struct hspv_entry *entry);
/* Loads the partition's image, if it has one, and its tree. False if the partition stays down. */
bool hspv_partition_load(struct hspv_cpu *cpu, uint64_t *pc);
/* Copies only the tree from the plan to its slot in the guest's RAM. Returns the same. */
bool hspv_partition_load_tree(struct hspv_cpu *cpu);

/*
 * The sender of a remote fence waits for every target, so no hart of the partition may stop
 * meanwhile. Sender and stopping hart each announce themselves before they look for the other;
 * sequential consistency lets at least one of them see it. hspv_hart_leave() is the other side.
 *
 * False if a hart is stopping, and the call must be tried again later.
 */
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
