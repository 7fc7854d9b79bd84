/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Virtual interrupts on the AIA. The hart that raises a line makes one store: of the guest's
 * identity to its interrupt file, or in direct mode of a spare source's number to setipnum. The
 * guest takes that like a device's interrupt, so no hart is kicked.
 *
 * Such a store is an edge, and most lines are levels. So it is made again whenever a driver has
 * served its device and the line is still high. There is no lock: one side changes a line's level
 * and then reads its route, and the other does the reverse.
 */
#include "base/set.h"
#include "core/virq.h"
#include "drivers/aia/aia.h"

static void clear_carrier(const struct hspv_cpu *cpu, const struct hspv_aia_line *line)
{
	if (line->source.carrier)
		hspv_aplic_set(cpu, HSPV_APLIC_CLRIP + HSPV_APLIC_NUMBER, line->source.carrier);
}

/* Interrupts the guest if the line is high and enabled. An edge waits for a guest that runs. */
static void deliver(const struct hspv_cpu *cpu, struct hspv_aia_line *line)
{
	struct hspv_virq *virq = line->virq;
	uint64_t route = atomic_load(&line->route);
	bool due;

	if (!route || atomic_load(&virq->guest->state) != HSPV_STATE_RUNNING)
		return;
	due = virq->edge ? atomic_exchange(&virq->level, 0) : atomic_load(&virq->level);
	if (due && virq->edge)
		atomic_store_explicit(&line->sent, true, memory_order_relaxed);
	if (atomic_exchange(&line->forced, 0) || due)
		(void)hspv_write(cpu, hspv_align_down(route, HSPV_PAGE_SIZE), 4,
				 route % HSPV_PAGE_SIZE);
}

/* A line that has fallen is read again after its carrier is cleared, as it may just have risen. */
static void signal(struct hspv_cpu *cpu, struct hspv_virq *virq)
{
	if (!virq->edge && !atomic_load(&virq->level))
		clear_carrier(cpu, virq->state);
	deliver(cpu, virq->state);
}

static void refresh(struct hspv_cpu *cpu)
{
	atomic_store_explicit(&cpu->stale, 0, memory_order_relaxed);
}

static void set_route(struct hspv_cpu *cpu, struct hspv_aia_line *line,
		      const struct hspv_cpu *target)
{
	const struct hspv_plan *plan = cpu->plan;
	uint64_t route = 0;

	if (target && plan->aia->files)
		route = plan->aia->files[target->hart - plan->harts] |
			(line->source.target & (HSPV_TARGET_GUEST | HSPV_TARGET_IDENTITY));
	else if (target)
		route = (plan->plic.range.base + HSPV_APLIC_SETIPNUM_LE) | line->source.carrier;
	if (!line->source.mode)
		atomic_store(&line->forced, 0);
	atomic_store(&line->route, route);
	deliver(cpu, line);
}

static bool access_pending(struct hspv_cpu *cpu, struct hspv_aia_line *line, uint64_t bits,
			   bool store)
{
	uint32_t carrier = line->source.carrier;
	bool high = atomic_load(&line->virq->level);

	if (store) {
		/* A driver sets a level's bit after each interrupt, to get another if it is due. */
		atomic_store(&line->forced,
			     bits == HSPV_APLIC_SETIP && line->source.mode < HSPV_SOURCE_HIGH);
		if (bits == HSPV_APLIC_SETIP)
			deliver(cpu, line);
		else
			clear_carrier(cpu, line);
		return false;
	}
	if (bits == HSPV_APLIC_CLRIP)
		return high;
	return atomic_load(&line->forced) || (high && !atomic_load(&line->route)) ||
	       (carrier && (hspv_aplic_get(cpu, bits + carrier / 32 * 4) >> carrier % 32 & 1));
}

/* An access to the line's device. If it makes the line rise, the device signals that itself. */
static enum hspv_access_result access_device(struct hspv_cpu *cpu, struct hspv_access *access)
{
	struct hspv_aia_line *line = access->state;
	const struct hspv_virq *virq = line->virq;
	bool was_high = atomic_load(&virq->level);
	enum hspv_access_result result;

	access->state = virq->device->state;
	result = virq->device->handler(cpu, access);
	if (was_high && virq->is_service(access))
		deliver(cpu, line);
	return result;
}

/*
 * A restart empties the guest's files and its carriers, and no claim traps. So an edge that the
 * last guest may not have claimed is raised again, as a needless one does no harm.
 */
static const char *connect(struct hspv_cpu *cpu, void *state)
{
	hspv_for_each(line, (struct hspv_aia_line *)state, cpu->plan->end_count)
		if (line->virq->guest == cpu->guest && atomic_load(&line->sent))
			atomic_store(&line->virq->level, 1);
	return NULL;
}

static size_t size(const struct hspv_plan *plan)
{
	return plan->aia ? plan->end_count * sizeof(struct hspv_aia_line) : 0;
}

/* builtin/list.h has this module after every one that attaches a line. */
static void init(struct hspv_runtime *runtime, void *state)
{
	static const struct hspv_virq_ops virq_ops = { signal, refresh, refresh };
	static const struct hspv_aia_line_ops line_ops = { set_route, access_pending };
	const struct hspv_plan *plan = runtime->plan;
	struct hspv_aia_state *aia = hspv_aia_state(runtime);
	struct hspv_aia_line *line = state;

	runtime->virq = &virq_ops;
	aia->line_ops = &line_ops;
	for (uint32_t i = 0; i < plan->end_count; i++, line++) {
		struct hspv_guest *guest = &runtime->guests[plan->ends[i].owner];
		struct hspv_aia_view *view = &aia->views[plan->ends[i].owner];
		struct hspv_virq *virq = guest->virqs;

		while (virq->source != plan->ends[i].source)
			virq = virq->next;
		virq->state = line;
		line->virq = virq;
		line->source.carrier = plan->aia->carriers[i];
		line->next = view->lines;
		view->lines = line;
		line->mmio = (struct hspv_mmio){ virq->device->range, access_device, line, NULL };
		if (!virq->edge)
			hspv_mmio_attach(guest, &line->mmio);
	}
}

const struct hspv_module_ops hspv_virtual_aia_module = { .size = size,
							 .init = init,
							 .connect = connect };
