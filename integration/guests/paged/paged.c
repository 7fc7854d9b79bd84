/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Prints a sum that depends on all the code and data of 1 MiB, after each of three passes: one
 * undisturbed, one under timer interrupts, and one whose handler reads pages of its own choice.
 */
#include "paged.h"

#include "../lib/guest.h"
#include "../lib/sbi.h"

#define WORDS ((PAGE_SIZE - SHEET_CODE_SIZE) / 8)

struct sheet {
	char code[SHEET_CODE_SIZE];
	uint64_t words[WORDS];
};

/* layout.S knows the offsets. */
struct timer {
	uint64_t period, ticks, roams;
};

extern GUEST_LOCAL struct sheet sheets[SHEETS];
extern GUEST_LOCAL volatile struct timer timer;

/* @step is coprime to SHEETS. Every second sheet that it comes to stays clean. */
static uint64_t pass(uint64_t sum, unsigned int step)
{
	for (unsigned int i = 0; i < SHEETS; i++) {
		struct sheet *sheet = &sheets[i * step % SHEETS];

		sum = ((uint64_t(*)(uint64_t))(uintptr_t)sheet->code)(sum);
		for (size_t word = 0; word < WORDS; word++) {
			sum = (sum ^ sum >> 29 ^ sheet->words[word]) * 0x9e3779b97f4a7c15;
			if (i % 2)
				sheet->words[word] = sum;
		}
	}
	return sum;
}

/* The argument is the timer's period. */
void guest_main(unsigned long hart, const void *argument)
{
	uint64_t sum = pass(hart, 1);

	print("quiet: sum %lx\n", sum);
	timer.period = (uintptr_t)argument;
	sbi_call(SBI_TIME, SBI_TIME_SET, 0, 0, 0);
	csr_set(sie, SIE_TIMER);
	csr_set(sstatus, SSTATUS_SIE);
	sum = pass(sum, 101);
	print("interrupted: sum %lx\n", sum);
	timer.roams = 1;
	sum = pass(sum, 58);
	csr_write(sie, 0);
	print("roaming: sum %lx\n", sum);
	/* Asleep under icount, it would make QEMU print a warning in the middle of the line. */
	for (;;)
		;
}
