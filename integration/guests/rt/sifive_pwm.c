/* SPDX-License-Identifier: BSD-2-Clause */
/* SiFive's PWM as a ticker: its first comparator interrupts, and restarts the count. */
#include "ticker.h"

enum {
	CONFIG = 0x00,
	COMPARE = 0x20,
};

#define COMPARATORS 4UL
#define NEVER 0xffff
#define CLOCK_HZ 500000000 /* the FU540's bus clock, as its boot loader sets it */
#define SCALE 7
#define STICKY (1U << 8)
#define RESTART_AT_MATCH (1U << 9)
#define RUN (1U << 12)

/* The pending bits are in this register too, so writing it clears them. */
static uint64_t acknowledge(struct ticker *ticker)
{
	write32(ticker->device.base + CONFIG, SCALE | STICKY | RESTART_AT_MATCH | RUN);
	return 0;
}

static void arm(struct ticker *ticker)
{
	(void)ticker; /* it runs freely */
}

bool sifive_pwm_probe(const void *tree, struct ticker *ticker)
{
	if (!tree_find_device(tree, "sifive,pwm0", &ticker->device))
		return false;
	for (size_t i = 0; i < COMPARATORS; i++)
		write32(ticker->device.base + COMPARE + 4 * i,
			i ? NEVER : (CLOCK_HZ >> SCALE) / TICKS_PER_SECOND);
	ticker->arm = arm;
	ticker->acknowledge = acknowledge;
	acknowledge(ticker);
	return true;
}
