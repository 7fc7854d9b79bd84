/* SPDX-License-Identifier: BSD-2-Clause */
/* A device that interrupts periodically. To add one, write a probe function and list it in rt.c. */
#ifndef RT_TICKER_H
#define RT_TICKER_H

#include "../lib/tree.h"

#define TICKS_PER_SECOND 100

struct ticker {
	struct tree_device device;
	/* Asks for the next interrupt. */
	void (*arm)(struct ticker *ticker);
	/* Lowers the interrupt. Returns the nanoseconds since it was due, or 0 if unknown. */
	uint64_t (*acknowledge)(struct ticker *ticker);
	uint64_t due;
};

bool goldfish_rtc_probe(const void *tree, struct ticker *ticker);
bool ns16550_probe(const void *tree, struct ticker *ticker);
bool sifive_pwm_probe(const void *tree, struct ticker *ticker);

#endif
