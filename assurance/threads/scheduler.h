/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Runs each hart as a thread of ThreadSanitizer's, all on one thread of the host, and switches at
 * random before the library's atomic operations. A switch orders nothing, so races are found as
 * among real threads; but a seed always gives the same run, and a spin lock costs no time slice.
 */
#ifndef THREADS_SCHEDULER_H
#define THREADS_SCHEDULER_H

#include <stdint.h>

/* Returns when @body has on every hart. Ends the program if that takes implausibly long. */
void scheduler_run(uint64_t seed, void (*body)(void));
unsigned int scheduler_hart(void);
uint32_t scheduler_pick(uint32_t bound);
unsigned long scheduler_switches(void);

/* Another hart may run here; or does, as this one has nothing to do. */
void scheduler_preempt(void);
void scheduler_yield(void);

/* A test's assertions cannot jump out of a hart's stack. */
_Noreturn void scheduler_fail(const char *what);
#define expect(condition) ((condition) ? (void)0 : scheduler_fail(#condition))

#endif
