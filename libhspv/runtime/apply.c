/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes the plan to the hardware that partitions share, once, before anything starts. */
#include "plan/codes.h"
#include "runtime/state.h"

/* With @excusable, `hspv,emulated` is not set and would excuse a register that reads as zero. */
static bool refuse(const struct hspv_input *input, enum hspv_code code, const char *device,
		   const char *part, bool excusable)
{
	char message[HSPV_LINE_LENGTH];
	struct hspv_text text = hspv_text_over(message, sizeof(message));
	struct hspv_diagnostic diagnostic = hspv_diagnostic_of(code, "", "", message);

	hspv_text_add(&text, "%s does not take or read back %s", device, part);
	if (excusable)
		diagnostic.remedy =
			"on a board, check its address and that no earlier stage has locked it; "
			"only an emulator that lacks it needs hspv,emulated";
	if (input->diagnose)
		input->diagnose(input->context, &diagnostic);
	return false;
}

/* A mode that the PMP lacks shows only when it is written, so this hart tries each partition's. */
static bool pmp_takes_plan(const struct hspv_cpu *cpu, const struct hspv_hart_facts *own)
{
	const struct hspv_plan *plan = cpu->plan;
	bool taken = true;

	hspv_for_each(partition, plan->partitions, plan->partition_count) {
		const struct hspv_hart *hart = &plan->harts[partition->boot_hart];

		if (!own->locked_count && hart->pmp_count <= own->free)
			taken = taken && hspv_pmp_apply(&cpu->port->pmp, own->first_free, hart->pmp,
							hart->pmp_count);
	}
	(void)hspv_pmp_apply(&cpu->port->pmp, 0, NULL, 0);
	return taken;
}

bool hspv_runtime_apply(struct hspv_cpu *cpu, const struct hspv_input *input)
{
	const char *failed = hspv_cache_apply(cpu);
	bool applied = !failed || refuse(input, HSPV_NO_READBACK, "the cache controller", failed,
					 !cpu->plan->emulated);

	hspv_for_each(facts, input->harts, input->hart_count)
		if (facts->id == cpu->hart->id && !pmp_takes_plan(cpu, facts))
			applied = refuse(input, HSPV_NO_PMP, "the PMP",
					 "the plan's TOR and NAPOT entries", false);
	if (!hspv_plic_reset(cpu))
		applied =
			refuse(input, HSPV_NO_READBACK, "the PLIC", "a cleared enable bit", false);
	if (!hspv_guard_apply(cpu))
		applied = refuse(input, HSPV_NO_READBACK, "the clock controller", "a gate or reset",
				 false);
	hspv_for_each(state, cpu->runtime->filters, cpu->plan->filter_count) {
		const struct hspv_dma_filter *filter = state->unit.filter;

		failed = filter->driver->apply(&state->unit);
		if (failed)
			applied = refuse(input, HSPV_NO_READBACK, filter->driver->name, failed,
					 !cpu->plan->emulated && !filter->driver->compatible);
		hspv_set_priority(cpu, filter->source, 1);
	}
	return applied;
}
