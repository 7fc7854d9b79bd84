/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Runs a script that was put in its RAM before the start, so that a run repeats exactly. A step
 * calls a leaf function of this image on one hart, at a set time.
 */
#include "../lib/guest.h"
#include "../lib/sbi.h"

#define MAX_STEPS 256
#define SSTATUS_SPIE 0x20UL
#define SSTATUS_SPP 0x100UL

/* bench/meter mirrors this layout. */
struct step {
	uint64_t function; /* 0 ends the script */
	uint64_t hart;
	uint64_t time; /* 0 is at once, and needs no timer */
	uint64_t args[8];
	/* Written by the guest. */
	uint64_t begun;
	uint64_t a0, a1, cause;
};

struct result {
	uint64_t a0, a1;
};

typedef struct result (*operation_t)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
				     uint64_t, uint64_t);

static volatile struct {
	uint64_t satp;
	uint64_t sbi_timer; /* whether to sleep through the firmware, as a hart without Sstc must */
	struct step steps[MAX_STEPS];
} script GUEST_STATUS;

static volatile struct step *current[GUEST_MAX_HARTS];

/* Ends the step's function, in S-mode and with interrupts off. */
void guest_trap(unsigned long ra)
{
	current[this_hart()]->cause = csr_read(scause);
	csr_write(sepc, ra);
	csr_set(sstatus, SSTATUS_SPP);
	csr_clear(sstatus, SSTATUS_SPIE);
}

/* The interrupt stays pending, and ends any suspend. */
static void sleep_until(uint64_t time)
{
	if (script.sbi_timer)
		sbi_call(SBI_TIME, SBI_TIME_SET, time, 0, 0);
	else
		csr_write(stimecmp, time);
	csr_set(sie, SIE_TIMER);
	for (uint64_t pending = csr_read(sip); !(pending & SIE_TIMER); pending = csr_read(sip))
		wait_for_interrupt();
}

static void run(volatile struct step *step)
{
	const volatile uint64_t *a = step->args;
	struct result result;

	if (step->time)
		sleep_until(step->time);
	current[this_hart()] = step;
	/* The meter sees this addition. */
	__atomic_fetch_add((volatile uint32_t *)&step->begun, 1, __ATOMIC_SEQ_CST);
	result = ((operation_t)step->function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
	step->a0 = result.a0;
	step->a1 = result.a1;
}

/* A hart that is started again goes on where it was. */
void guest_main(unsigned long hart, const void *argument)
{
	(void)argument;
	csr_write(satp, script.satp);
	__asm__ volatile("sfence.vma" : : : "memory");
	for (volatile struct step *step = script.steps; step->function; step++)
		if (step->hart == hart && !step->begun)
			run(step);
	csr_write(sie, 0);
}
