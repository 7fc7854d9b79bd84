/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A 16550 with 32-bit registers as a ticker. It sends a character to itself, and interrupts when
 * that has lain in the FIFO for four character times. QEMU times nothing else in this UART.
 */
#include "ticker.h"

enum {
	DATA = 0x00,
	DIVISOR_LOW = 0x00,
	IRQ_ENABLE = 0x04,
	DIVISOR_HIGH = 0x04,
	FIFO_CONTROL = 0x08,
	LINE_CONTROL = 0x0c,
	MODEM_CONTROL = 0x10,
};

#define REGISTER_SHIFT 2
#define BASE_BAUD 399193 /* QEMU's; a board's clock is faster, and so are the ticks there */
#define TIMEOUT_BITS 40
#define DIVISOR (BASE_BAUD / TIMEOUT_BITS / TICKS_PER_SECOND)

#define IRQ_RECEIVED 0x01
#define FIFO_RESET_TRIGGER_14 0xc7
#define LINE_8N1 0x03
#define LINE_DIVISOR_ACCESS 0x80
#define MODEM_LOOPBACK 0x10

static void arm(struct ticker *ticker)
{
	write32(ticker->device.base + DATA, 0);
}

static uint64_t acknowledge(struct ticker *ticker)
{
	read32(ticker->device.base + DATA);
	return 0;
}

bool ns16550_probe(const void *tree, struct ticker *ticker)
{
	uintptr_t base;

	if (!tree_find_device(tree, "ns16550a", &ticker->device) ||
	    ticker->device.register_shift != REGISTER_SHIFT)
		return false;
	base = ticker->device.base;
	write32(base + LINE_CONTROL, LINE_DIVISOR_ACCESS);
	write32(base + DIVISOR_LOW, DIVISOR % 256);
	write32(base + DIVISOR_HIGH, DIVISOR / 256);
	write32(base + LINE_CONTROL, LINE_8N1);
	write32(base + MODEM_CONTROL, MODEM_LOOPBACK);
	write32(base + FIFO_CONTROL, FIFO_RESET_TRIGGER_14);
	write32(base + IRQ_ENABLE, IRQ_RECEIVED);
	ticker->arm = arm;
	ticker->acknowledge = acknowledge;
	return true;
}
