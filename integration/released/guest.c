/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Both guests of partitions.dtsi, written for release 0.1.0. They use what a guest can see of it:
 * the header from `hspv header`, the control page, a ring, a link, the PLIC and SBI.
 */
#include <hspv/control.h>
#include <hspv/ring.h>

#include "partition.h"

#define AT(type, address) (*(volatile type *)(uintptr_t)(address))
#define WORKER(offset) AT(uint64_t, HSPV_CONTROL_BASE + (offset)) /* It is partition 0. */
#define LINK(offset) AT(uint8_t, HSPV_LINK_DOORBELL_0_BASE + (offset))

enum {
	SBI_DBCN = 0x4442434e,
	DBCN_WRITE_BYTE = 2,
	SBI_SRST = 0x53525354,
	SRST_COLD_REBOOT = 1
};
enum {
	UART_DATA = 0,
	UART_LSR = 5,
	LSR_DATA_READY = 1
};
enum request {
	COUNT_STARTS,
	RING_DOORBELL,
	REBOOT
};

void guest(void);

__asm__(".pushsection .text.start, \"ax\"\n"
	".globl _start\n"
	"_start: lla sp, __stack_top\n"
	"call guest\n"
	"1: wfi\n"
	"j 1b\n"
	".popsection");

static void sbi(long extension, long function, long first)
{
	register long a0 __asm__("a0") = first;
	register long a1 __asm__("a1") = 0;
	register long a6 __asm__("a6") = function;
	register long a7 __asm__("a7") = extension;

	__asm__ volatile("ecall" : "+r"(a0), "+r"(a1) : "r"(a6), "r"(a7) : "memory");
}

static bool open_ring(struct hspv_ring *ring, unsigned int side)
{
	return hspv_ring_open(ring, (void *)HSPV_SHARED_RING_0_BASE, HSPV_SHARED_RING_0_SIZE, side);
}

static void send(struct hspv_ring *ring, uint64_t word)
{
	while (hspv_ring_send(ring, &word, sizeof(word)) != HSPV_RING_OK)
		;
}

static uint64_t receive(struct hspv_ring *ring)
{
	uint64_t word = 0;
	size_t size;

	while (hspv_ring_receive(ring, &word, sizeof(word), &size) != HSPV_RING_OK)
		;
	return word;
}

#ifdef HSPV_WATCHDOG_TICKS /* Only the worker has a watchdog. */

void guest(void)
{
	struct hspv_ring ring;

	if (!open_ring(&ring, 1))
		return;
	/* The PLIC takes the first write. Source 1 is the manager's, so the second is ignored. */
	AT(uint32_t, HSPV_PLIC_PRIORITY(HSPV_DEV_RTC_0_SOURCE)) = 1;
	AT(uint32_t, HSPV_PLIC_PRIORITY(1)) = 1;
	for (;;) {
		uint64_t request = receive(&ring);

		AT(uint64_t, HSPV_CONTROL_SELF + HSPV_CONTROL_WATCHDOG) = 0;
		if (request == COUNT_STARTS)
			send(&ring, AT(uint64_t, HSPV_CONTROL_SELF + HSPV_CONTROL_STARTS));
		else if (request == RING_DOORBELL)
			LINK(UART_DATA) = 0x5a;
		else
			sbi(SBI_SRST, 0, SRST_COLD_REBOOT);
	}
}

#else

static void print(const char *text)
{
	for (; *text; text++)
		sbi(SBI_DBCN, DBCN_WRITE_BYTE, *text);
}

static void report(const char *name, uint64_t value)
{
	print(name);
	print(" ");
	for (int shift = 28; shift >= 0; shift -= 4)
		sbi(SBI_DBCN, DBCN_WRITE_BYTE, "0123456789abcdef"[value >> shift & 0xf]);
	print("\n");
}

/* A new session each time, so that the request cannot go to a worker that has since stopped. */
static uint64_t ask_for_starts(struct hspv_ring *ring)
{
	if (!open_ring(ring, 0))
		return 0;
	send(ring, COUNT_STARTS);
	return receive(ring);
}

void guest(void)
{
	struct hspv_ring ring = { 0 };

	report("starts", ask_for_starts(&ring));
	report("state", WORKER(HSPV_CONTROL_STATE));
	report("ignored", WORKER(HSPV_CONTROL_IGNORED));
	report("image room", WORKER(HSPV_CONTROL_IMAGE_ROOM));

	send(&ring, RING_DOORBELL);
	while (!(LINK(UART_LSR) & LSR_DATA_READY))
		;
	report("doorbell", LINK(UART_DATA));

	WORKER(HSPV_CONTROL_COMMAND) = HSPV_COMMAND_STOP;
	while (WORKER(HSPV_CONTROL_STATE) != HSPV_STATE_HALTED)
		;
	WORKER(HSPV_CONTROL_COMMAND) = HSPV_COMMAND_START;
	report("starts after a stop", ask_for_starts(&ring));

	send(&ring, REBOOT);
	while (WORKER(HSPV_CONTROL_STARTS) == 2)
		;
	report("starts after a reboot", ask_for_starts(&ring));
	report("faults", WORKER(HSPV_CONTROL_FAULTS));
	WORKER(HSPV_CONTROL_COMMAND) = HSPV_COMMAND_STOP;
}

#endif
