/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * IPIs and remote fences, of the current and the legacy calls. A mask that names a foreign hart is
 * refused, and a stopped hart of the caller's is skipped. OpenSBI's releases differ in both.
 */
#include <sbi/sbi_error.h>
#include <sbi/sbi_ipi.h>
#include <sbi/sbi_tlb.h>

#include "glue.h"

__typeof__(sbi_ipi_send_smode) __real_sbi_ipi_send_smode, __wrap_sbi_ipi_send_smode;
__typeof__(sbi_tlb_request) __real_sbi_tlb_request, __wrap_sbi_tlb_request;

/* Sends @fence, or an IPI if that is NULL. */
static int send(ulong mask, ulong base, struct sbi_tlb_info *fence)
{
	return fence ? __real_sbi_tlb_request(mask, base, fence)
		     : __real_sbi_ipi_send_smode(mask, base);
}

/* The harts of a renumbered guest's mask need not lie within 64 IDs, so each is sent to singly. */
static __attribute__((noinline)) int send_renumbered(const struct hspv_cpu *cpu, ulong mask,
						     ulong base, struct sbi_tlb_info *fence)
{
	int error = 0;

	for (ulong left = mask, id = base; left; left >>= 1, id++)
		if ((left & 1) && (id < base || hspv_hart_real_id(cpu, id) == -1UL))
			return SBI_EINVAL;
	for (; mask && (!error || error == SBI_EINVAL); mask >>= 1, base++)
		if (mask & 1)
			error = send(1, hspv_hart_real_id(cpu, base), fence);
	return error == SBI_EINVAL ? 0 : error;
}

static int send_to_own(ulong mask, ulong base, struct sbi_tlb_info *fence)
{
	const struct hspv_cpu *cpu = glue_cpu();
	int error;

	if (hspv_glue.renumbers && base != -1UL && hspv_hart_is_renumbered(cpu))
		return send_renumbered(cpu, mask, base, fence);
	if (cpu && !hspv_hart_owns_mask(cpu, mask, base))
		return SBI_EINVAL;
	error = send(mask, base, fence);
	if (!cpu || error != SBI_EINVAL)
		return error;
	/* A target is stopped, so OpenSBI sent nothing. Sent singly, only stopped targets fail. */
	for (; mask; mask &= mask - 1)
		(void)send(mask & -mask, base, fence);
	return 0;
}

int __wrap_sbi_ipi_send_smode(ulong mask, ulong base)
{
	return send_to_own(mask, base, NULL);
}

int __wrap_sbi_tlb_request(ulong mask, ulong base, struct sbi_tlb_info *fence)
{
	return send_to_own(mask, base, fence);
}
