/* SPDX-License-Identifier: BSD-2-Clause */
/* One interface to what differs between OpenSBI releases, and to its types. */
#ifndef HSPV_COMPAT_H
#define HSPV_COMPAT_H

#include <sbi/sbi_types.h>

/*
 * OpenSBI defines the C library's types itself. libhspv's headers need no more than those, so the
 * glue's include/ has empty stand-ins for the standard headers.
 */
#define UINT64_C(value) value##UL

#include <hspv/features.h>
#include <hspv/shortcut.h>

#if defined(HSPV_ADDS_EVENTS) && defined(CONFIG_SBI_ECALL_SSE)
#define GLUE_HAS_EVENTS true
#else
#define GLUE_HAS_EVENTS false
#endif

#ifdef CONFIG_SBI_ECALL_PMU
#define GLUE_HAS_COUNTERS true
#else
#define GLUE_HAS_COUNTERS false
#endif

struct sbi_sse_cb_ops;

void glue_send_ipi(u32 hartindex);
void glue_clear_ipi(void);
int glue_add_event(u32 event, const struct sbi_sse_cb_ops *callbacks);
/* Sets the guest's timer, as OpenSBI does for its call. */
void glue_start_timer(u64 time);
/* Serves the M-mode timer's interrupt, on a hart whose timer is only its guest's. */
void glue_pass_timer_on(void);
/* The table with which OpenSBI does fences. NULL in a release that lets no SoC replace it. */
const void *glue_fence_operations(void);
/* Keeps OpenSBI from programming the PMP. */
void glue_take_pmp(void);
/* After OpenSBI's cold boot: false if a SoC's override has programmed the PMP all the same. */
bool glue_has_pmp(void);

#endif
