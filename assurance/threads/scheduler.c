/* SPDX-License-Identifier: BSD-2-Clause */
#include "scheduler.h"

#include <sanitizer/tsan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#include "support/machine.h"
#include "support/random_system.h"

#define HOST MACHINE_HARTS
#define MAX_SWITCHES 2000000 /* In one run. */

static struct thread {
	ucontext_t context;
	void *fiber;
	uint32_t speed; /* Its share of the switches; 0 once it has finished. */
	_Alignas(16) char stack[0x10000];
} threads[MACHINE_HARTS + 1];

static unsigned int current = HOST;
static uint64_t first_seed, state;
static uint32_t burst; /* The mean number of chances that pass between two switches. */
static unsigned long switches, limit;
static void (*hart_body)(void);

unsigned int scheduler_hart(void)
{
	return current;
}

uint32_t scheduler_pick(uint32_t bound)
{
	return random_below(&state, bound);
}

unsigned long scheduler_switches(void)
{
	return switches;
}

void scheduler_fail(const char *what)
{
	(void)fprintf(stderr, "seed %lu, hart %u: expected %s\n", first_seed, current, what);
	_Exit(EXIT_FAILURE);
}

static void switch_to(unsigned int next)
{
	struct thread *last = &threads[current];

	if (next == current)
		return;
	current = next;
	__tsan_switch_to_fiber(threads[next].fiber, __tsan_switch_to_fiber_no_sync);
	expect(!swapcontext(&last->context, &threads[next].context));
}

void scheduler_yield(void)
{
	uint32_t sum = 0, lot;
	unsigned int next = 0;

	if (++switches > limit)
		scheduler_fail("the run to end, but a hart waits for ever");
	hspv_for_each(thread, threads, MACHINE_HARTS)
		sum += thread->speed;
	for (lot = scheduler_pick(sum); next < HOST && lot >= threads[next].speed; next++)
		lot -= threads[next].speed;
	switch_to(next);
}

void scheduler_preempt(void)
{
	if (current != HOST && !scheduler_pick(burst))
		scheduler_yield();
}

/* What the host did before a run comes before all of it, and what it does afterwards after. */
static void run_hart(void)
{
	for (;;) {
		__tsan_acquire(&threads[HOST]);
		hart_body();
		__tsan_release(&threads[current]);
		threads[current].speed = 0;
		scheduler_yield();
	}
}

static void create(struct thread *thread)
{
	thread->fiber = __tsan_create_fiber(0);
	expect(!getcontext(&thread->context));
	thread->context.uc_stack =
		(stack_t){ .ss_sp = thread->stack, .ss_size = sizeof(thread->stack) };
	makecontext(&thread->context, run_hart, 0);
}

void scheduler_run(uint64_t seed, void (*body)(void))
{
	first_seed = state = seed;
	hart_body = body;
	burst = 2U << scheduler_pick(5);
	limit = switches + MAX_SWITCHES;
	threads[HOST].fiber = __tsan_get_current_fiber();
	hspv_for_each(thread, threads, MACHINE_HARTS) {
		if (!thread->fiber)
			create(thread);
		thread->speed = 1U << scheduler_pick(4);
	}
	__tsan_release(&threads[HOST]);
	scheduler_yield();
	hspv_for_each(thread, threads, MACHINE_HARTS)
		__tsan_acquire(thread);
}

/* The linker sends the instrumented library's atomic operations through these. */
#define WRAP(type, name, parameters, arguments)                                                    \
	type __real___tsan_atomic##name parameters;                                                \
	type __wrap___tsan_atomic##name parameters;                                                \
	type __wrap___tsan_atomic##name parameters                                                 \
	{                                                                                          \
		scheduler_preempt();                                                               \
		return __real___tsan_atomic##name arguments;                                       \
	}
#define WRAP_LOAD(bits) WRAP(uint##bits##_t, bits##_load, (void *at, int order), (at, order))
#define WRAP_CHANGE(bits, name)                                                                    \
	WRAP(uint##bits##_t, bits##_##name, (void *at, uint##bits##_t value, int order),           \
	     (at, value, order))
#define WRAP_STORE(bits)                                                                           \
	void __real___tsan_atomic##bits##_store(void *at, uint##bits##_t value, int order);        \
	void __wrap___tsan_atomic##bits##_store(void *at, uint##bits##_t value, int order);        \
	void __wrap___tsan_atomic##bits##_store(void *at, uint##bits##_t value, int order)         \
	{                                                                                          \
		scheduler_preempt();                                                               \
		__real___tsan_atomic##bits##_store(at, value, order);                              \
	}

WRAP_LOAD(8)
WRAP_LOAD(32)
WRAP_LOAD(64)
WRAP_STORE(8)
WRAP_STORE(32)
WRAP_STORE(64)
WRAP_CHANGE(32, exchange)
WRAP_CHANGE(32, fetch_add)
WRAP_CHANGE(32, fetch_sub)
WRAP_CHANGE(32, fetch_or)
WRAP_CHANGE(32, fetch_and)
