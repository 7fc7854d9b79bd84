/* SPDX-License-Identifier: BSD-2-Clause */
/* What the tables of SoCs with SiFive's cores have in common. */
#ifndef HSPV_SOC_SOCS_H
#define HSPV_SOC_SOCS_H

#include <hspv/soc.h>

/* clang-format off */
#define HSPV_SIFIVE_CLINT { 0x02000000, 0x02010000 }
/* Cacheable addresses with no memory behind them. Only a scratchpad may lie there. */
#define HSPV_SIFIVE_ZERO_RANGE { 0x0a000000, 0x0c000000 }
#define HSPV_SIFIVE_ZERO_DEVICE { HSPV_SIFIVE_ZERO_RANGE, "the L2 zero device" }
/* clang-format on */

#endif
