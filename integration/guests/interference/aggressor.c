/* SPDX-License-Identifier: BSD-2-Clause */
/* While the victim asks for it, every hart writes each line of a buffer of its own. */
#include "experiment.h"

#define BUFFER_SIZE (1536 * KIB)

extern char start_secondary[] GUEST_LOCAL;

static unsigned long arrived;
static volatile unsigned long request;
static volatile struct {
	unsigned long obeyed;
	bool present;
} harts[GUEST_MAX_HARTS];

static void lap(volatile uint8_t *buffer)
{
	mark_section(1);
	for (size_t at = 0; at < BUFFER_SIZE; at += CACHE_LINE)
		buffer[at] = (uint8_t)at;
	mark_section(0);
}

/* The firmware refuses the harts of other partitions. */
static unsigned long start_others(unsigned long self)
{
	unsigned long count = 1;

	for (unsigned long hart = 0; hart < GUEST_MAX_HARTS; hart++)
		if (hart != self &&
		    !sbi_call(SBI_HSM, SBI_HSM_START, hart, (uintptr_t)start_secondary, 0).error)
			count++;
	return count;
}

/* Passes one victim's request on to all `count` harts, and their answer back. */
static void relay(unsigned long count)
{
	static size_t turn;
	unsigned long wanted, obeying = 0;

	for (size_t tried = 0; tried < GUEST_MAX_HARTS && !ORDERS[turn].request; tried++)
		turn = (turn + 1) % GUEST_MAX_HARTS;
	request = wanted = ORDERS[turn].request;
	for (size_t hart = 0; hart < GUEST_MAX_HARTS; hart++)
		obeying += harts[hart].present && harts[hart].obeyed == wanted;
	if (obeying == count) {
		ORDERS[turn].harts = count;
		fence();
		ORDERS[turn].obeyed = wanted;
	}
}

void guest_main(unsigned long hart, const void *argument)
{
	unsigned long rank = __atomic_fetch_add(&arrived, 1, __ATOMIC_SEQ_CST);
	unsigned long count = rank ? 0 : start_others(hart);
	uint8_t *buffer = (uint8_t *)free_ram() + hart * BUFFER_SIZE;

	(void)argument;
	/* The page holds whatever it did before the reset. A real victim asks again. */
	for (size_t slot = 0; !rank && slot < GUEST_MAX_HARTS; slot++)
		ORDERS[slot].request = 0;
	lap(buffer); /* so that a trace is complete before the victim has its first answer */
	harts[hart].present = true;
	for (;;) {
		unsigned long seen = request;

		if (seen & 1)
			lap(buffer);
		else
			nap();
		harts[hart].obeyed = seen;
		if (!rank)
			relay(count);
	}
}

void guest_trap(unsigned long ra)
{
	(void)ra;
	give_up("a trap");
}
