/* SPDX-License-Identifier: BSD-2-Clause */
/* Harts that fence and interrupt each other at once. A lost request leaves one waiting for ever. */
#include "paths.h"

#define FENCE_FORMS 3

/* harness/paths.py mirrors this layout. Each hart writes only its own. */
static volatile struct {
	uint64_t sent, done; /* rounds */
	uint64_t events, unsent_events, errors, stale, visits;
} storm[GUEST_MAX_HARTS] GUEST_STATUS;

#define each_hart(hart, mask)                                                                      \
	for (unsigned long hart = 0; hart < GUEST_MAX_HARTS; hart++)                               \
		if ((mask) >> hart & 1)

/* A page whose mapping one hart changes at each round. It then holds the round's number. */
struct window {
	volatile uint64_t *entry;
	const volatile uint64_t *address;
	volatile uint64_t *frames; /* two pages */
};

GUEST_LOCAL void stop_hart(void);
void op_storm(uint64_t players, uint64_t bystanders, uint64_t rounds, uint64_t nap);
void op_remap(uint64_t players, const struct window *windows, uint64_t rounds, uint64_t nap,
	      uint64_t start, uint64_t size, uint64_t function, uint64_t asid);

static void check(struct sbi_result result)
{
	storm[this_hart()].errors += !!result.error;
}

/* Spinning would starve the other harts of an emulator on a small host. */
static void sleep(uint64_t ticks)
{
	set_timer(csr_read(time) + ticks);
	csr_write(sie, SIE_TIMER);
	wait_for_interrupt();
	csr_write(sie, 0);
}

static void take_ipi(void)
{
	csr_write(sie, SIP_SOFTWARE);
	for (uint64_t sip = csr_read(sip); !(sip & SIP_SOFTWARE); sip = csr_read(sip))
		wait_for_interrupt();
	csr_clear(sip, SIP_SOFTWARE);
	__sync_synchronize();
}

static uint64_t least(uint64_t players, bool done)
{
	uint64_t round = NEVER;

	each_hart(hart, players)
	{
		uint64_t own = done ? storm[hart].done : storm[hart].sent;

		round = own < round ? own : round;
	}
	__sync_synchronize();
	return round;
}

static void end_round(uint64_t players, uint64_t round, uint64_t nap)
{
	__sync_synchronize();
	storm[this_hart()].done = round;
	while (least(players, true) < round)
		sleep(nap);
}

/* One of the current fences or the legacy ones, which go by OpenSBI's queues. */
static void fence(uint64_t harts, uint64_t choice)
{
	uint64_t form = choice % FENCE_FORMS;

	if (choice / FENCE_FORMS % 3)
		check(op_marked_ecall(harts, 0, PAGE_SIZE, PAGE_SIZE, 1, 0, form, SBI_RFENCE));
	else
		check(op_marked_ecall((uintptr_t)&harts, PAGE_SIZE, PAGE_SIZE, 1, 0, 0, 0,
				      SBI_LEGACY_FENCE_I + form));
}

/*
 * In each round every player interrupts the others, and wakes only by their interrupts. No round
 * starts before the last has ended, so a later interrupt cannot make up for a lost one. Some calls
 * also name the `bystanders`. One that is stopped is started, and stops again at once.
 */
void op_storm(uint64_t players, uint64_t bystanders, uint64_t rounds, uint64_t nap)
{
	uint64_t self = this_hart(), others = players & ~(1UL << self), random = self + 1;

	count_events(&storm[self].events);
	end_round(players, 1, nap);
	for (uint64_t round = 2; round <= rounds + 1; round++) {
		uint64_t named;

		random = random * 6364136223846793005UL + 1442695040888963407UL;
		named = others | (random >> 57 & 3 ? bystanders : 0);
		each_hart(hart, bystanders) storm[self].visits +=
			!sbi_call(SBI_HSM, SBI_HSM_START, hart, (uintptr_t)stop_hart, 0).error;
		fence(named | (random >> 62 & 1) << self, random >> 40);
		/* Counted apart, as a restart may stop the target before it stops this hart. */
		each_hart(hart, others & -others) storm[self].unsent_events +=
			!!sbi_call(SBI_SSE, SBI_SSE_INJECT, SBI_SSE_SOFTWARE_EVENT, hart, 0).error;
		storm[self].sent = round;
		__sync_synchronize();
		check(random >> 60 & 3 ? sbi_call(SBI_IPI, 0, named, 0, 0)
				       : sbi_call(SBI_LEGACY_SEND_IPI, 0, (uintptr_t)&named, 0, 0));
		if (random >> 59 & 1)
			fence(named, random >> 32);
		do
			take_ipi();
		while (least(others, false) < round);
		end_round(players, round, nap);
	}
}

/*
 * In each round every player moves its own window and fences all players. Then each reads all
 * windows, which also keeps them in its TLB. `start` is an offset from the window, unless `size`
 * is 0. A `function` that the firmware does not know shows what happens without a fence.
 */
void op_remap(uint64_t players, const struct window *windows, uint64_t rounds, uint64_t nap,
	      uint64_t start, uint64_t size, uint64_t function, uint64_t asid)
{
	const struct window *own = &windows[this_hart()];

	start += size ? (uintptr_t)own->address : 0;
	for (uint64_t round = 1; round <= rounds; round++) {
		volatile uint64_t *frame = own->frames + round % 2 * PAGE_SIZE / 8;

		if (own->entry) {
			*frame = round;
			*own->entry = (uintptr_t)frame >> 2 | (*own->entry & 0x3ff);
			__sync_synchronize();
			check(op_marked_ecall(players, 0, start, size, asid, 0, function,
					      SBI_RFENCE));
		}
		end_round(players, 2 * round - 1, nap);
		each_hart(hart, players) if (windows[hart].entry) storm[this_hart()].stale +=
			*windows[hart].address != round;
		end_round(players, 2 * round, nap);
	}
}
