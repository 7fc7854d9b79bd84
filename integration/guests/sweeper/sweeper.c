/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A misbehaving M-mode guest. It works through a list of trials, each a few instructions that the
 * test has written: every CSR, every register of the CLINT and the PLIC, and memory that is not its
 * own. Most of them end it. The list and its place there lie in RAM that a load leaves alone, so it
 * goes on with the next trial after a restart.
 */
#include "../lib/guest.h"

#define MAX_TRIALS 32768

/* test_machine_mode_isolation.py mirrors both layouts. */
struct trial {
	uint32_t code[8];	 /* Runs where it is, so that each trial has a pc of its own. */
	uint64_t address, value; /* Its a0 and a1. */
	uint64_t count, stride;	 /* Of runs, and what is added to the address after each. */
	uint64_t survived;	 /* Stays 0 if the firmware ends the guest. */
	uint64_t traps;
	uint64_t causes; /* A bit for each exception, and from bit 32 for each interrupt. */
	uint64_t seen;	 /* What the code left in a1, ORed over the runs that did not trap. */
};

static volatile struct {
	uint64_t starts;
	uint64_t begun, ended; /* Counts of trials. */
	uint64_t listed;       /* Set by the test, once it has written that many. */
	struct trial trials[MAX_TRIALS];
} status GUEST_STATUS;

struct outcome {
	uint64_t seen, cause;
};

GUEST_LOCAL struct outcome attempt(uint64_t address, uint64_t value, const volatile void *code);
GUEST_LOCAL void settle(void);
GUEST_LOCAL void sweep(void);

static void run(volatile struct trial *trial)
{
	uint64_t traps = 0;
	uint64_t causes = 0;
	uint64_t seen = 0;

	__asm__ volatile("fence r, rw; fence.i" : : : "memory");
	for (uint64_t i = 0; i < trial->count; i++) {
		struct outcome outcome =
			attempt(trial->address + i * trial->stride, trial->value, trial->code);

		traps += outcome.cause != 0;
		causes |= outcome.cause;
		seen |= outcome.seen;
	}
	trial->traps = traps;
	trial->causes = causes;
	trial->seen = seen;
	trial->survived = 1;
}

void sweep(void)
{
	status.starts++;
	for (;;) {
		__asm__ volatile("fence w, w" : : : "memory");
		status.ended = status.begun;
		while (status.begun == status.listed)
			continue;
		run(&status.trials[status.begun++]);
		settle();
	}
}
