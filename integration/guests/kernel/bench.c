/* SPDX-License-Identifier: BSD-2-Clause */
/* Does once each thing that bench/machine_mode.py counts, between labels that it looks for. */
#include "kernel.h"

#define LABEL(name) __asm__ volatile(".globl " #name "\n" #name ":" : : : "memory")
#define CLAIM PLIC_CLAIM(MACHINE_CONTEXT(FIRST_HART))

/* The kernel sets `warm` after a round that is not counted, and the benchmark answers with `go`. */
volatile uint64_t warm, go, finished, errors;
static volatile unsigned long alarms;

void on_device_interrupt(void)
{
	uint32_t source = read32(CLAIM);

	LABEL(claimed);
	errors += source != ALARM_SOURCE;
	alarm_stop();
	write32(CLAIM, source);
	alarms++;
}

void on_exception(struct frame *frame, unsigned long cause)
{
	(void)cause;
	errors++;
	frame->pc += 4;
}

static void other_task(unsigned long task)
{
	(void)task;
	for (;;) {
		yield();
		LABEL(switched);
		tick_stop();
	}
}

static __attribute__((noinline)) void one_round(void)
{
	unsigned long ticks = self()->ticks, before = alarms;

	LABEL(before_critical);
	interrupts_off();
	interrupts_on();
	LABEL(before_nesting);
	csr_write(mstatus, interrupts_save());
	LABEL(before_others);
	csr_write(mscratch, csr_read(mscratch));
	csr_write(mie, csr_read(mie));
	csr_read(mip);
	csr_read(mtval);
	csr_read(mhartid);
	LABEL(before_vector);
	csr_write(mtvec, trap_entry);
	LABEL(before_msip);
	write32(MSIP(FIRST_HART), 0);
	LABEL(before_yield);
	yield();

	tick_start();
	LABEL(before_tick);
	wait_for_interrupt();

	LABEL(before_alarm);
	alarm_start();
	LABEL(after_alarm);
	errors += self()->ticks != ticks + 1 || alarms != before + 1;
}

void application(unsigned long a0, const void *a1)
{
	(void)a0;
	(void)a1;
	plic_enable(MACHINE_CONTEXT(FIRST_HART), ALARM_SOURCE);
	interrupts_on();
	task_create(1, other_task);
	yield();
	one_round();
	for (warm = true; !go;)
		;
	one_round();
	finished = true;
}
