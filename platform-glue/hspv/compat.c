/* SPDX-License-Identifier: BSD-2-Clause */
/* What differs between OpenSBI releases. compat.mk finds out which applies. */
#include <sbi/sbi_ipi.h>

#include "glue.h"

void glue_send_ipi(u32 hartindex)
{
#ifdef HSPV_IPI_NAMES_DEVICES
	sbi_ipi_raw_send(hartindex, false);
#else
	sbi_ipi_raw_send(hartindex);
#endif
}

void glue_clear_ipi(void)
{
#ifdef HSPV_IPI_NAMES_DEVICES
	sbi_ipi_raw_clear(true);
#else
	sbi_ipi_raw_clear();
#endif
}

/*
 * libhspv programs the PMP on the way into a guest. OpenSBI must not: with Smepmp it would lock
 * entries and set MML, and rewrite entry 0 around each access to a guest's buffer. These take at
 * most two arguments, which differ between releases and are only passed on.
 */
#define UNLESS_PARTITIONED(symbol)                                                                 \
	int __real_##symbol(unsigned long first, unsigned long second);                            \
	int __wrap_##symbol(unsigned long first, unsigned long second)                             \
	{                                                                                          \
		return hspv_glue.size ? 0 : __real_##symbol(first, second);                        \
	}

#ifdef HSPV_HART_PROTECTION
UNLESS_PARTITIONED(sbi_hart_protection_configure)
UNLESS_PARTITIONED(sbi_hart_protection_map_range)
UNLESS_PARTITIONED(sbi_hart_protection_unmap_range)
#else
UNLESS_PARTITIONED(sbi_hart_pmp_configure)
UNLESS_PARTITIONED(sbi_hart_map_saddr)
UNLESS_PARTITIONED(sbi_hart_unmap_saddr)
#endif

/* Each partition has a tree of its own, and the boot tree may lie in any one's RAM. */
UNLESS_PARTITIONED(fdt_cpu_fixup)
UNLESS_PARTITIONED(fdt_fixups)
UNLESS_PARTITIONED(fdt_domain_fixup)

/* The boot report says what the domains really hold. */
UNLESS_PARTITIONED(sbi_domain_dump_all)
