/* SPDX-License-Identifier: BSD-2-Clause */
/* An SSE handler that records what it interrupted, and does to a device what the test has asked. */
#include "../lib/guest.h"
#include "../lib/sbi.h"

#define SSTATUS_SPIE 0x20UL
#define LOCAL_SOFTWARE_EVENT 0xffff0000UL

/* harness/events.py mirrors this layout. */
struct listener {
	/* Written by the handler, `count` last. */
	uint64_t hart;
	uint64_t pc;	  /* that it interrupted */
	uint64_t handler; /* where it ran */
	uint64_t enables; /* sie and the interrupted sstatus.SIE, ORed over all events */
	uint64_t count;
	/* Written by the test. */
	uint64_t address; /* of a register that gets both values; 0 for none */
	uint64_t width;
	uint64_t values[2];
	uint64_t hold; /* the handler does not complete while this is set */
	/* For listener_start(). */
	uint64_t masked;
	uint64_t next; /* the next hart's listener; 0 leaves that hart stopped */
};

GUEST_LOCAL void listener_entry(void);
GUEST_LOCAL void start_and_hang(void);
void listener_serve(volatile struct listener *listener);
void listener_start(unsigned long hart, const volatile struct listener *listener);

static void store(uintptr_t address, uint64_t width, uint64_t value)
{
	if (width == 1)
		*(volatile uint8_t *)address = (uint8_t)value;
	else if (width == 4)
		write32(address, (uint32_t)value);
	else
		*(volatile uint64_t *)address = value;
}

void listener_serve(volatile struct listener *listener)
{
	uintptr_t address = listener->address;

	listener->pc = csr_read(sepc);
	listener->handler = (uintptr_t)listener_entry;
	listener->enables |= csr_read(sie) | (csr_read(sstatus) & SSTATUS_SPIE);
	for (size_t i = 0; address && i < 2; i++)
		store(address, listener->width, listener->values[i]);
	__sync_synchronize();
	listener->count++;
	while (listener->hold)
		;
}

void listener_start(unsigned long hart, const volatile struct listener *listener)
{
	sbi_call(SBI_SSE, SBI_SSE_REGISTER, LOCAL_SOFTWARE_EVENT, (uintptr_t)listener_entry,
		 (uintptr_t)listener);
	sbi_call(SBI_SSE, SBI_SSE_ENABLE, LOCAL_SOFTWARE_EVENT, 0, 0);
	if (!listener->masked)
		sbi_call(SBI_SSE, SBI_SSE_UNMASK, 0, 0, 0);
	if (listener->next)
		sbi_call(SBI_HSM, SBI_HSM_START, hart + 1, (uintptr_t)start_and_hang,
			 listener->next);
}
