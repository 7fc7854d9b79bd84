/* SPDX-License-Identifier: BSD-2-Clause */
#include "latency.h"

#include "../lib/tree.h"

#define SAMPLES 5000UL
#define BUCKETS 16UL
#define TWICE_THE_L1 (64 * KIB)
#define UART_IER 1UL
#define UART_IER_EMPTY 2U

static uintptr_t interrupt_enable, claim;
static volatile unsigned long arrival;
static volatile bool handled;
static unsigned long samples[SAMPLES];

bool latency_init(const void *tree, unsigned long hart)
{
	struct tree_device uart;
	uintptr_t plic, threshold;
	uint32_t context;

	if (!tree_find_device(tree, "ns16550a", &uart) ||
	    !tree_find_plic(tree, hart, &plic, &context))
		return false;
	interrupt_enable = uart.base + (UART_IER << uart.register_shift);
	threshold = plic + 0x200000 + 0x1000UL * context;
	claim = threshold + 4;
	write32(interrupt_enable, 0);
	write32(plic + 4UL * uart.source, 1);
	write32(plic + 0x2000 + 0x80UL * context + 4UL * (uart.source / 32),
		1U << uart.source % 32);
	write32(threshold, 0);
	return true;
}

void guest_trap(unsigned long ra)
{
	unsigned long now = csr_read(cycle);
	uint32_t source;

	(void)ra;
	if (csr_read(scause) != CAUSE_S_EXTERNAL)
		give_up("a trap");
	/* The line is level-triggered, so it must be low before the claim is completed. */
	write32(interrupt_enable, 0);
	(void)read32(interrupt_enable);
	fence();
	source = read32(claim);
	write32(claim, source);
	if (!handled)
		arrival = now;
	handled = true;
}

static unsigned long sample(void)
{
	const volatile uint8_t *filler = free_ram();
	unsigned long start;

	for (size_t at = 0; at < TWICE_THE_L1; at += CACHE_LINE)
		(void)filler[at];
	__asm__ volatile("fence.i" : : : "memory");
	handled = false;
	start = csr_read(cycle);
	write32(interrupt_enable, UART_IER_EMPTY);
	while (!handled)
		;
	return arrival - start;
}

/* Buckets double in width above the least sample, so that an outlier hides no detail. */
static unsigned long bucket_start(unsigned long bucket)
{
	return bucket ? 4UL << bucket : 0;
}

void latency_report(const char *label)
{
	unsigned long least = -1UL, most = 0, sum = 0;

	csr_set(sie, SIE_EXTERNAL);
	csr_set(sstatus, SSTATUS_SIE);
	for (size_t i = 0; i < SAMPLES; i++) {
		samples[i] = sample();
		least = samples[i] < least ? samples[i] : least;
		most = samples[i] > most ? samples[i] : most;
		sum += samples[i];
	}
	csr_clear(sstatus, SSTATUS_SIE);
	csr_clear(sie, SIE_EXTERNAL);

	print("%s latency: cycles least %lu mean %lu most %lu\n", label, least, sum / SAMPLES,
	      most);
	for (unsigned long bucket = 0; bucket < BUCKETS; bucket++) {
		unsigned long from = least + bucket_start(bucket), count = 0;
		unsigned long to =
			bucket + 1 < BUCKETS ? least + bucket_start(bucket + 1) - 1 : most;

		for (size_t i = 0; i < SAMPLES; i++)
			count += samples[i] >= from && samples[i] <= to;
		if (count)
			print("%s latency %lu-%lu: %lu\n", label, from, to, count);
	}
}
