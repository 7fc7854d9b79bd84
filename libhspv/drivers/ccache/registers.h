/* SPDX-License-Identifier: BSD-2-Clause */
/* The registers of SiFive's composable L2 cache. */
#ifndef HSPV_DRIVERS_CCACHE_REGISTERS_H
#define HSPV_DRIVERS_CCACHE_REGISTERS_H

#include <stdint.h>

#define HSPV_CCACHE_CONFIG 0x000U
#define HSPV_CCACHE_WAY_ENABLE 0x008U /* The highest way that is enabled. */
#define HSPV_CCACHE_FLUSH64 0x200U
#define HSPV_CCACHE_FLUSH32 0x240U /* Takes the address shifted right by 4. */
#define HSPV_CCACHE_WAY_MASK(index) (0x800U + 8U * (index))
#define HSPV_CCACHE_MAX_MASKS 256U
#define HSPV_CCACHE_LINE 64U

/* The ways that are not enabled are memory at this address, on all five known SoCs. */
#define HSPV_CCACHE_LIM 0x08000000U

/* Config's bytes, from the lowest: banks, ways, log2 of a bank's sets, log2 of a line's size. */
static inline uint32_t hspv_ccache_way_count(uint64_t config)
{
	return config & 0xff00 ? config >> 8 & 0xff : 1;
}

static inline uint32_t hspv_ccache_way_size(uint64_t config)
{
	return (uint32_t)((config & 0xff) << ((config >> 16) + (config >> 24)) % 32);
}

#endif
