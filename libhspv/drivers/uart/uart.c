/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The firmware's UART, which it polls. A partition may own the UART and stall it, so every wait has
 * a deadline. core/console.c holds the lock while a line is sent. The owner's own accesses take
 * none.
 */
#include "core/console.h"
#include "core/module.h"
#include "drivers/uart/ns16550.h"

#define UART_SIFIVE_TX 0U
#define UART_SIFIVE_RX 4U
#define UART_SIFIVE_BLOCKED 0x80000000U /* Full on the way out, empty on the way in. */

static bool read_8250(const struct hspv_cpu *cpu, unsigned int index, uint64_t *value)
{
	const struct hspv_uart *uart = &cpu->plan->console;

	return hspv_read(cpu, uart->base + (index << uart->shift), uart->width, value);
}

/*
 * Whether LSR has @status_bit and the data register is in reach. While the UART's owner sets the
 * baud rate, DLAB puts the divisor in its place. DLAB is read last, to shorten the time in which a
 * change of it goes unseen.
 */
static bool is_8250_ready(const struct hspv_cpu *cpu, unsigned int status_bit)
{
	uint64_t value;

	return read_8250(cpu, NS16550_LSR, &value) && (value & status_bit) &&
	       read_8250(cpu, NS16550_LCR, &value) && !(value & NS16550_LCR_DLAB);
}

/* False if the UART has no room just now. Without a UART the byte is discarded. */
static bool try_put(const struct hspv_cpu *cpu, char byte)
{
	const struct hspv_uart *uart = &cpu->plan->console;
	uint64_t status;

	if (uart->kind == HSPV_UART_8250)
		return is_8250_ready(cpu, NS16550_LSR_THRE) &&
		       hspv_write(cpu, uart->base + NS16550_THR, uart->width, (uint8_t)byte);
	if (uart->kind == HSPV_UART_SIFIVE)
		return hspv_read(cpu, uart->base + UART_SIFIVE_TX, 4, &status) &&
		       !(status & UART_SIFIVE_BLOCKED) &&
		       hspv_write(cpu, uart->base + UART_SIFIVE_TX, 4, (uint8_t)byte);
	if (uart->kind == HSPV_UART_OTHER)
		cpu->port->console_put(cpu->port->context, byte);
	return true;
}

static int get(const struct hspv_cpu *cpu)
{
	const struct hspv_uart *uart = &cpu->plan->console;
	uint64_t value;
	bool got = false;

	if (uart->kind == HSPV_UART_OTHER)
		return cpu->port->console_get(cpu->port->context);
	if (uart->kind == HSPV_UART_8250)
		got = is_8250_ready(cpu, NS16550_LSR_DR) && read_8250(cpu, NS16550_RBR, &value);
	if (uart->kind == HSPV_UART_SIFIVE)
		got = hspv_read(cpu, uart->base + UART_SIFIVE_RX, 4, &value) &&
		      !(value & UART_SIFIVE_BLOCKED);
	return got ? (uint8_t)value : -1;
}

static bool put_all(const struct hspv_cpu *cpu, const char *text, uint64_t deadline)
{
	for (; *text; text++)
		while (!try_put(cpu, *text))
			if (hspv_now(cpu) > deadline)
				return false;
	return true;
}

static void init(struct hspv_runtime *runtime, void *state)
{
	static const struct hspv_uart_ops ops = { put_all, get };

	(void)state;
	runtime->uart = &ops;
}

const struct hspv_module_ops hspv_uart_module = { .init = init };
