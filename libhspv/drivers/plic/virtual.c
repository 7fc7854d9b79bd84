/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Virtual interrupts on a PLIC. Its pending bits cannot be written, so a virtual line has a real
 * but unused source, whose real priority stays 0 and whose real enable bits are the guest's. While
 * a line is pending or claimed on a hart, the firmware drives mip.SEIP and closes the hart's
 * context page in the PMP, so that claim and complete trap. At all other times device interrupts
 * cost nothing. A borrowed line has only the number of a source that is somebody else's, so its
 * enable bits are kept here too, and the real ones stay clear.
 *
 * There is no lock: a line's members are atomic, and a compare-and-swap decides between two claims.
 * signal() and summarise() fence before they read a line. Of two harts that each change it, at
 * least one therefore sees the other's change, though the loads are relaxed.
 */
#include "core/module.h"
#include "core/virq.h"
#include "drivers/plic/plic.h"

HSPV_INLINE bool is_pending(struct hspv_virq *virq)
{
	return HSPV_RELAXED(virq->level) && !HSPV_RELAXED(virq->claimant);
}

/*
 * A register of a hart's context, which the firmware has written before. A shortcut loads it
 * @directly; otherwise the port does, and a bus error gives @otherwise.
 */
HSPV_INLINE uint32_t load(const struct hspv_cpu *cpu, uint64_t address, bool directly,
			  uint32_t otherwise)
{
	uint64_t value;

	if (directly)
		return *(const volatile uint32_t *)address;
	return hspv_read(cpu, address, 4, &value) ? (uint32_t)value : otherwise;
}

HSPV_INLINE bool is_enabled_here(const struct hspv_cpu *target, const struct hspv_virq *virq)
{
	size_t index = (size_t)(target->hart - target->plan->harts);

	return HSPV_RELAXED(virq->enabled[index / 32]) >> index % 32 & 1;
}

/* Whether the context of @target, a hart of the line's guest, has the line enabled. */
HSPV_INLINE bool is_enabled(const struct hspv_cpu *cpu, const struct hspv_cpu *target,
			    const struct hspv_virq *virq, bool directly)
{
	if (virq->borrowed)
		return is_enabled_here(target, virq);
	return target->enables &&
	       (load(cpu, target->enables + 4 * (uint64_t)(virq->source / 32), directly, 0) >>
			virq->source % 32 &
		1);
}

/* A hart that is kicked for nothing, because the line has since dropped, finds out at its claim. */
HSPV_APART void kick_listeners(struct hspv_cpu *cpu, const struct hspv_virq *virq)
{
	for (struct hspv_cpu *target = virq->guest->cpus; target; target = target->next) {
		if (target != cpu && is_enabled(cpu, target, virq, false) &&
		    !atomic_exchange(&target->stale, 1) && atomic_load(&target->entered)) {
			const struct hspv_port *port = cpu->port;

			(port->kick_lines ? port->kick_lines : port->kick)(port->context,
									   target->hart->id);
		}
	}
}

static void signal(struct hspv_cpu *cpu, struct hspv_virq *virq)
{
	if (virq->guest == cpu->guest)
		atomic_store_explicit(&cpu->stale, 1, memory_order_relaxed);
	atomic_thread_fence(memory_order_seq_cst);
	if (is_pending(virq) && HSPV_RELAXED(virq->priority))
		kick_listeners(cpu, virq);
}

/* What the guest's lines mean for one hart. */
struct summary {
	struct hspv_virq *best; /* The line of the highest priority above its threshold, or NULL. */
	bool in_flight;		/* A line is pending for the hart, or claimed by it. */
};

HSPV_INLINE struct summary summarise(const struct hspv_cpu *cpu, bool directly)
{
	struct summary summary = { NULL, false };
	uint32_t highest = 0;

	atomic_thread_fence(memory_order_seq_cst);
	/* The port orders its own loads of the PLIC, but C's fence need not cover a direct one. */
	if (directly)
		hspv_fence_io();
	for (struct hspv_virq *virq = cpu->guest->virqs; virq; virq = virq->next) {
		const void *claimant = HSPV_RELAXED(virq->claimant);

		if (claimant) {
			summary.in_flight |= claimant == cpu;
		} else if (HSPV_RELAXED(virq->level)) {
			uint32_t priority = HSPV_RELAXED(virq->priority);

			if (priority > highest && is_enabled(cpu, cpu, virq, directly)) {
				highest = priority;
				summary = (struct summary){ virq, true };
			}
		}
	}
	if (highest && highest <= load(cpu, cpu->threshold, directly, UINT32_MAX))
		summary.best = NULL;
	return summary;
}

