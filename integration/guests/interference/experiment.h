/* SPDX-License-Identifier: BSD-2-Clause */
/* What the victim and the aggressor agree on. */
#ifndef INTERFERENCE_EXPERIMENT_H
#define INTERFERENCE_EXPERIMENT_H

#include "../lib/guest.h"
#include "../lib/sbi.h"

#define KIB 1024UL
#define CACHE_LINE 64UL

/*
 * One for each hart that may be a victim, in a page that all partitions list: see
 * bench/cache/shared.dtsi. The aggressor serves one victim at a time, so they take turns.
 */
struct orders {
	unsigned long request; /* the victim's; odd asks for interference, 0 ends its turn */
	unsigned long obeyed;  /* the last request that all the aggressor's harts follow */
	unsigned long harts;   /* how many those are */
};

#define ORDERS ((volatile struct orders *)0x8a000000UL)

/*
 * Tells the tracing plugin that a numbered section starts, or with 0 that it ends. On a real hart
 * this is a hint that does nothing.
 */
#define mark_section(number) __asm__ volatile("slti zero, zero, %0" : : "i"(number) : "memory")

static inline void fence(void)
{
	__asm__ volatile("fence" : : : "memory");
}

/* The RAM above the guest's image, which is too small for its buffers. */
static inline void *free_ram(void)
{
	uintptr_t base;

	__asm__("lla %0, _start" : "=r"(base));
	return (void *)(base + 1024 * KIB);
}

/* Waits 10 ms of PolarFire's timebase, without using the memory system. */
static inline void nap(void)
{
	sbi_call(SBI_TIME, SBI_TIME_SET, csr_read(time) + 10000, 0, 0);
	csr_set(sie, SIE_TIMER);
	wait_for_interrupt();
	csr_clear(sie, SIE_TIMER);
	sbi_call(SBI_TIME, SBI_TIME_SET, -1UL, 0, 0);
}

static inline void __attribute__((noreturn)) give_up(const char *why)
{
	print("failed: %s (scause %lx, sepc %lx)\n", why, csr_read(scause), csr_read(sepc));
	csr_write(sie, 0);
	for (;;)
		wait_for_interrupt();
}

#endif
