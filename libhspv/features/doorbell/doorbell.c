/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Each end of a doorbell is one register. A store raises the peer's interrupt, which is an edge:
 * the claim ends it, so a driver needs no access of its own. There is no lock.
 */
#include "core/module.h"
#include "features/channels/end.h"

struct bell {
	struct hspv_mmio mmio;
	struct bell *peer;
	struct hspv_virq virq;
	atomic_uint rung; /* The peer has stored since this end's last load. */
};

struct bells {
	uint32_t count;
	struct bell at[];
};

/* Only a line that rises kicks its owner, so any number of rings interrupt once. */
static void ring(struct hspv_cpu *cpu, struct bell *peer)
{
	atomic_store_explicit(&peer->rung, 1, memory_order_release);
	if (!atomic_exchange(&peer->virq.level, 1))
		cpu->runtime->virq->signal(cpu, &peer->virq);
}

/* For a guest that polls. The line falls first, so a ring that this load misses raises it again. */
HSPV_APART enum hspv_access_result take(struct hspv_cpu *cpu, struct hspv_access *access)
{
	struct bell *bell = access->state;

	if (atomic_exchange(&bell->virq.level, 0))
		cpu->runtime->virq->signal(cpu, &bell->virq);
	access->value = atomic_exchange(&bell->rung, 0);
	return HSPV_ACCESS_DONE;
}

static enum hspv_access_result access_bell(struct hspv_cpu *cpu, struct hspv_access *access)
{
	struct bell *bell = access->state;

	if (access->offset || access->width != 4)
		return HSPV_ACCESS_DENIED;
	if (!access->store)
		return take(cpu, access);
	ring(cpu, bell->peer);
	return HSPV_ACCESS_DONE;
}

/*
 * A ring waits for its end's next start, as either end may start first: a lost one could leave
 * both asleep, and a needless one costs a look at the shared memory. So nothing is cleared here
 * but what the guest's last run had set in its interrupt controller.
 */
static const char *connect(struct hspv_cpu *cpu, void *state)
{
	struct bells *bells = state;

	hspv_for_each(bell, bells->at, bells->count)
		if (bell->virq.guest == cpu->guest)
			hspv_virq_reset(&bell->virq);
	return NULL;
}

static size_t size(const struct hspv_plan *plan)
{
	uint32_t count;

	return hspv_ends_of(plan, HSPV_CHANNEL_DOORBELL, &count)
		       ? sizeof(struct bells) + count * sizeof(struct bell)
		       : 0;
}

static void init(struct hspv_runtime *runtime, void *state)
{
	struct bells *bells = state;
	const struct hspv_link_end *ends =
		hspv_ends_of(runtime->plan, HSPV_CHANNEL_DOORBELL, &bells->count);

	for (uint32_t i = bells->count; i--;) {
		struct bell *bell = &bells->at[i];

		bell->peer = &bells->at[i ^ 1];
		hspv_end_attach(runtime, &ends[i], &bell->mmio, access_bell, &bell->virq);
		bell->virq.edge = true;
	}
}

const struct hspv_module_ops hspv_doorbell_module = { .size = size,
						      .init = init,
						      .connect = connect };
