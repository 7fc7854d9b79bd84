/* SPDX-License-Identifier: BSD-2-Clause */
/* Drivers for the PLIC, the UART and one more device that interrupts, at board.h's addresses. */
#include "board.h"

enum {
	NS16550_DATA = 0,
	NS16550_INTERRUPTS = 1,
	NS16550_STATUS = 5,
	SIFIVE_SEND = 0x00,
	SIFIVE_RECEIVE = 0x04,
	SIFIVE_SEND_CONTROL = 0x08,
	SIFIVE_RECEIVE_CONTROL = 0x0c,
	SIFIVE_INTERRUPTS = 0x10,
	RTC_ALARM_LOW = 0x08,
	RTC_ALARM_HIGH = 0x0c,
	RTC_INTERRUPTS = 0x10,
	RTC_CLEAR = 0x1c,
	PWM_CONFIG = 0x00,
	PWM_COUNT = 0x08,
	PWM_COMPARE = 0x20,
};

#define NS16550_RECEIVED 0x01 /* in both registers */
#define NS16550_ROOM 0x20
#define SIFIVE_NOT_READY (1U << 31)
#define SIFIVE_RECEIVED 0x2
#define PWM_STICKY (1U << 8)
#define PWM_RUN (1U << 12)
#define PWM_SLOW 15
#define PWM_COMPARATORS 4
#define PWM_LAST 0xffff
#define PRIORITY 2
#define ALARMS 3

/* Tells a test when to type: what comes earlier may be lost to a boot loader or a restart. */
volatile uint64_t awaits_line;

static char line[32];
static size_t line_length;
static volatile unsigned long alarms;

static volatile uint8_t *ns16550(unsigned int offset)
{
	return (volatile uint8_t *)UART + offset;
}

void plic_reset(unsigned long context)
{
	for (unsigned long source = 0; source < (SIFIVE_U ? 64 : 96); source += 32)
		write32(PLIC_ENABLE(context, source), 0);
	write32(PLIC_THRESHOLD(context), 0);
}

void plic_enable(unsigned long context, unsigned long source)
{
	uintptr_t word = PLIC_ENABLE(context, source);

	write32(PLIC_PRIORITY(source), PRIORITY);
	write32(word, read32(word) | PLIC_BIT(source));
}

void alarm_start(void)
{
	if (SIFIVE_U) {
		/* QEMU is kept busy for as long as the count is past any comparator. */
		for (size_t i = 0; i < PWM_COMPARATORS; i++)
			write32(ALARM + PWM_COMPARE + 4 * i, i ? PWM_LAST : 1);
		write32(ALARM + PWM_COUNT, 0);
		write32(ALARM + PWM_CONFIG, PWM_SLOW | PWM_STICKY | PWM_RUN);
	} else {
		write32(ALARM + RTC_INTERRUPTS, 1);
		write32(ALARM + RTC_ALARM_HIGH, 0);
		write32(ALARM + RTC_ALARM_LOW, 0);
	}
}

void alarm_stop(void)
{
	if (SIFIVE_U) {
		write32(ALARM + PWM_CONFIG, PWM_SLOW);
		write32(ALARM + PWM_COUNT, 0);
		/* The pending bit is in this register, and stays clear only at a low count. */
		write32(ALARM + PWM_CONFIG, PWM_SLOW);
	} else {
		write32(ALARM + RTC_CLEAR, 1);
	}
}

void print_text(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (SIFIVE_U) {
			while (read32(UART + SIFIVE_SEND) & SIFIVE_NOT_READY)
				;
			write32(UART + SIFIVE_SEND, (uint8_t)text[i]);
		} else {
			while (!(*ns16550(NS16550_STATUS) & NS16550_ROOM))
				;
			*ns16550(NS16550_DATA) = (uint8_t)text[i];
		}
	}
}

static bool receive(char *c)
{
	if (SIFIVE_U) {
		uint32_t word = read32(UART + SIFIVE_RECEIVE);

		*c = (char)word;
		return !(word & SIFIVE_NOT_READY);
	}
	if (!(*ns16550(NS16550_STATUS) & NS16550_RECEIVED))
		return false;
	*c = (char)*ns16550(NS16550_DATA);
	return true;
}

const char *read_line(void)
{
	if (SIFIVE_U) {
		write32(UART + SIFIVE_SEND_CONTROL, 1);
		write32(UART + SIFIVE_RECEIVE_CONTROL, 1);
		write32(UART + SIFIVE_INTERRUPTS, SIFIVE_RECEIVED);
	} else {
		*ns16550(NS16550_INTERRUPTS) = NS16550_RECEIVED;
	}
	/* The caller's tick ends a wfi that begins just after the line's last interrupt. */
	for (awaits_line = true; awaits_line;)
		wait_for_interrupt();
	return line;
}

void board_interrupt(unsigned long source)
{
	char c;

	if (source == ALARM_SOURCE) {
		alarm_stop();
		alarms++;
	}
	while (source == UART_SOURCE && receive(&c)) {
		if (c == '\n')
			awaits_line = false;
		else if (line_length < sizeof(line) - 1)
			line[line_length++] = c;
	}
}

void try_alarms(unsigned long context)
{
	unsigned long before, served = 0;
	bool held;

	plic_enable(context, ALARM_SOURCE);
	for (; served < ALARMS; served++) {
		before = alarms;
		alarm_start();
		while (alarms == before)
			;
	}
	print("%lu alarms from source %lu, of priority %lu\n", served, ALARM_SOURCE,
	      (unsigned long)read32(PLIC_PRIORITY(ALARM_SOURCE)));

	write32(PLIC_THRESHOLD(context), PRIORITY);
	before = alarms;
	alarm_start();
	while (!(read32(PLIC_PENDING(ALARM_SOURCE)) & PLIC_BIT(ALARM_SOURCE)) && alarms == before)
		;
	held = alarms == before;
	print("threshold %lu of context %lu %s the alarm\n",
	      (unsigned long)read32(PLIC_THRESHOLD(context)), context, held ? "holds" : "MISSES");
	write32(PLIC_THRESHOLD(context), 0);
	while (alarms == before)
		;
}
