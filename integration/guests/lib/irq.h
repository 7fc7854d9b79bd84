/* SPDX-License-Identifier: BSD-2-Clause */
/* Drives one hart's part of the tree's interrupt controller, with the accesses that Linux makes. */
#ifndef GUEST_IRQ_H
#define GUEST_IRQ_H

#include "tree.h"

/* False if the tree gives the hart no part in a PLIC or an APLIC. */
bool irq_init(const void *tree, unsigned long hart);
/* Whether a smaller priority is the more urgent, as on the AIA. */
bool irq_counts_down(void);
/* In MSI mode the source's identity is @priority, which is below 64, or the next that is free. */
void irq_enable(const struct tree_device *device, uint32_t priority);
/* Reads the source's priority or identity back. */
uint32_t irq_priority(uint32_t source);
/* Lets interrupts through. The @threshold is for a PLIC. */
void irq_open(uint32_t threshold);
/* The pending source, or 0. */
uint32_t irq_claim(void);
void irq_complete(uint32_t source);

#endif
