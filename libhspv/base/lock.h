/* SPDX-License-Identifier: BSD-2-Clause */
/* A ticket lock: first come, first served, so a wait is bounded by those already in the queue. */
#ifndef HSPV_BASE_LOCK_H
#define HSPV_BASE_LOCK_H

#include <stdatomic.h>

/* A load that is ordered with nothing. */
#define HSPV_RELAXED(object) atomic_load_explicit(&(object), memory_order_relaxed)

/* Orders all accesses, to devices too, which C's fences need not. */
static inline void hspv_fence_io(void)
{
#ifdef __riscv
	__asm__ volatile("fence" ::: "memory");
#endif
}

struct hspv_lock {
	atomic_uint next, serving;
};

static inline void hspv_lock(struct hspv_lock *lock)
{
	unsigned int ticket = atomic_fetch_add(&lock->next, 1);

	while (atomic_load_explicit(&lock->serving, memory_order_acquire) != ticket)
		;
}

static inline void hspv_unlock(struct hspv_lock *lock)
{
	atomic_fetch_add(&lock->serving, 1);
}

#endif
