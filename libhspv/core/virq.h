/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Virtual interrupts: lines that emulated devices raise. A device owns the line and its level. The
 * interrupt controller's driver shows it to the guest as one of its sources.
 *
 * There is no lock. With a PLIC, only a hart itself can change its pending bits, so whoever changes
 * a line sets hspv_cpu.stale on each hart concerned and kicks it, and that hart refreshes at the
 * end of its trap. The AIA's driver raises the interrupt with a store, and kicks nobody.
 */
#ifndef HSPV_CORE_VIRQ_H
#define HSPV_CORE_VIRQ_H

#include "core/mmio.h"

struct hspv_virq {
	atomic_uint level;
	atomic_uint priority;	      /* As the guest has set it. */
	const void *_Atomic claimant; /* The hart that has claimed it, or NULL. */
	uint32_t source, highest_priority;
	/* The controller's source of that number is not the guest's, so nor are its enable bits. */
	bool borrowed;
	bool edge;				  /* A claim lowers it, so its device need not. */
	atomic_uint enabled[HSPV_MAX_HARTS / 32]; /* If @borrowed: its enable bits, by hart. */
	struct hspv_guest *guest;
	struct hspv_virq *next; /* Of that guest. The earlier one wins a tie of priorities. */
	/*
	 * A controller that delivers only edges has to repeat a level that stays high. It watches
	 * the accesses to @device, and repeats after each one that may be the last of the guest's
	 * handler. @is_service says whether a finished @access is such a one. An @edge needs none.
	 */
	const struct hspv_mmio *device;
	bool (*is_service)(const struct hspv_access *access);
	void *state; /* The controller's. */
};

struct hspv_virq_ops {
	/*
	 * After a change of @virq: marks each hart that it would interrupt as stale, and kicks it.
	 */
	void (*signal)(struct hspv_cpu *cpu, struct hspv_virq *virq);
	/* Brings the calling hart's external interrupt up to date with its guest's lines. */
	void (*refresh)(struct hspv_cpu *cpu);
	/* The same for hspv_shortcut_refresh(), without the port's accesses. */
	void (*refresh_directly)(struct hspv_cpu *cpu);
};

/* Gives @guest the line @virq, from a module's init(). */
static inline void hspv_virq_attach(struct hspv_guest *guest, struct hspv_virq *virq,
				    uint32_t source, bool borrowed)
{
	*virq = (struct hspv_virq){
		.source = source, .borrowed = borrowed, .guest = guest, .next = guest->virqs
	};
	guest->virqs = virq;
}

/* Forgets what the guest's last run has set. */
static inline void hspv_virq_reset(struct hspv_virq *virq)
{
	atomic_store(&virq->priority, 0);
	atomic_store(&virq->claimant, NULL);
	hspv_for_each(word, virq->enabled, HSPV_COUNT(virq->enabled))
		atomic_store(word, 0);
}

/* No higher than a real source's, so that the highest threshold masks the line too. */
static inline void hspv_virq_set_priority(struct hspv_virq *virq, uint32_t priority)
{
	atomic_store(&virq->priority, HSPV_MIN(priority, virq->highest_priority));
}

static inline void hspv_virq_refresh(struct hspv_cpu *cpu)
{
	if (atomic_load_explicit(&cpu->stale, memory_order_relaxed))
		cpu->runtime->virq->refresh(cpu);
}

#endif
