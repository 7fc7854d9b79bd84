/* SPDX-License-Identifier: BSD-2-Clause */
/* Sets the timer and watches its interrupt, alone and under a watchdog. Times are in ticks. */
#include "paths.h"

#define FED_TIMERS 50
#define WARNINGS 3

/* test_fast_paths_timers.py mirrors this layout. */
static volatile struct {
	uint64_t interval; /* Written by the test. */
	uint64_t timers, early, latest;
	uint64_t warnings, warned_after[WARNINGS];
	uint64_t lived; /* since the last feed */
} watch GUEST_STATUS;

static uint64_t origin;

void op_origin(void);
struct sbi_result op_set_timer_at(uint64_t time, uint64_t extension);
uint64_t op_watch_timer(uint64_t end);
void watched(volatile uint64_t *watchdog);

/* The next two operations count time from here. */
void op_origin(void)
{
	origin = csr_read(time);
}

struct sbi_result op_set_timer_at(uint64_t time, uint64_t extension)
{
	return sbi_call(extension, 0, origin + time, 0, 0);
}

/* Returns when the interrupt was first pending, or NEVER if it was not by `end`. */
uint64_t op_watch_timer(uint64_t end)
{
	for (;;) {
		bool pending = csr_read(sip) & SIE_TIMER;
		uint64_t now = csr_read(time) - origin;

		if (pending || now >= end)
			return pending ? now : NEVER;
	}
}

static void feed(volatile uint64_t *watchdog)
{
	op_origin();
	*watchdog = 0;
}

/* Lets one timer go off. With a `watchdog`, it feeds that while the timer runs. */
static void tick(volatile uint64_t *watchdog)
{
	uint64_t due = csr_read(time) + watch.interval, seen;

	set_timer(due);
	if (watchdog)
		feed(watchdog);
	seen = op_watch_timer(NEVER) + origin;
	watch.timers++;
	if (seen < due)
		watch.early++;
	else if (seen - due > watch.latest)
		watch.latest = seen - due;
}

/* Keeps the timer beyond the watchdog's period, so that only the watchdog can want an interrupt. */
static void put_off(void)
{
	set_timer(csr_read(time) + 100000 * watch.interval);
	watch.early += !!(csr_read(sip) & SIE_TIMER);
}

/* Lets the watchdog warn three times, and then bite, under three uses of the timer. */
void watched(volatile uint64_t *watchdog)
{
	count_events(&watch.warnings);
	for (int i = 0; i < FED_TIMERS; i++)
		tick(watchdog);
	for (uint64_t i = 0; i < WARNINGS; i++) {
		feed(watchdog);
		while (watch.warnings == i && csr_read(time) - origin < 1000 * watch.interval)
			i % 2 ? put_off() : tick(NULL);
		watch.warned_after[i] = csr_read(time) - origin;
	}
	for (;; watch.lived = csr_read(time) - origin)
		set_timer(0);
}
