/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Counts what paging costs. The guest itself is pinned, its status is not paged, and its working
 * set lies elsewhere in the paged region.
 */
#include "../../../libhspv/base/sha256.h"
#include "../lib/guest.h"
#include "workloads.h"

#define PAGE_SIZE 4096UL
#define PAGE_WORDS (PAGE_SIZE / sizeof(uint64_t))
#define SAMPLES 100
#define SWEEPS 2
#define TIMEBASE 10000000
#define IDLE_DELAY 100000
#define RTC_TIME_LOW 0x00
#define RTC_TIME_HIGH 0x04
#define RTC_ALARM_LOW 0x08
#define RTC_ALARM_HIGH 0x0c
#define RTC_IRQ_ENABLED 0x10
#define RTC_CLEAR_INTERRUPT 0x1c

/* Instructions between two reads of the counter. */
#define COUNTED(code, address)                                                                     \
	({                                                                                         \
		uint64_t start_, end_;                                                             \
		__asm__ volatile("rdinstret %0\n" code "\nrdinstret %1"                            \
				 : "=&r"(start_), "=&r"(end_)                                      \
				 : "r"(address)                                                    \
				 : "memory");                                                      \
		end_ - start_ - 1;                                                                 \
	})

struct extremes {
	uint64_t least, most;
};

/* bench/pager.py mirrors this layout. */
struct status {
	/* Set by the observer. Faults are counted only if there is a step. */
	uint64_t data, pages, rtc, source, priority, enable, threshold, claim, step;
	uint64_t calibration, sweep, sort, idle_latency;
	uint64_t bare;
	struct extremes clean, dirty, soft;
	uint64_t busy_latency, arrivals, arrivals_within;
	uint64_t errors;
	uint64_t done;
};

static volatile struct status status GUEST_STATUS;
static volatile uint64_t due, latency;
static volatile bool served;

/* The compiler calls it from the hash. */
void *memset(void *to, int value, size_t size);
void *memset(void *to, int value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((volatile uint8_t *)to)[i] = (uint8_t)value;
	return to;
}

static uint64_t instructions(void)
{
	uint64_t count;

	__asm__ volatile("rdinstret %0" : "=r"(count) : : "memory");
	return count;
}

static void keep_worst(volatile uint64_t *worst, uint64_t sample)
{
	if (sample > *worst)
		*worst = sample;
}

static void keep(volatile struct extremes *extremes, uint64_t sample)
{
	if (!extremes->least || sample < extremes->least)
		extremes->least = sample;
	keep_worst(&extremes->most, sample);
}

/* In nanoseconds, which under -icount are instructions. */
static uint64_t now(void)
{
	uint32_t low = read32(status.rtc + RTC_TIME_LOW); /* latches the high half */

	return (uint64_t)read32(status.rtc + RTC_TIME_HIGH) << 32 | low;
}

static void arm(uint64_t delay)
{
	served = false;
	due = now() + delay;
	write32(status.rtc + RTC_ALARM_HIGH, (uint32_t)(due >> 32));
	write32(status.rtc + RTC_ALARM_LOW, (uint32_t)due);
}

void guest_trap(unsigned long ra)
{
	uint32_t source = read32(status.claim);

	latency = now() - due;
	if (csr_read(scause) != CAUSE_S_EXTERNAL || source != status.source) {
		print("unexpected trap: cause 0x%lx, pc 0x%lx, value 0x%lx, ra 0x%lx\n",
		      csr_read(scause), csr_read(sepc), csr_read(stval), ra);
		status.errors++;
		status.done = 1;
		for (;;)
			wait_for_interrupt();
	}
	write32(status.rtc + RTC_CLEAR_INTERRUPT, 1);
	write32(status.claim, source);
	served = true;
}

/* All harts share the counter, and by then the others are asleep. */
static void wait_for_quiet(void)
{
	uint64_t quiet = csr_read(time) + TIMEBASE;

	csr_write(stimecmp, quiet);
	csr_write(sie, SIE_TIMER);
	for (uint64_t time = 0; time < quiet; time = csr_read(time))
		wait_for_interrupt();
}

static void count_idle_latency(void)
{
	write32(status.rtc + RTC_IRQ_ENABLED, 1);
	write32(status.priority, 1);
	write32(status.enable, 1U << status.source % 32);
	write32(status.threshold, 0);
	csr_write(sie, SIE_EXTERNAL);
	for (unsigned int i = 0; i < SAMPLES; i++) {
		arm(IDLE_DELAY);
		while (!served) {
			wait_for_interrupt();
			csr_set(sstatus, SSTATUS_SIE);
			csr_clear(sstatus, SSTATUS_SIE);
		}
		keep_worst(&status.idle_latency, latency);
	}
}

/* Each after a run that is not counted, so that no first touch of a page is. */
static void count_workloads(void)
{
	uint32_t *data = (uint32_t *)status.data;
	size_t count = status.pages * PAGE_SIZE / sizeof(*data);
	uint64_t sum = sweep(data, count), start = instructions();

	for (unsigned int i = 0; i < SWEEPS; i++)
		status.errors += sweep(data, count) != sum;
	status.sweep = instructions() - start;

	sum = fill(data, count);
	start = instructions();
	sort(data, count);
	status.sort = instructions() - start;
	status.errors += !is_sorted(data, count) || sweep(data, count) != sum;
}

static void count_bare(void)
{
	static volatile uint64_t from[PAGE_WORDS], to[PAGE_WORDS];
	uint8_t digest[HSPV_SHA256_SIZE];
	uint64_t start = instructions();

#pragma GCC unroll 8
	for (size_t i = 0; i < PAGE_WORDS; i++)
		to[i] = from[i];
	hspv_sha256((const void *)to, PAGE_SIZE, digest);
	status.bare = instructions() - start;
}

/* With fewer frames than pages, the next in turn is always swapped out. */
static uintptr_t next_page(void)
{
	static size_t page;

	return status.data + page++ % status.pages * PAGE_SIZE;
}

static void count_faults(void)
{
	for (size_t i = 0; i < status.pages; i++)
		read32(next_page());
	for (size_t i = 0; i < status.pages; i++)
		keep(&status.clean, COUNTED("lw zero, (%2)", next_page()));
	for (size_t i = 0; i < status.pages; i++) {
		uintptr_t page = next_page();

		read32(page);
		keep(&status.soft, COUNTED("sw zero, (%2)", page));
	}
	for (size_t i = 0; i < status.pages; i++)
		keep(&status.dirty, COUNTED("sw zero, (%2)", next_page()));
}

/* Every frame is dirty by now. Each fault has an interrupt, a step later than the last one's. */
static void count_busy_latency(void)
{
	csr_set(sstatus, SSTATUS_SIE);
	for (uint64_t delay = status.step; delay < status.dirty.most + 2 * status.step;
	     delay += status.step) {
		uintptr_t page = next_page();

		arm(delay);
		write32(page, 0);
		status.arrivals_within += served;
		status.arrivals++;
		while (!served)
			;
		keep_worst(&status.busy_latency, latency);
	}
}

void guest_main(unsigned long hart, const void *argument)
{
	(void)hart;
	(void)argument;
	wait_for_quiet();
	status.calibration = COUNTED(".rept 100\nnop\n.endr", 0);
	count_idle_latency();
	count_workloads();
	if (status.step) {
		count_bare();
		count_faults();
		count_busy_latency();
	}
	status.done = 1;
}
