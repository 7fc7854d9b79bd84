/* SPDX-License-Identifier: BSD-2-Clause */
/* Cycles from the store that raises a UART's interrupt to its handler, with cold L1 caches. */
#ifndef INTERFERENCE_LATENCY_H
#define INTERFERENCE_LATENCY_H

#include "experiment.h"

/* False if the tree lacks a 16550 or the PLIC. */
bool latency_init(const void *tree, unsigned long hart) GUEST_LOCAL;
/* Measures, and prints a histogram whose lines start with `label`. */
void latency_report(const char *label) GUEST_LOCAL;

#endif
