/* SPDX-License-Identifier: BSD-2-Clause */
/* The PLIC's register map, from the RISC-V PLIC specification. Every register has 32 bits. */
#ifndef HSPV_DRIVERS_PLIC_REGISTERS_H
#define HSPV_DRIVERS_PLIC_REGISTERS_H

#include <stdint.h>

#define HSPV_PLIC_PENDING 0x1000U
#define HSPV_PLIC_ENABLE 0x2000U
#define HSPV_PLIC_ENABLE_STRIDE 0x80U
#define HSPV_PLIC_CONTEXT 0x200000U
#define HSPV_PLIC_CONTEXT_STRIDE 0x1000U
#define HSPV_PLIC_THRESHOLD 0U /* In a context's page. */
#define HSPV_PLIC_CLAIM 4U
#define HSPV_PLIC_MAX_CONTEXTS 15872U

static inline uint64_t hspv_plic_enable(uint64_t context)
{
	return HSPV_PLIC_ENABLE + HSPV_PLIC_ENABLE_STRIDE * context;
}

static inline uint64_t hspv_plic_context(uint64_t context)
{
	return HSPV_PLIC_CONTEXT + HSPV_PLIC_CONTEXT_STRIDE * context;
}

/* The context whose enable words or page hold @offset; HSPV_PLIC_MAX_CONTEXTS for none. */
static inline uint64_t hspv_plic_context_at(uint64_t offset)
{
	if (offset >= HSPV_PLIC_CONTEXT)
		return (offset - HSPV_PLIC_CONTEXT) / HSPV_PLIC_CONTEXT_STRIDE;
	return offset < HSPV_PLIC_ENABLE ? HSPV_PLIC_MAX_CONTEXTS
					 : (offset - HSPV_PLIC_ENABLE) / HSPV_PLIC_ENABLE_STRIDE;
}

#endif
