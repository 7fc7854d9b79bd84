/* SPDX-License-Identifier: BSD-2-Clause */
/* What libfdt's header needs on the target, where there is no C library. */
#ifndef HSPV_FREESTANDING_LIBFDT_ENV_H
#define HSPV_FREESTANDING_LIBFDT_ENV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint16_t fdt16_t;
typedef uint32_t fdt32_t;
typedef uint64_t fdt64_t;

/* Spelt out, as the compiler's byte swap is a call into libgcc, which is not linked. */
static inline uint32_t fdt32_to_cpu(fdt32_t value)
{
	return value << 24 | (value & 0xff00) << 8 | (value >> 8 & 0xff00) | value >> 24;
}

static inline uint64_t fdt64_to_cpu(fdt64_t value)
{
	return (uint64_t)fdt32_to_cpu((uint32_t)value) << 32 |
	       fdt32_to_cpu((uint32_t)(value >> 32));
}

#define cpu_to_fdt32 fdt32_to_cpu
#define cpu_to_fdt64 fdt64_to_cpu

#endif
