/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Counts the instructions of the boot, and those on the way to an interrupt's handler. Under QEMU's
 * -icount all harts share one counter, so the counts hold only while the others sleep.
 */
#include "../lib/sbi.h"
#include "../rt/ticker.h"

#define SAMPLES 100
#define PRIORITY 1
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

/* bench/counts.py mirrors this layout. */
struct status {
	uint64_t first_instruction; /* entry.S writes it */
	/* PLIC registers, set by the observer. With none, this guest is only a sleeping neighbour.
	 */
	uint64_t priority, enable, threshold, claim;
	/* Also set by the observer, if the RTC's interrupt is an NMI. Then only that is counted. */
	uint64_t nmi_event;
	/* The worst sample of each. */
	uint64_t calibration, latency, nmi;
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

	__asm__ volatile("rdinstret %0\n.rept 100\nnop\n.endr\nrdinstret %1"
			 : "=&r"(start), "=r"(end));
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
	(void)hart;
	if (!bench_status.claim)
		return;
	if (!goldfish_rtc_probe(argument, &ticker)) {
		print("the tree has no RTC\n");
		return;
	}
	start_paging();
	if (bench_status.nmi_event) {
		take_nmis();
		bench_status.done = 1;
		return;
	}
	write32(bench_status.priority, PRIORITY);
	write32(bench_status.enable, 1U << ticker.device.source % 32);
	write32(bench_status.threshold, 0);
	csr_write(sie, SIE_EXTERNAL);

	/* These come first, so the other harts are asleep by the time instructions are counted. */
	mark_phase();
	take_interrupts();
	mark_phase();
	one_shot = true;
	take_interrupts();
	mark_phase();

	for (unsigned int i = 0; i < SAMPLES; i++)
		keep_worst(&bench_status.calibration, count_nops());
	bench_status.done = 1;
}
