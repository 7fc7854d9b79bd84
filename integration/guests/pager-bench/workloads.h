/* SPDX-License-Identifier: BSD-2-Clause */
/* What runs on the working set. */
#ifndef PAGER_BENCH_WORKLOADS_H
#define PAGER_BENCH_WORKLOADS_H

#include "../lib/guest.h"

/* Both return the sum of the words. fill() writes the same pseudo-random ones each time. */
uint64_t sweep(const volatile uint32_t *data, size_t count);
uint64_t fill(uint32_t *data, size_t count);

void sort(uint32_t *data, size_t count);
bool is_sorted(const uint32_t *data, size_t count);

#endif