/* The hart's first entry is its context page. */
HSPV_INLINE void close_claim(const struct hspv_cpu *cpu, bool closed)
{
	const struct hspv_hart *hart = cpu->hart;
	uint8_t config = hart->pmp[0].config & (uint8_t) ~(closed ? HSPV_RWX : 0);

	if (cpu->port->configure_pmp_entry && hart->pmp_first < 8)
		cpu->port->configure_pmp_entry(cpu->port->context, hart->pmp_first, config);
	else
		hspv_rewrite_pmp_entry(cpu->port, hart->pmp_first, hart->pmp[0].address, config);
}

/* Sets or clears the hart's mip.SEIP, and closes or opens its context page. */
HSPV_INLINE void show_lines(struct hspv_cpu *cpu, bool directly)
{
	struct summary summary;

	/* First, so that a change from now on marks this hart again. */
	atomic_store_explicit(&cpu->stale, 0, memory_order_relaxed);
	summary = summarise(cpu, directly);
	cpu->port->set_pending(cpu->port->context, HSPV_PENDING_EXTERNAL, summary.best);
	if (summary.in_flight == cpu->claim_closed)
		return;
	cpu->claim_closed = summary.in_flight;
	if (cpu->hart->context_mapped)
		close_claim(cpu, summary.in_flight);
}

static void refresh(struct hspv_cpu *cpu)
{
	show_lines(cpu, false);
}

static void refresh_directly(struct hspv_cpu *cpu)
{
	show_lines(cpu, true);
}

/* The source of the line that the hart now has, or 0 if there is none or another hart was first. */
static uint32_t claim(struct hspv_cpu *cpu)
{
	const void *nobody = NULL;
	struct summary summary = summarise(cpu, false);

	atomic_store_explicit(&cpu->stale, 1, memory_order_relaxed);
	if (!summary.best || !atomic_compare_exchange_strong(&summary.best->claimant, &nobody, cpu))
		return 0;
	/* An exchange, so that the guest sees all that was written before the line last rose. */
	if (summary.best->edge)
		(void)atomic_exchange(&summary.best->level, 0);
	return summary.best->source;
}

/* An access to the priority of a real source, or of a line. */
HSPV_APART enum hspv_access_result access_priority(struct hspv_cpu *cpu, struct hspv_access *access)
{
	struct hspv_virq *virq = cpu->guest->virqs;

	while (virq && access->offset != 4 * virq->source)
		virq = virq->next;
	if (!virq || access->width != 4)
		return hspv_plic_access(cpu, access);
	if (access->store) {
		hspv_virq_set_priority(virq, (uint32_t)access->value);
		signal(cpu, virq);
	}
	access->value = atomic_load(&virq->priority);
	return HSPV_ACCESS_DONE;
}

HSPV_APART enum hspv_access_result load_register(struct hspv_cpu *cpu, struct hspv_access *access)
{
	enum hspv_access_result result = hspv_plic_access(cpu, access);

	if (result != HSPV_ACCESS_DONE)
		return result;
	if (access->offset < HSPV_PLIC_ENABLE) {
		for (struct hspv_virq *virq = cpu->guest->virqs; virq; virq = virq->next) {
			if (access->offset != HSPV_PLIC_PENDING + virq->source / 32 * 4)
				continue;
			access->value &= ~(UINT64_C(1) << virq->source % 32);
			access->value |= (uint64_t)is_pending(virq) << virq->source % 32;
		}
	} else if (!access->value &&
		   access->offset == hspv_plic_context(cpu->hart->context) + HSPV_PLIC_CLAIM) {
		/* A claim gives a virtual line only when no real device is pending. */
		access->value = claim(cpu);
	}
	return HSPV_ACCESS_DONE;
}

/* A store may complete a line, and may change its enable bit or a threshold. */
HSPV_APART enum hspv_access_result store_register(struct hspv_cpu *cpu, struct hspv_access *access)
{
	enum hspv_access_result result = hspv_plic_access(cpu, access);
	bool completes = access->offset >= HSPV_PLIC_CONTEXT &&
			 access->offset % HSPV_PLIC_CONTEXT_STRIDE == HSPV_PLIC_CLAIM;

	if (result != HSPV_ACCESS_DONE)
		return result;
	for (struct hspv_virq *virq = cpu->guest->virqs; virq; virq = virq->next) {
		if (completes && access->value == virq->source)
			atomic_store(&virq->claimant, NULL);
		signal(cpu, virq);
	}
	return HSPV_ACCESS_DONE;
}

/* hspv_plic_access(), with the partition's virtual lines added. */
static enum hspv_access_result access_plic(struct hspv_cpu *cpu, struct hspv_access *access)
{
	if (access->offset < HSPV_PLIC_PENDING)
		return access_priority(cpu, access);
	return access->store ? store_register(cpu, access) : load_register(cpu, access);
}

