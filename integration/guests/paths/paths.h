/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The paths guest is the probe guest with more operations: those that exercise the firmware's fast
 * paths, in loops that need no test to keep up. harness/paths.py is the test's side.
 */
#ifndef PATHS_H
#define PATHS_H

#include "../lib/guest.h"
#include "../lib/sbi.h"

#define SBI_IPI 0x735049
#define SBI_LEGACY_SET_TIMER 0
#define SBI_LEGACY_SEND_IPI 4
#define SBI_LEGACY_FENCE_I 5
#define SIP_SOFTWARE 0x2UL
#define NEVER (~0UL)
#define PAGE_SIZE 4096UL

GUEST_LOCAL void count_event(void);
/* An SBI call between two labels, for the emulator's log. */
GUEST_LOCAL struct sbi_result op_marked_ecall(uint64_t a0, uint64_t a1, uint64_t a2, uint64_t a3,
					      uint64_t a4, uint64_t a5, uint64_t function,
					      uint64_t extension);

static inline void set_timer(uint64_t time)
{
	sbi_call(SBI_TIME, SBI_TIME_SET, time, 0, 0);
}

/* Makes the local software event add 1 to `count`. */
static inline void count_events(volatile uint64_t *count)
{
	sbi_call(SBI_SSE, SBI_SSE_REGISTER, SBI_SSE_SOFTWARE_EVENT, (uintptr_t)count_event,
		 (uintptr_t)count);
	sbi_call(SBI_SSE, SBI_SSE_ENABLE, SBI_SSE_SOFTWARE_EVENT, 0, 0);
	sbi_call(SBI_SSE, SBI_SSE_UNMASK, 0, 0, 0);
}

#endif
