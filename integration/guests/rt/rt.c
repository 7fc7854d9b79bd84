/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The real-time guest: takes periodic device interrupts with no firmware call on their path, and
 * watches for signs that a neighbour has disturbed it.
 */
#include "../lib/irq.h"
#include "responders.h"
#include "ticker.h"

/* Linux writes 1 to every priority that it can reach, which this threshold would mask. */
#define PRIORITY 5
#define CHANNEL_PRIORITY (irq_counts_down() ? PRIORITY + 1 : 2)
#define CHANNEL_TRIGGER 1 /* With the AIA, a rising edge. */
#define THRESHOLD 1

#define CANARY 0x5afe5afe5afe5afeUL
#define CANARY_WORDS 512

/* harness/guests.py mirrors this layout. */
static volatile struct {
	uint64_t interrupts;
	uint64_t priority; /* as read back at the last report */
	uint64_t canary_damaged;
	uint64_t unexpected_traps;
	uint64_t least_latency; /* nanoseconds */
	uint64_t reports;
	uint64_t turns; /* of the main loop */
	uint64_t quiet; /* set by an observer: make no reports, so never enter the firmware */
	uint64_t canary[CANARY_WORDS];
} status GUEST_STATUS;

static struct ticker ticker;
static uint32_t link_source, network_source, doorbell_source;

static void serve_interrupt(void)
{
	uint32_t source = irq_claim();

	if (source == ticker.device.source) {
		uint64_t latency = ticker.acknowledge(&ticker);

		if (latency < status.least_latency)
			status.least_latency = latency;
		/* QEMU's APLIC in direct mode repeats each level interrupt, before the next is due.
		 */
		status.interrupts += !irq_counts_down() || (int64_t)latency >= 0;
		irq_complete(source);
		ticker.arm(&ticker);
	} else if (source) {
		if (source == link_source)
			link_serve();
		else if (source == network_source)
			network_serve();
		else if (source == doorbell_source)
			ring_serve();
		else
			status.unexpected_traps++;
		irq_complete(source);
	}
}

void guest_trap(unsigned long ra)
{
	if (csr_read(scause) == CAUSE_S_EXTERNAL) {
		serve_interrupt();
		return;
	}
	status.unexpected_traps++;
	print("unexpected trap: cause 0x%lx, pc 0x%lx, value 0x%lx, ra 0x%lx\n", csr_read(scause),
	      csr_read(sepc), csr_read(stval), ra);
	csr_write(sie, 0UL);
	for (;;)
		wait_for_interrupt();
}

static void check_canary(void)
{
	for (size_t i = 0; i < CANARY_WORDS; i++)
		if (status.canary[i] != CANARY)
			status.canary_damaged = 1;
}

static void report(void)
{
	status.priority = irq_priority(ticker.device.source);
	print("interrupts %lu, priority %lu, canary %s, unexpected traps %lu\n", status.interrupts,
	      status.priority, status.canary_damaged ? "DAMAGED" : "intact",
	      status.unexpected_traps);
	status.reports++;
}

static void reset_status(void)
{
	status.interrupts = 0;
	status.canary_damaged = 0;
	status.unexpected_traps = 0;
	status.least_latency = UINT64_MAX;
	status.reports = 0;
	status.quiet = 0;
	for (size_t i = 0; i < CANARY_WORDS; i++)
		status.canary[i] = CANARY;
}

static bool find_ticker(const void *tree)
{
	return goldfish_rtc_probe(tree, &ticker) || sifive_pwm_probe(tree, &ticker) ||
	       ns16550_probe(tree, &ticker);
}

/* Passes a channel's source through, which is 0 if the tree has no such channel. */
static uint32_t listen_to(uint32_t source)
{
	if (source)
		irq_enable(&(struct tree_device){ .source = source, .trigger = CHANNEL_TRIGGER },
			   CHANNEL_PRIORITY);
	return source;
}

void guest_main(unsigned long hart, const void *argument)
{
	uint64_t next_report = TICKS_PER_SECOND;

	reset_status();
	if (!irq_init(argument, hart) || !find_ticker(argument)) {
		print("the tree gives hart %lu no interrupts or no device to tick\n", hart);
		return;
	}

	irq_enable(&ticker.device, PRIORITY);
	link_source = listen_to(link_probe(argument));
	network_source = listen_to(network_probe(argument));
	doorbell_source = listen_to(ring_probe(argument));
	irq_open(THRESHOLD);
	report();
	csr_write(sie, SIE_EXTERNAL);
	csr_set(sstatus, SSTATUS_SIE);
	ticker.arm(&ticker);

	for (status.turns = 0;; status.turns++) {
		wait_for_interrupt();
		check_canary();
		if (status.interrupts >= next_report && !status.quiet) {
			next_report = status.interrupts + TICKS_PER_SECOND;
			report();
		}
	}
}
