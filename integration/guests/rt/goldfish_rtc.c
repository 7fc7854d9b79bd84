/* SPDX-License-Identifier: BSD-2-Clause */
/* The alarm of the Goldfish RTC as a ticker. It counts nanoseconds. */
#include "ticker.h"

enum {
	TIME_LOW = 0x00,
	TIME_HIGH = 0x04,
	ALARM_LOW = 0x08,
	ALARM_HIGH = 0x0c,
	IRQ_ENABLED = 0x10,
	CLEAR_INTERRUPT = 0x1c,
};

static uint64_t now(uintptr_t base)
{
	uint32_t low = read32(base + TIME_LOW); /* latches the high half */

	return (uint64_t)read32(base + TIME_HIGH) << 32 | low;
}

static void arm(struct ticker *ticker)
{
	uintptr_t base = ticker->device.base;

	ticker->due = now(base) + 1000000000 / TICKS_PER_SECOND;
	write32(base + IRQ_ENABLED, 1);
	write32(base + ALARM_HIGH, (uint32_t)(ticker->due >> 32));
	write32(base + ALARM_LOW, (uint32_t)ticker->due);
}

static uint64_t acknowledge(struct ticker *ticker)
{
	uint64_t latency = now(ticker->device.base) - ticker->due;

	write32(ticker->device.base + CLEAR_INTERRUPT, 1);
	return latency;
}

bool goldfish_rtc_probe(const void *tree, struct ticker *ticker)
{
	ticker->arm = arm;
	ticker->acknowledge = acknowledge;
	if (!tree_find_device(tree, "google,goldfish-rtc", &ticker->device))
		return false;
	/* The device keeps its state through a restart of the partition. */
	acknowledge(ticker);
	return true;
}
