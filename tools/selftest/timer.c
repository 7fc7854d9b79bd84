/* SPDX-License-Identifier: BSD-2-Clause */
/* The hart's clock and its timer interrupt. */
#include "base/sbi.h"
#include "probe.h"

#define TIMER_LINE 5
#define TIMER_CAUSE (UINT64_C(1) << 63 | TIMER_LINE)
#define NAP_MS 20
/* An emulator on a busy host can be seconds late. */
#define PATIENCE_MS 10000
#define MAX_READS_IN_A_TICK 10000000

static uint64_t now(void)
{
	uint64_t time;

	__asm__ volatile("rdtime %0" : "=r"(time));
	return time;
}

uint64_t time_after(uint64_t milliseconds)
{
	return now() + milliseconds * table.timebase / 1000;
}

bool has_passed(uint64_t time)
{
	return now() >= time;
}

static void set_timer(uint64_t time)
{
	if (sbi(HSPV_SBI_TIME, 0, time, 0).error)
		fail("cannot set its timer");
	__asm__ volatile("csrw sie, %0" : : "r"(1UL << TIMER_LINE));
}

void nap(void)
{
	set_timer(time_after(NAP_MS));
	__asm__ volatile("wfi");
}

void check_timer(void)
{
	uint64_t start = now(), due, deadline, cause;

	for (unsigned int reads = 0; now() == start; reads++)
		if (reads == MAX_READS_IN_A_TICK)
			fail("finds that `time` stands still");
	due = time_after(NAP_MS);
	deadline = time_after(PATIENCE_MS);
	set_timer(due);
	while (!(cause = try_interrupt().cause))
		if (has_passed(deadline))
			fail("takes no timer interrupt");
	if (cause != TIMER_CAUSE)
		fail("takes trap 0x%lx in place of its timer interrupt", cause);
	if (!has_passed(due))
		fail("takes its timer interrupt early");
}
