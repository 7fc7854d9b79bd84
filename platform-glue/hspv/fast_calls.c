/* SPDX-License-Identifier: BSD-2-Clause */
/* The SBI calls that entry.S answers through C: the base extension, IPIs and remote fences. */
#include <sbi/sbi_ecall.h>
#include <sbi/sbi_ecall_interface.h>
#include <sbi/sbi_trap.h>

#include "fast.h"

/* The plain path's answers, which are the same on every hart and never change. */
static unsigned long versions[SBI_EXT_BASE_PROBE_EXT];
static struct probe {
	unsigned long extension, value;
} probes[HSPV_SHORTCUT_EXTENSIONS];
static bool has_ipis, has_fences;
static unsigned long flush_limit;

static unsigned long ask(unsigned long function, unsigned long argument)
{
	struct sbi_trap_context frame = {
		.regs = { .a0 = argument, .a6 = function, .a7 = SBI_EXT_BASE }
	};

	if (hspv_hart_ecall(glue_cpu(), (void *)&frame) == HSPV_FORWARD)
		sbi_ecall_handler(&frame);
	return frame.regs.a1;
}

void glue_learn_calls(void)
{
	for (unsigned int function = 0; function < array_size(versions); function++)
		versions[function] = ask(function, 0);
	for (unsigned int i = 0; i < array_size(probes); i++) {
		probes[i].extension = hspv_shortcut_extensions[i];
		probes[i].value = ask(SBI_EXT_BASE_PROBE_EXT, probes[i].extension);
	}
	has_ipis = ask(SBI_EXT_BASE_PROBE_EXT, SBI_EXT_IPI);
	/* A SoC that has fences of its own has them for an erratum. */
	has_fences = ask(SBI_EXT_BASE_PROBE_EXT, SBI_EXT_RFENCE) &&
		     glue_fence_operations() == hspv_glue.usual_fences;
	flush_limit = sbi_platform_tlbr_flush_limit(&platform);
}

static long base_call(unsigned long function, unsigned long extension)
{
	if (function < array_size(versions))
		return (long)versions[function];
	switch (function) {
	case SBI_EXT_BASE_PROBE_EXT:
		for (const struct probe *probe = probes; probe < probes + array_size(probes);
		     probe++)
			if (probe->extension == extension)
				return (long)probe->value;
		return 0;
	case SBI_EXT_BASE_GET_MVENDORID:
		return csr_read(CSR_MVENDORID);
	case SBI_EXT_BASE_GET_MARCHID:
		return csr_read(CSR_MARCHID);
	case SBI_EXT_BASE_GET_MIMPID:
		return csr_read(CSR_MIMPID);
	default:
		return DECLINED;
	}
}

long glue_fast_call(unsigned long a0, unsigned long a1, unsigned long a2, unsigned long a3,
		    unsigned long a4, struct glue_fast *fast, unsigned long function,
		    unsigned long extension)
{
	if (extension == SBI_EXT_IPI && function == SBI_EXT_IPI_SEND_IPI && has_ipis)
		return glue_send_guest_ipi(a0, a1, &fast->mailbox);
	if (extension == SBI_EXT_RFENCE && function <= SBI_EXT_RFENCE_REMOTE_SFENCE_VMA_ASID &&
	    has_fences)
		/* A limit of 0 is how OpenSBI avoids SiFive's erratum CIP-1200. */
		return glue_send_fence(a0, a1, a2, a3 > flush_limit || !(a2 | a3) ? FLUSH_ALL : a3,
				       (u16)a4, &fast->mailbox, function);
	return extension == SBI_EXT_BASE ? base_call(function, a0) : DECLINED;
}
