/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The PLIC's contexts by the numbers that a renumbered guest uses. This only changes the number in
 * an address: the PLIC's filter then checks the access like any other.
 */
#include "core/console.h"
#include "core/report.h"
#include "drivers/plic/plic.h"

/* The module's state is one of these for each partition. */
struct contexts {
	struct hspv_mmio mmio;
	const struct hspv_mmio *plic; /* The partition's PLIC, by the real numbers. */
	atomic_uint logged;	      /* The start in which a foreign context was last logged. */
};

extern const struct hspv_module_ops hspv_guest_harts_module;

/* A guest that was built for another hart would wait in silence. This says why, once a start. */
static void log_foreign(struct hspv_cpu *cpu, uint64_t context)
{
	struct contexts *all = hspv_module_state(cpu->runtime, &hspv_guest_harts_module);

	if (atomic_exchange(&all[cpu->hart->owner].logged, cpu->start) != cpu->start &&
	    hspv_log_allowed(cpu))
		hspv_log(cpu,
			 "ignored an access to PLIC context %lu; its own is %u: see "
			 "hspv,guest-harts",
			 context, hspv_guest_context(cpu->partition, cpu->hart));
}

/* The filter also ignores the words of an own context that have none of the guest's sources. */
static void ignored_context(struct hspv_cpu *cpu, uint64_t context)
{
	if (cpu->plan->plic.context_owners[context] != cpu->hart->owner)
		log_foreign(cpu, context);
}

static const struct hspv_hart *hart_with_context(const struct hspv_cpu *cpu, uint64_t context)
{
	for (const struct hspv_cpu *own = cpu->guest->cpus; own; own = own->next)
		if (hspv_guest_context(cpu->partition, own->hart) == context)
			return own->hart;
	return NULL;
}

static enum hspv_access_result access_renumbered(struct hspv_cpu *cpu, struct hspv_access *access)
{
	const struct hspv_mmio *plic = ((const struct contexts *)access->state)->plic;
	uint64_t context = hspv_plic_context_at(access->offset);

	if (access->offset >= HSPV_PLIC_ENABLE && access->width == 4) {
		const struct hspv_hart *hart = hart_with_context(cpu, context);

		if (!hart || hart->context == HSPV_NO_CONTEXT) {
			log_foreign(cpu, context);
			return hspv_plic_ignore(cpu, access);
		}
		access->offset += (hart->context - context) * (access->offset < HSPV_PLIC_CONTEXT
								       ? HSPV_PLIC_ENABLE_STRIDE
								       : HSPV_PLIC_CONTEXT_STRIDE);
		access->address = plic->range.base + access->offset;
	}
	access->state = plic->state;
	return plic->handler(cpu, access);
}

static size_t size(const struct hspv_plan *plan)
{
	return plan->aia ? 0 : plan->partition_count * sizeof(struct contexts);
}

/* builtin/list.h has this module after those that make up a partition's PLIC. */
static void init(struct hspv_runtime *runtime, void *state)
{
	struct hspv_plic_state *plic = hspv_module_state(runtime, &hspv_plic_module);
	struct hspv_range range = runtime->plan->plic.range;
	struct contexts *all = state;

	plic->ignored_context = ignored_context;
	for (uint8_t owner = 0; owner < runtime->plan->partition_count; owner++) {
		const struct hspv_mmio *device = runtime->guests[owner].devices;

		if (!runtime->plan->partitions[owner].renumbered)
			continue;
		while (!hspv_range_has(device->range, range.base))
			device = device->next;
		all[owner].plic = device;
		all[owner].mmio = (struct hspv_mmio){ range, access_renumbered, &all[owner], NULL };
		hspv_mmio_attach(&runtime->guests[owner], &all[owner].mmio);
	}
}

static void report_ids(struct hspv_report *report, uint8_t owner)
{
	hspv_for_each(hart, report->plan->harts, report->plan->hart_count)
		if (hart->owner == owner && report->plan->partitions[owner].renumbered)
			hspv_report_line(report, "  hart %lu is the guest's hart %u", hart->id,
					 hart->guest_id);
}

const struct hspv_module_ops hspv_guest_harts_module = { .size = size,
							 .init = init,
							 .report = report_ids };
