/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What differs between OpenSBI releases. compat.mk finds out which applies.
 *
 * The wraps stand in for hooks that OpenSBI 1.8.1 lacks. It has none before every call or after
 * every trap, and none that can refuse the entry to a guest. It can replace only whole extensions,
 * skip the fix-ups only with all of final_init, and silence its dump of the domains only with all
 * boot output. The glue does not use early_init, which 1.9 calls after a hart's and the timer's
 * set-up.
 */
#include <sbi/sbi_error.h>
#include <sbi/sbi_ipi.h>
#include <sbi/sbi_sse.h>
#include <sbi/sbi_timer.h>
#include <sbi/sbi_tlb.h>
#ifdef HSPV_HART_PROTECTION
#include <sbi/sbi_hart_protection.h>
#endif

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

int glue_add_event(u32 event, const struct sbi_sse_cb_ops *callbacks)
{
#ifdef HSPV_ADDS_EVENTS
	return sbi_sse_add_event(event, callbacks);
#else
	return SBI_ENOTSUPP;
#endif
}

void glue_start_timer(u64 time)
{
#ifdef HSPV_TIMER_QUEUE
	sbi_timer_smode_event_start(time);
#else
	sbi_timer_event_start(time);
#endif
}

void glue_pass_timer_on(void)
{
#ifdef HSPV_PASSES_TIMER_QUEUE
	/* entry.S may have set the timer, and OpenSBI's queue then has no event for it. */
	csr_clear(CSR_MIE, MIP_MTIP);
	csr_set(CSR_MIP, MIP_STIP);
#else
	sbi_timer_process();
#endif
}

const void *glue_fence_operations(void)
{
#ifdef HSPV_TLB_OPERATIONS
	return sbi_tlb_get_local_operations();
#else
	return NULL;
#endif
}

/* The arguments of these differ between releases, so every argument register is passed on. */
#define ARGUMENTS long a0, long a1, long a2, long a3, long a4, long a5, long a6, long a7
#ifdef HSPV_ALWAYS_PARTITIONED
#define PARTITIONED true
#else
#define PARTITIONED hspv_glue.size
#endif
#define UNLESS_PARTITIONED(symbol)                                                                 \
	int __real_##symbol(ARGUMENTS);                                                            \
	int __wrap_##symbol(ARGUMENTS)                                                             \
	{                                                                                          \
		return PARTITIONED ? 0 : __real_##symbol(a0, a1, a2, a3, a4, a5, a6, a7);          \
	}

/*
 * libhspv programs the PMP on the way into a guest. OpenSBI must not: with Smepmp it would lock
 * entries and set MML, and rewrite entry 0 around each access to a guest's buffer. From 1.8 it
 * uses the best-rated mechanism that is registered, so ours is one that does nothing.
 */
#ifdef HSPV_HART_PROTECTION
static bool chosen;

#ifdef HSPV_PROTECTION_TAKES_DOMAIN
static int leave_alone(struct sbi_scratch *scratch, struct sbi_domain *domain)
#else
static int leave_alone(struct sbi_scratch *scratch)
#endif
{
	chosen = true;
	return 0;
}

void glue_take_pmp(void)
{
	static struct sbi_hart_protection protection = { .name = "hspv",
							 .rating = -1UL,
							 .configure = leave_alone };

	(void)sbi_hart_protection_register(&protection);
}

bool glue_has_pmp(void)
{
	return chosen;
}
#else
UNLESS_PARTITIONED(sbi_hart_pmp_configure)
UNLESS_PARTITIONED(sbi_hart_map_saddr)
UNLESS_PARTITIONED(sbi_hart_unmap_saddr)

void glue_take_pmp(void)
{
}

bool glue_has_pmp(void)
{
	return true;
}
#endif

/* Each partition has a tree of its own, and the boot tree may lie in any one's RAM. */
UNLESS_PARTITIONED(fdt_cpu_fixup)
UNLESS_PARTITIONED(fdt_fixups)
UNLESS_PARTITIONED(fdt_domain_fixup)

/* The boot report says what the domains really hold. */
UNLESS_PARTITIONED(sbi_domain_dump_all)

#ifdef CONFIG_FDT_MPXY
UNLESS_PARTITIONED(fdt_mpxy_init)
#endif

#ifdef HSPV_ALWAYS_PARTITIONED
/* Only the generic platform's hook calls this, and boot.c replaces that. */
UNLESS_PARTITIONED(fdt_domains_populate)
#ifdef HSPV_HART_PROTECTION
UNLESS_PARTITIONED(sbi_hart_pmp_init)
#endif
#endif
