/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The PLIC as one partition sees it: its own sources in its own contexts. Every register that it
 * can write is wholly its own, so there is no read-modify-write, and no lock.
 *
 * Foreign bits read as zero and ignore writes. They do not fault, because Linux writes every
 * priority when it probes.
 */
#include "drivers/plic/plic.h"

static bool owns_context(const struct hspv_cpu *cpu, uint64_t context)
{
	const struct hspv_plic *plic = &cpu->plan->plic;

	return context < plic->context_count && plic->context_owners[context] == cpu->hart->owner;
}

/*
 * The bits of the accessed register that belong to the partition. In the order of their addresses,
 * the registers are the sources' priorities, the read-only pending bits, each context's enable
 * bits, and each context's page with its threshold and its claim register.
 */
static uint32_t own_bits(const struct hspv_cpu *cpu, const struct hspv_access *access)
{
	const struct hspv_partition *partition = cpu->partition;
	uint64_t offset = access->offset, word = offset % HSPV_PLIC_ENABLE_STRIDE / 4;
	uint64_t within = offset % HSPV_PLIC_CONTEXT_STRIDE;

	if (offset < HSPV_PLIC_PENDING)
		return hspv_partition_has_source(partition, offset / 4) ? UINT32_MAX : 0;
	if (offset < HSPV_PLIC_ENABLE)
		return within < HSPV_PLIC_ENABLE_STRIDE && !access->store ? partition->sources[word]
									  : 0;
	if (offset < HSPV_PLIC_CONTEXT)
		return owns_context(cpu, hspv_plic_context_at(offset)) ? partition->sources[word]
								       : 0;
	if (within > HSPV_PLIC_CLAIM || !owns_context(cpu, hspv_plic_context_at(offset)))
		return 0;
	/* A store there completes the source that it names, which could be a neighbour's. */
	if (within == HSPV_PLIC_CLAIM && access->store)
		return hspv_partition_has_source(partition, access->value) ? UINT32_MAX : 0;
	return UINT32_MAX;
}

__attribute__((noinline)) enum hspv_access_result hspv_plic_ignore(struct hspv_cpu *cpu,
								   struct hspv_access *access)
{
	uint64_t context = hspv_plic_context_at(access->offset);

	(void)hspv_mmio_ignore(cpu, access);
	if (context < cpu->plan->plic.context_count) {
		const struct hspv_plic_state *state =
			hspv_module_state(cpu->runtime, &hspv_plic_module);

		if (state->ignored_context)
			state->ignored_context(cpu, context);
	}
	return HSPV_ACCESS_DONE;
}

enum hspv_access_result hspv_plic_access(struct hspv_cpu *cpu, struct hspv_access *access)
{
	enum hspv_access_result result;
	uint32_t mask;

	if (access->width != 4)
		return HSPV_ACCESS_DENIED;
	mask = own_bits(cpu, access);
	if (!mask)
		return hspv_plic_ignore(cpu, access);
	access->value &= mask;
	result = hspv_mmio_pass(cpu, access);
	access->value &= mask;
	return result;
}
