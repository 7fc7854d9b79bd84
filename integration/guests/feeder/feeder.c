/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A real-time guest that feeds its watchdog at every tick of its device. Those stores are its only
 * way into the firmware once it has started.
 */
#include "../rt/ticker.h"

#define PLIC_PRIORITY(source) (plic + 4UL * (source))
#define PLIC_ENABLE(source) (plic + 0x2000 + 0x80UL * context + 4UL * ((source) / 32))
#define PLIC_THRESHOLD (plic + 0x200000 + 0x1000UL * context)
#define PLIC_CLAIM (PLIC_THRESHOLD + 4)

/* harness/undisturbed.py mirrors this layout. */
static volatile struct {
	uint64_t watchdog; /* its address, written by the test; 0 ends the feeding */
	uint64_t interrupts;
	uint64_t unexpected_traps;
} status GUEST_STATUS;

static struct ticker ticker;
static uintptr_t plic;
static uint32_t context;

void guest_trap(unsigned long ra)
{
	uint32_t source = csr_read(scause) == CAUSE_S_EXTERNAL ? read32(PLIC_CLAIM) : UINT32_MAX;
	uintptr_t watchdog = status.watchdog;

	(void)ra;
	if (source != ticker.device.source) {
		status.unexpected_traps += source != 0;
		return;
	}
	ticker.acknowledge(&ticker);
	if (watchdog)
		*(volatile uint64_t *)watchdog = 1;
	status.interrupts++;
	write32(PLIC_CLAIM, source);
	ticker.arm(&ticker);
}

void guest_main(unsigned long hart, const void *argument)
{
	if (!tree_find_plic(argument, hart, &plic, &context) ||
	    !goldfish_rtc_probe(argument, &ticker)) {
		print("the tree gives hart %lu no PLIC context or no device to tick\n", hart);
		return;
	}
	write32(PLIC_PRIORITY(ticker.device.source), 1);
	write32(PLIC_ENABLE(ticker.device.source), 1U << ticker.device.source % 32);
	write32(PLIC_THRESHOLD, 0);
	ticker.arm(&ticker);
	csr_write(sie, SIE_EXTERNAL);
	csr_set(sstatus, SSTATUS_SIE);
	for (;;)
		wait_for_interrupt();
}
