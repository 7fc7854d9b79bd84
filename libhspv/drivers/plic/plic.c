/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Drives the PLIC for the firmware, and brings it into a known state. A reset need not define any
 * of its registers, and a boot loader or a guest that ran before may have left sources claimed.
 *
 * There is no lock. After boot, only a hart itself writes its M-mode context, and a partition's
 * contexts are reset only while its guest does not run.
 */
#include "drivers/plic/plic.h"

#include "core/irq.h"

/* A PLIC delivers no source whose priority is 0. */
static void enable(const struct hspv_cpu *cpu, uint64_t source, bool enabled)
{
	(void)hspv_write(cpu, cpu->plan->plic.range.base + 4 * source, 4, enabled);
}

/* Also clears the threshold of the hart's M-mode context, so that priority 1 gets through. */
static void listen(const struct hspv_cpu *cpu, uint32_t source, bool listening)
{
	uint64_t address = cpu->plan->plic.range.base +
			   hspv_plic_enable(cpu->hart->machine_context) + source / 32 * 4;
	uint64_t bit = UINT64_C(1) << source % 32, word;

	if (hspv_read(cpu, address, 4, &word))
		(void)hspv_write(cpu, address, 4, listening ? word | bit : word & ~bit);
	(void)hspv_write(cpu, cpu->claim - HSPV_PLIC_CLAIM + HSPV_PLIC_THRESHOLD, 4, 0);
}

static void complete(const struct hspv_cpu *cpu, uint64_t source)
{
	(void)hspv_write(cpu, cpu->claim, 4, source);
}

/* In this file a @partition of NULL stands for every source. */
static bool has_source(const struct hspv_partition *partition, uint32_t source)
{
	return !partition || hspv_partition_has_source(partition, source);
}

static void set_priorities(const struct hspv_cpu *cpu, const struct hspv_partition *partition,
			   uint32_t priority)
{
	for (uint32_t source = 1; source <= cpu->plan->plic.source_count; source++)
		if (has_source(partition, source))
			enable(cpu, source, priority);
}

/*
 * Clears the enable bits of @context, but for those in @kept, which may be NULL. False if a bit
 * stays set.
 */
static bool disable(const struct hspv_cpu *cpu, uint32_t context, const uint32_t *kept)
{
	uint64_t address = cpu->plan->plic.range.base + hspv_plic_enable(context), bits;

	for (uint32_t word = 0; word <= cpu->plan->plic.source_count / 32; word++, address += 4) {
		uint32_t keep = kept ? kept[word] : 0;

		/* A context that the tree only counts may not answer, and then enables nothing. */
		if (!hspv_read(cpu, address, 4, &bits) || !(bits & ~keep))
			continue;
		if (!hspv_write(cpu, address, 4, bits & keep) ||
		    !hspv_read(cpu, address, 4, &bits) || (bits & ~keep))
			return false;
	}
	return true;
}

/*
 * Completes the sources of @partition in @context, and leaves them disabled there. A source that
 * was claimed stays silent until it is completed. A PLIC accepts that only where the source is
 * enabled, and some only from the context that claimed it. A partition's pending sources are
 * claimed first, so that it starts with none. False if an enable bit does not clear.
 */
static bool reset_context(const struct hspv_cpu *cpu, uint32_t context,
			  const struct hspv_partition *partition)
{
	const struct hspv_plic *plic = &cpu->plan->plic;
	uint64_t page = plic->range.base + hspv_plic_context(context), claimed = partition != NULL;

	for (uint32_t word = 0; word <= plic->source_count / 32; word++)
		(void)hspv_write(cpu, plic->range.base + hspv_plic_enable(context) + 4 * word, 4,
				 partition ? partition->sources[word] : UINT32_MAX);
	(void)hspv_write(cpu, page + HSPV_PLIC_THRESHOLD, 4, 0);
	for (uint32_t left = plic->source_count; left && claimed; left--)
		if (!hspv_read(cpu, page + HSPV_PLIC_CLAIM, 4, &claimed))
			break;
	for (uint32_t source = 1; source <= plic->source_count; source++)
		if (has_source(partition, source))
			(void)hspv_write(cpu, page + HSPV_PLIC_CLAIM, 4, source);
	return disable(cpu, context, NULL);
}

/* At cold boot: every source and context. */
static bool apply(struct hspv_cpu *cpu, void *state, const struct hspv_input *input)
{
	(void)state;
	/* First, so that no hart is interrupted while every source is enabled for it. */
	set_priorities(cpu, NULL, 0);
	for (uint32_t context = 0; context < cpu->plan->plic.context_count; context++)
		if (!reset_context(cpu, context, NULL))
			return hspv_apply_failed(input, "the PLIC", "a cleared enable bit", false);
	return true;
}

/* Before each start: the sources and contexts of the hart's partition. */
static const char *connect(struct hspv_cpu *cpu, void *state)
{
	const struct hspv_plic *plic = &cpu->plan->plic;

	(void)state;
	/* Only a source with a priority can be claimed. */
	set_priorities(cpu, cpu->partition, 1);
	for (uint32_t context = 0; context < plic->context_count; context++)
		if (plic->context_owners[context] == cpu->hart->owner)
			(void)reset_context(cpu, context, cpu->partition);
	set_priorities(cpu, cpu->partition, 0);
	return NULL;
}

/* On some SoCs OpenSBI enables every source for a hart that it starts. */
static void reset_hart(const struct hspv_cpu *cpu)
{
	if (cpu->claim)
		(void)disable(cpu, cpu->hart->machine_context, NULL);
	if (cpu->partition && cpu->hart->context != HSPV_NO_CONTEXT)
		(void)disable(cpu, cpu->hart->context, cpu->partition->sources);
}

static size_t size(const struct hspv_plan *plan)
{
	return plan->aia ? 0 : sizeof(struct hspv_plic_state);
}

static void init(struct hspv_runtime *runtime, void *state)
{
	static const struct hspv_irqchip_ops ops = { enable, listen, complete, reset_hart, NULL };
	struct hspv_range range = runtime->plan->plic.range;

	runtime->irqchip = &ops;
	hspv_mmio_attach_all(runtime, state, range, hspv_plic_access);
	hspv_for_each(cpu, runtime->cpus, runtime->plan->hart_count)
		if (cpu->hart->machine_context != HSPV_NO_CONTEXT)
			cpu->claim = range.base + hspv_plic_context(cpu->hart->machine_context) +
				     HSPV_PLIC_CLAIM;
}

const struct hspv_module_ops hspv_plic_module = {
	.size = size, .init = init, .apply = apply, .connect = connect
};
