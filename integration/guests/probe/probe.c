/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The probe guest does what a test tells it to. Each hart serves a mailbox, through which the test
 * calls any function of this image by its address, once or in a loop.
 */
#include "../lib/guest.h"
#include "../lib/sbi.h"

/* harness/guests.py mirrors this layout. */
struct mailbox {
	/* Written by the test, `request` last. */
	uint64_t request;
	uint64_t function;
	uint64_t args[8];
	uint64_t count;	 /* of calls; the test may lower it to end a loop */
	uint64_t stride; /* added to the first argument after each call */
	uint64_t nap;	 /* timer ticks to sleep between polls; 0 spins */
	/* Written by the guest, `reply` last. */
	uint64_t reply;
	uint64_t calls;
	uint64_t a0, a1; /* of the last call */
	uint64_t any_a1; /* all calls' a1, ORed */
	uint64_t traps;
	uint64_t cause, tval, epc; /* of the last trap */
	uint64_t starts;
	uint64_t argument; /* a1 at the last start */
	uint64_t heartbeat;
};

typedef struct sbi_result (*operation_t)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
					 uint64_t, uint64_t);

static volatile struct mailbox mailboxes[GUEST_MAX_HARTS] GUEST_STATUS;

GUEST_LOCAL void stop_hart(void);

/* Operations that are easier in C. The rest are in operations.S. */
void print_line(const char *text);
void fence_stopping_hart(unsigned long hart);
void inject_into_starting_hart(unsigned long hart);
void top_up_queue(volatile uint16_t *available, const volatile uint16_t *used, uintptr_t notify,
		  uint32_t queue, uint16_t size);

void print_line(const char *text)
{
	print("%s\n", text);
}

/* Starts a hart that stops at once, and sends it remote fences meanwhile. */
void fence_stopping_hart(unsigned long hart)
{
	sbi_call(SBI_HSM, SBI_HSM_START, hart, (uintptr_t)stop_hart, 0);
	for (int i = 0; i < 16; i++)
		sbi_call(SBI_RFENCE, SBI_RFENCE_I, 1, hart, 0);
}

/* The same with software events, until the hart has stopped again. */
void inject_into_starting_hart(unsigned long hart)
{
	sbi_call(SBI_HSM, SBI_HSM_START, hart, (uintptr_t)stop_hart, 0);
	do
		for (int i = 0; i < 16; i++)
			sbi_call(SBI_SSE, SBI_SSE_INJECT, SBI_SSE_SOFTWARE_EVENT, hart, 0);
	while (sbi_call(SBI_HSM, SBI_HSM_STATUS, hart, 0, 0).value != SBI_HSM_STOPPED);
}

/* Offers a virtio device all of a queue's chains again, and notifies it. */
void top_up_queue(volatile uint16_t *available, const volatile uint16_t *used, uintptr_t notify,
		  uint32_t queue, uint16_t size)
{
	*available = (uint16_t)(*used + size);
	write32(notify, queue);
}

/* Whatever can trap is a leaf function, so a trap simply returns from it. */
void guest_trap(unsigned long ra)
{
	volatile struct mailbox *box = &mailboxes[this_hart()];

	box->traps++;
	box->cause = csr_read(scause);
	box->tval = csr_read(stval);
	box->epc = csr_read(sepc);
	csr_write(sepc, ra);
}

static void serve(volatile struct mailbox *box)
{
	const volatile uint64_t *a = box->args;

	box->traps = box->cause = box->tval = box->epc = box->any_a1 = 0;
	for (box->calls = 0; box->calls < box->count; box->calls++) {
		struct sbi_result result = ((operation_t)box->function)(
			a[0] + box->calls * box->stride, a[1], a[2], a[3], a[4], a[5], a[6], a[7]);

		box->a0 = (uint64_t)result.error;
		box->a1 = result.value;
		box->any_a1 |= result.value;
	}
}

/* Spinning would starve the other harts of an emulator on a small host. */
static void nap(uint64_t ticks)
{
	if (!ticks || sbi_call(SBI_TIME, SBI_TIME_SET, csr_read(time) + ticks, 0, 0).error)
		return;
	csr_set(sie, SIE_TIMER);
	wait_for_interrupt();
	csr_clear(sie, SIE_TIMER);
}

void guest_main(unsigned long hart, const void *argument)
{
	volatile struct mailbox *box = &mailboxes[hart];

	/* A request that ended this hart's last life must not run again. */
	box->reply = box->request;
	box->argument = (uintptr_t)argument;
	__sync_synchronize();
	box->starts++;
	for (;; box->heartbeat++) {
		uint64_t request = box->request;

		if (request == box->reply) {
			nap(box->nap);
			continue;
		}
		__sync_synchronize();
		serve(box);
		__sync_synchronize();
		box->reply = request;
	}
}