/* An enable word of @target, which holds the bit of at least one borrowed line. */
static enum hspv_access_result access_enables(struct hspv_cpu *cpu, struct hspv_access *access,
					      const struct hspv_cpu *target, uint64_t word)
{
	size_t index = (size_t)(target->hart - cpu->plan->harts);
	enum hspv_access_result result = HSPV_ACCESS_DONE;
	uint64_t stored = access->value;

	if (cpu->partition->sources[word])
		result = access_plic(cpu, access);
	else
		access->value = 0;
	for (struct hspv_virq *virq = cpu->guest->virqs; virq; virq = virq->next) {
		if (!virq->borrowed || virq->source / 32 != word)
			continue;
		if (!access->store) {
			access->value |= (uint64_t)is_enabled_here(target, virq)
					 << virq->source % 32;
			continue;
		}
		if (stored >> virq->source % 32 & 1)
			atomic_fetch_or(&virq->enabled[index / 32], 1U << index % 32);
		else
			atomic_fetch_and(&virq->enabled[index / 32], ~(1U << index % 32));
		signal(cpu, virq);
	}
	return result;
}

/* access_plic(), for a guest with a borrowed line. The real PLIC never hears of that line. */
static enum hspv_access_result access_borrowing(struct hspv_cpu *cpu, struct hspv_access *access)
{
	uint64_t context = hspv_plic_context_at(access->offset);
	const struct hspv_cpu *target = cpu->guest->cpus;

	while (target && target->hart->context != context)
		target = target->next;
	for (struct hspv_virq *virq = cpu->guest->virqs; virq; virq = virq->next) {
		if (!virq->borrowed || !target || access->width != 4)
			continue;
		if (access->offset == hspv_plic_enable(context) + virq->source / 32 * 4)
			return access_enables(cpu, access, target, virq->source / 32);
		if (access->offset == hspv_plic_context(context) + HSPV_PLIC_CLAIM &&
		    access->store && access->value == virq->source) {
			atomic_store(&virq->claimant, NULL);
			signal(cpu, virq);
			return HSPV_ACCESS_DONE;
		}
	}
	return access_plic(cpu, access);
}

/*
 * The module's state is the PLIC as a device of each partition. A plan that an older program has
 * made by hand has links, but no @end_count.
 */
static size_t size(const struct hspv_plan *plan)
{
	return (plan->link_end_count || plan->end_count) && !plan->aia
		       ? plan->partition_count * sizeof(struct hspv_mmio)
		       : 0;
}

static void limit_priorities(struct hspv_runtime *runtime, uint32_t highest)
{
	hspv_for_each(guest, runtime->guests, runtime->plan->partition_count)
		for (struct hspv_virq *virq = guest->virqs; virq; virq = virq->next)
			virq->highest_priority = highest;
}

/* builtin/list.h has this module after every one that attaches a line. */
static void init(struct hspv_runtime *runtime, void *state)
{
	static const struct hspv_virq_ops ops = { signal, refresh, refresh_directly };
	struct hspv_mmio *devices = state;

	runtime->virq = &ops;
	hspv_for_each(cpu, runtime->cpus, runtime->plan->hart_count) {
		uint64_t plic = runtime->plan->plic.range.base, context = cpu->hart->context;

		cpu->enables = context == HSPV_NO_CONTEXT ? 0 : plic + hspv_plic_enable(context);
		cpu->threshold = plic + hspv_plic_context(context) + HSPV_PLIC_THRESHOLD;
	}
	limit_priorities(runtime, 7); /* Until it is measured. */
	for (uint8_t owner = 0; owner < runtime->plan->partition_count; owner++) {
		devices[owner] =
			(struct hspv_mmio){ runtime->plan->plic.range, access_plic, NULL, NULL };
		for (struct hspv_virq *virq = runtime->guests[owner].virqs; virq; virq = virq->next)
			if (virq->borrowed)
				devices[owner].handler = access_borrowing;
		if (runtime->guests[owner].virqs)
			hspv_mmio_attach(&runtime->guests[owner], &devices[owner]);
	}
}

/* Measures the highest priority: a priority register keeps only the bits that it implements. */
static bool apply(struct hspv_cpu *cpu, void *state, const struct hspv_input *input)
{
	uint64_t address = cpu->plan->plic.range.base + 4, highest; /* Source 1's priority. */

	(void)state;
	(void)input;
	(void)hspv_write(cpu, address, 4, UINT32_MAX);
	if (hspv_read(cpu, address, 4, &highest) && highest)
		limit_priorities(cpu->runtime, (uint32_t)highest);
	(void)hspv_write(cpu, address, 4, 0);
	return true;
}

const struct hspv_module_ops hspv_virtual_plic_module = { .size = size,
							  .init = init,
							  .apply = apply };
