/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The guest of `hspv run --relay`, which copies bytes between a link and the console's UART. It
 * takes a byte only when it has passed on the last, so it loses none.
 */
#include <stdbool.h>

#include "base/sbi.h"
#include "drivers/uart/ns16550.h"
#include "ports.h"

#define SIFIVE_TX 0U
#define SIFIVE_RX 4U
#define SIFIVE_BLOCKED 0x80000000U /* Full on the way out, empty on the way in. */
#define SIE_TIMER 0x20U
#define NO_BYTE (-1)

_Noreturn void relay(const struct relay_ports *ports);

static uint32_t load(const struct relay_port *port, uint64_t index)
{
	uintptr_t address = port->base + (index << port->shift);

	return port->width == 1 ? *(volatile uint8_t *)address : *(volatile uint32_t *)address;
}

static void store(const struct relay_port *port, uint64_t index, uint8_t value)
{
	uintptr_t address = port->base + (index << port->shift);

	if (port->width == 1)
		*(volatile uint8_t *)address = value;
	else
		*(volatile uint32_t *)address = value;
}

static int take(const struct relay_port *port)
{
	uint32_t value;

	if (!port->is_sifive)
		return load(port, NS16550_LSR) & NS16550_LSR_DR ? (uint8_t)load(port, NS16550_RBR)
								: NO_BYTE;
	value = load(port, SIFIVE_RX);
	return value & SIFIVE_BLOCKED ? NO_BYTE : (uint8_t)value;
}

static bool has_room(const struct relay_port *port)
{
	return port->is_sifive ? !(load(port, SIFIVE_TX) & SIFIVE_BLOCKED)
			       : load(port, NS16550_LSR) & NS16550_LSR_THRE;
}

/* Returns whether a byte has gone. One that finds no room waits in @held. */
static bool pass(const struct relay_port *from, const struct relay_port *to, int *held)
{
	if (*held == NO_BYTE)
		*held = take(from);
	if (*held == NO_BYTE || !has_room(to))
		return false;
	store(to, to->is_sifive ? SIFIVE_TX : NS16550_THR, (uint8_t)*held);
	*held = NO_BYTE;
	return true;
}

/* The timer ends the wfi with no trap, as sstatus.SIE is clear. */
static void nap(uint64_t ticks)
{
	uint64_t now;

	__asm__ volatile("rdtime %0" : "=r"(now));

	register uint64_t a0 __asm__("a0") = now + ticks, a6 __asm__("a6") = 0;
	register uint64_t a7 __asm__("a7") = HSPV_SBI_TIME;

	__asm__ volatile("ecall" : "+r"(a0) : "r"(a6), "r"(a7) : "a1");
	__asm__ volatile("csrw sie, %0; wfi" : : "r"(SIE_TIMER));
}

void relay(const struct relay_ports *ports)
{
	int output = NO_BYTE, input = NO_BYTE;

	for (;;) {
		bool printed = pass(&ports->link, &ports->console, &output);

		if (!pass(&ports->console, &ports->link, &input) && !printed)
			nap(ports->nap);
	}
}
