/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Counts the instructions of short paths through the firmware, under Sv39 with 4 KiB pages. Under
 * QEMU's -icount all harts share one counter, so the counts hold only while the others sleep.
 */
#include "../lib/sbi.h"
#include "../rt/ticker.h"

#define SAMPLES 100
#define PRIORITY 1
#define SBI_BASE 0x10
#define SBI_BASE_SPEC_VERSION 0
#define CAUSE_BREAKPOINT 3
#define TIMEBASE 10000000
#define RTC_ALARM_LOW 0x08
#define RTC_IRQ_ENABLED 0x10
#define RTC_CLEAR_INTERRUPT 0x1c

#define PAGE_SHIFT 12
#define PAGE_SIZE (1UL << PAGE_SHIFT)
#define TABLE_BITS 9
#define TABLE_ENTRIES (1UL << TABLE_BITS)
#define TABLES 8
#define PTE_SHIFT 10
#define PTE_TABLE 0x01UL
#define PTE_LEAF 0xcfUL /* valid, RWX, accessed, dirty */
#define SATP_SV39 (8UL << 60)

/* Instructions between two reads of the counter, so none of the caller's own. */
#define COUNTED(code) "rdinstret %[start]\n" code "\nrdinstret %[end]"

/* bench/counts.py mirrors this layout. */
struct status {
	uint64_t first_instruction; /* entry.S writes it */
	/* PLIC registers, set by the observer. With none, this guest is only a sleeping neighbour.
	 */
	uint64_t priority, enable, threshold, claim;
	/* Also set by the observer, if the RTC's interrupt is an NMI. Then only that is counted. */
	uint64_t nmi_event;
	/* The worst sample of each. */
	uint64_t calibration, latency, null_call, set_timer, priority_store, enable_store, nmi;
	uint64_t errors;
	uint64_t done;
};

/* nmi_entry.S mirrors this layout. */
struct nmi {
	uint64_t count, pc; /* written by the handler */
	uintptr_t clear;    /* the register that lowers the line */
};

GUEST_LOCAL void nmi_entry(void);
extern volatile struct status bench_status GUEST_LOCAL;
volatile struct status bench_status GUEST_STATUS;
extern char _start[] GUEST_LOCAL;

static uint64_t tables[TABLES][TABLE_ENTRIES] __attribute__((aligned(PAGE_SIZE)));
static struct ticker ticker;
static volatile bool one_shot, served;

static void map(uintptr_t address)
{
	static size_t used;
	uint64_t *table = tables[0];

	for (unsigned int level = 2; level; level--) {
		uint64_t *entry =
			&table[(address >> (PAGE_SHIFT + level * TABLE_BITS)) % TABLE_ENTRIES];

		if (!*entry) {
			if (++used >= TABLES) {
				bench_status.errors++;
				return;
			}
			*entry = (uintptr_t)tables[used] >> PAGE_SHIFT << PTE_SHIFT | PTE_TABLE;
		}
		table = (uint64_t *)(*entry >> PTE_SHIFT << PAGE_SHIFT);
	}
	table[(address >> PAGE_SHIFT) % TABLE_ENTRIES] =
		address >> PAGE_SHIFT << PTE_SHIFT | PTE_LEAF;
}

static void start_paging(void)
{
	for (uintptr_t page = (uintptr_t)_start & -PAGE_SIZE; page <= (uintptr_t)&bench_status;
	     page += PAGE_SIZE)
		map(page);
	map(bench_status.priority);
	map(bench_status.enable);
	map(bench_status.claim);
	map(ticker.device.base);
	csr_write(satp, SATP_SV39 | (uintptr_t)tables >> PAGE_SHIFT);
	__asm__ volatile("sfence.vma" : : : "memory");
}

static void keep_worst(volatile uint64_t *worst, uint64_t sample)
{
	if (sample > *worst)
		*worst = sample;
}

/* Reads an enable word before it completes, and masks by priority, as Linux's driver does. */
static void serve_interrupt(void)
{
	uint32_t source = read32(bench_status.claim);
	uint64_t latency = ticker.acknowledge(&ticker);

	if (one_shot)
		write32(bench_status.priority, 0);
	else
		keep_worst(&bench_status.latency, latency);
	if (source != ticker.device.source || !(read32(bench_status.enable) >> source % 32 & 1))
		bench_status.errors++;
	write32(bench_status.claim, source);
	served = true;
}

void guest_trap(unsigned long ra)
{
	if (csr_read(scause) == CAUSE_S_EXTERNAL) {
		serve_interrupt();
	} else if (csr_read(scause) == CAUSE_BREAKPOINT) {
		csr_write(sepc, csr_read(sepc) + 2);
	} else {
		print("unexpected trap: cause 0x%lx, pc 0x%lx, value 0x%lx, ra 0x%lx\n",
		      csr_read(scause), csr_read(sepc), csr_read(stval), ra);
		bench_status.errors++;
		bench_status.done = 1;
		for (;;)
			wait_for_interrupt();
	}
}

/* Leaves a line in QEMU's trap log, without entering the firmware. */
static void mark_phase(void)
{
	__asm__ volatile("c.ebreak" : : : "memory");
}

