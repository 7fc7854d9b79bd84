/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Virtual interrupts on a PLIC. Its pending bits cannot be written, so a virtual line has a real
 * but unused source, whose real priority stays 0 and whose real enable bits are the guest's. While
 * a line is pending or claimed on a hart, the firmware drives mip.SEIP and closes the hart's
 * context page in the PMP, so that claim and complete trap. At all other times device interrupts
 * cost nothing.
 *
 * There is no lock: a line's members are atomic, and a compare-and-swap decides between two claims.
 */
#include "core/module.h"
#include "core/virq.h"
#include "drivers/plic/plic.h"

struct virtual_plic {
	uint32_t highest_priority; /* That the real PLIC has. */
	struct hspv_mmio mmio[];   /* By partition. */
};

static bool is_pending(struct hspv_virq *virq)
{
	return atomic_load(&virq->level) && !atomic_load(&virq->claimant);
}

/* The priority with which @virq would interrupt @target; 0 if it would not. */
static uint32_t effective_priority(const struct hspv_cpu *cpu, const struct hspv_cpu *target,
				   struct hspv_virq *virq)
{
	uint64_t address = cpu->plan->plic.range.base + hspv_plic_enable(target->hart->context) +
			   virq->source / 32 * 4;
	uint64_t enables;

	if (virq->guest != target->guest || target->hart->context == HSPV_NO_CONTEXT ||
	    !is_pending(virq) || !hspv_read(cpu, address, 4, &enables) ||
	    !(enables >> virq->source % 32 & 1))
		return 0;
	return atomic_load(&virq->priority);
}

/* A hart that is kicked for nothing, because the line has since dropped, finds out at its claim. */
static void signal(struct hspv_cpu *cpu, struct hspv_virq *virq)
{
	if (virq->guest == cpu->guest)
		atomic_store(&cpu->stale, 1);
	hspv_for_each(target, cpu->runtime->cpus, cpu->plan->hart_count)
		if (target != cpu && effective_priority(cpu, target, virq) &&
		    !atomic_exchange(&target->stale, 1) && atomic_load(&target->entered))
			cpu->port->kick(cpu->port->context, target->hart->id);
}

/*
 * The line of the highest priority above the hart's threshold, or NULL. Sets @in_flight if any line
 * is pending for the hart or claimed by it.
 */
static struct hspv_virq *highest_pending(const struct hspv_cpu *cpu, bool *in_flight)
{
	uint64_t page = cpu->plan->plic.range.base + hspv_plic_context(cpu->hart->context),
		 threshold = 0;
	struct hspv_virq *best = NULL;

	*in_flight = false;
	for (struct hspv_virq *virq = cpu->guest->virqs; virq; virq = virq->next) {
		uint32_t priority = effective_priority(cpu, cpu, virq);

		*in_flight = *in_flight || priority || atomic_load(&virq->claimant) == cpu;
		if (priority && !best && !hspv_read(cpu, page + HSPV_PLIC_THRESHOLD, 4, &threshold))
			continue;
		if (priority > threshold) {
			threshold = priority;
			best = virq;
		}
	}
	return best;
}

/* Sets or clears the hart's mip.SEIP, and closes or opens its context page. */
static void refresh(struct hspv_cpu *cpu)
{
	const struct hspv_hart *hart = cpu->hart;
	const struct hspv_port *port = cpu->port;
	bool in_flight;

	/* First, so that a change from now on marks this hart again. */
	atomic_store(&cpu->stale, 0);
	port->set_pending(port->context, HSPV_PENDING_EXTERNAL, highest_pending(cpu, &in_flight));
	if (hart->context_mapped && in_flight != cpu->claim_closed) {
		struct hspv_pmp_entry page = hart->pmp[0];

		if (in_flight)
			page.config &= (uint8_t)~HSPV_RWX;
		port->pmp.write(port->pmp.context, hart->pmp_first, page);
		port->flush_tlb(port->context);
	}
	cpu->claim_closed = in_flight;
}

