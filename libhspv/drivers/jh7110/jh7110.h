/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The JH7110's system clock controller, PLLs, pins and L2 prefetchers, which serve every partition.
 * The registers are as Linux 6.12's and U-Boot 2025.01's drivers use them.
 */
#ifndef HSPV_DRIVERS_JH7110_JH7110_H
#define HSPV_DRIVERS_JH7110_JH7110_H

#include <hspv/plan.h>

/* Three blocks in a row. Each has a few registers at the start of its window. */
#define JH7110_WINDOW 0x10000U
#define JH7110_CLOCKS 0x13020000U
#define JH7110_SYSCON 0x13030000U
#define JH7110_PINS 0x13040000U

/* Hart h's is at JH7110_PREFETCHERS + (h - 1) * JH7110_PREFETCHER_SIZE. Hart 0 has none. */
#define JH7110_PREFETCHERS 0x02032000U
#define JH7110_PREFETCHER_SIZE 0x2000U
#define JH7110_PREFETCHERS_END 0x0203a000U

extern const struct hspv_shared_ops hspv_jh7110_ops;

#endif