static void take_interrupts(void)
{
	for (unsigned int i = 0; i < SAMPLES; i++) {
		served = false;
		ticker.arm(&ticker);
		while (!served) {
			wait_for_interrupt();
			csr_set(sstatus, SSTATUS_SIE);
			csr_clear(sstatus, SSTATUS_SIE);
		}
		if (one_shot)
			write32(bench_status.priority, PRIORITY);
	}
}

static uint64_t count_nops(void)
{
	uint64_t start, end;

	__asm__ volatile(COUNTED(".rept 100\nnop\n.endr") : [start] "=&r"(start), [end] "=r"(end));
	return end - start - 1;
}

static uint64_t count_call(unsigned long extension, unsigned long function, unsigned long argument)
{
	register unsigned long a0 __asm__("a0") = argument;
	register unsigned long a6 __asm__("a6") = function;
	register unsigned long a7 __asm__("a7") = extension;
	uint64_t start, end;

	__asm__ volatile(COUNTED("ecall")
			 : [start] "=&r"(start), [end] "=r"(end), "+r"(a0)
			 : "r"(a6), "r"(a7)
			 : "a1", "memory");
	if (a0)
		bench_status.errors++;
	return end - start - 1;
}

/* QEMU does not count a store that faults, so that leaves the firmware's instructions alone. */
#define COUNT_STORE(instruction)                                                                   \
	__asm__ volatile(COUNTED(instruction)                                                      \
			 : [start] "=&r"(start), [end] "=r"(end)                                   \
			 : "r"(a0), "r"(a1)                                                        \
			 : "memory")

static uint64_t count_store(uintptr_t address, uint32_t value, bool compressed)
{
	register uintptr_t a0 __asm__("a0") = address;
	register unsigned long a1 __asm__("a1") = value;
	uint64_t start, end;

	if (compressed)
		COUNT_STORE("c.sw a1, 0(a0)");
	else
		COUNT_STORE(".option push\n.option norvc\nsw a1, 0(a0)\n.option pop");
	if (read32(address) != value)
		bench_status.errors++;
	return end - start - 1;
}

/* An alarm that is set in the past raises the line within the store. */
static uint64_t count_nmi(volatile struct nmi *nmi)
{
	uint64_t start, next;

	nmi->pc = 0;
	__asm__ volatile("lla %[next], 1f\nrdinstret %[start]\nsw zero, (%[alarm])\n1:"
			 : [start] "=&r"(start), [next] "=&r"(next)
			 : [alarm] "r"(ticker.device.base + RTC_ALARM_LOW)
			 : "memory");
	if (nmi->pc != next || (csr_read(sstatus) & SSTATUS_SIE))
		bench_status.errors++;
	return nmi->count - start - 2; /* less the first read and the store */
}

static void take_nmis(void)
{
	static volatile struct nmi nmi;
	uint64_t event = bench_status.nmi_event, quiet = csr_read(time) + TIMEBASE;

	/* By then the other harts are asleep. */
	csr_write(stimecmp, quiet);
	csr_write(sie, SIE_TIMER);
	for (uint64_t now = 0; now < quiet; now = csr_read(time))
		wait_for_interrupt();
	csr_write(sie, 0);

	nmi.clear = ticker.device.base + RTC_CLEAR_INTERRUPT;
	write32(ticker.device.base + RTC_IRQ_ENABLED, 1);
	if (sbi_call(SBI_SSE, SBI_SSE_REGISTER, event, (uintptr_t)nmi_entry, (uintptr_t)&nmi)
		    .error ||
	    sbi_call(SBI_SSE, SBI_SSE_ENABLE, event, 0, 0).error ||
	    sbi_call(SBI_SSE, SBI_SSE_UNMASK, 0, 0, 0).error)
		bench_status.errors++;
	for (unsigned int i = 0; i < SAMPLES; i++) {
		keep_worst(&bench_status.calibration, count_nops());
		keep_worst(&bench_status.nmi, count_nmi(&nmi));
	}
}

void guest_main(unsigned long hart, const void *argument)
{
	uint32_t bit;

	(void)hart;
	if (!bench_status.claim)
		return;
	if (!goldfish_rtc_probe(argument, &ticker)) {
		print("the tree has no RTC\n");
		return;
	}
	bit = 1U << ticker.device.source % 32;
	start_paging();
	if (bench_status.nmi_event) {
		take_nmis();
		bench_status.done = 1;
		return;
	}
	write32(bench_status.priority, PRIORITY);
	write32(bench_status.enable, bit);
	write32(bench_status.threshold, 0);
	csr_write(sie, SIE_EXTERNAL);

	/* These come first, so the other harts are asleep by the time instructions are counted. */
	mark_phase();
	take_interrupts();
	mark_phase();
	one_shot = true;
	take_interrupts();
	mark_phase();

	for (unsigned int i = 0; i < SAMPLES; i++) {
		keep_worst(&bench_status.calibration, count_nops());
		keep_worst(&bench_status.null_call, count_call(SBI_BASE, SBI_BASE_SPEC_VERSION, 0));
		keep_worst(&bench_status.set_timer, count_call(SBI_TIME, SBI_TIME_SET, UINT64_MAX));
		keep_worst(&bench_status.priority_store,
			   count_store(bench_status.priority, i & 1 ? PRIORITY : 0, i & 2));
		keep_worst(&bench_status.enable_store,
			   count_store(bench_status.enable, i & 1 ? bit : 0, i & 2));
	}
	mark_phase();
	bench_status.done = 1;
}