/* The source of the line that the hart now has, or 0 if there is none or another hart was first. */
static uint32_t claim(struct hspv_cpu *cpu)
{
	const void *nobody = NULL;
	bool in_flight;
	struct hspv_virq *virq = highest_pending(cpu, &in_flight);

	return virq && atomic_compare_exchange_strong(&virq->claimant, &nobody, cpu) ? virq->source
										     : 0;
}

/* Adds one virtual line's part to an @access that the real PLIC has already had. */
static void access_line(struct hspv_cpu *cpu, struct hspv_virq *virq, struct hspv_access *access)
{
	uint64_t offset = access->offset, source = virq->source;

	if (offset == HSPV_PLIC_PENDING + source / 32 * 4 && !access->store) {
		access->value &= ~(UINT64_C(1) << source % 32);
		access->value |= (uint64_t)is_pending(virq) << source % 32;
	}
	if (!access->store)
		return;
	if (offset >= HSPV_PLIC_CONTEXT && offset % HSPV_PLIC_CONTEXT_STRIDE == HSPV_PLIC_CLAIM &&
	    access->value == source)
		atomic_store(&virq->claimant, NULL);
	/* Any store may have changed the line's enable bit or a threshold. */
	signal(cpu, virq);
}

/* hspv_plic_access(), with the partition's virtual lines added. */
static enum hspv_access_result access_plic(struct hspv_cpu *cpu, struct hspv_access *access)
{
	const struct virtual_plic *plic = access->state;
	enum hspv_access_result result;

	for (struct hspv_virq *virq = cpu->guest->virqs; virq; virq = virq->next) {
		if (access->width != 4 || access->offset != 4 * virq->source)
			continue;
		if (access->store) {
			/* No higher than a real one, so that the highest threshold masks it too. */
			atomic_store(&virq->priority,
				     HSPV_MIN((uint32_t)access->value, plic->highest_priority));
			signal(cpu, virq);
		}
		access->value = atomic_load(&virq->priority);
		return HSPV_ACCESS_DONE;
	}
	result = hspv_plic_access(cpu, access);
	if (result != HSPV_ACCESS_DONE)
		return result;
	/* A claim gives a virtual line only when no real device is pending. */
	if (access->offset == hspv_plic_context(cpu->hart->context) + HSPV_PLIC_CLAIM &&
	    !access->store && !access->value) {
		access->value = claim(cpu);
		atomic_store(&cpu->stale, 1);
	}
	for (struct hspv_virq *virq = cpu->guest->virqs; virq; virq = virq->next)
		access_line(cpu, virq, access);
	return HSPV_ACCESS_DONE;
}

static size_t size(const struct hspv_plan *plan)
{
	return plan->link_end_count ? sizeof(struct virtual_plic) +
					      plan->partition_count * sizeof(struct hspv_mmio)
				    : 0;
}

/* builtin/list.h has this module after every one that attaches a line. */
static void init(struct hspv_runtime *runtime, void *state)
{
	static const struct hspv_virq_ops ops = { signal, refresh };
	struct virtual_plic *plic = state;

	runtime->virq = &ops;
	plic->highest_priority = 7; /* Until it is measured. */
	for (uint8_t owner = 0; owner < runtime->plan->partition_count; owner++) {
		plic->mmio[owner] =
			(struct hspv_mmio){ runtime->plan->plic.range, access_plic, plic, NULL };
		if (runtime->guests[owner].virqs)
			hspv_mmio_attach(&runtime->guests[owner], &plic->mmio[owner]);
	}
}

/* Measures the highest priority: a priority register keeps only the bits that it implements. */
static bool apply(struct hspv_cpu *cpu, void *state, const struct hspv_input *input)
{
	uint64_t address = cpu->plan->plic.range.base + 4, highest; /* Source 1's priority. */

	(void)input;
	(void)hspv_write(cpu, address, 4, UINT32_MAX);
	if (hspv_read(cpu, address, 4, &highest) && highest)
		((struct virtual_plic *)state)->highest_priority = (uint32_t)highest;
	(void)hspv_write(cpu, address, 4, 0);
	return true;
}

const struct hspv_module_ops hspv_virtual_plic_module = { .size = size,
							  .init = init,
							  .apply = apply };
