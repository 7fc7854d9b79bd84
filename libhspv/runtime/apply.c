/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes the plan to the hardware that partitions share, once, before anything starts. */
#include "plan/codes.h"
#include "runtime/state.h"

static bool refuse(const struct hspv_input *input, const char *device, const char *part)
{
	char message[HSPV_LINE_LENGTH];
	struct hspv_text text = hspv_text_over(message, sizeof(message));
	struct hspv_diagnostic diagnostic = hspv_diagnostic_of(HSPV_NO_READBACK, "", "", message);

	hspv_text_add(&text, "%s does not take or read back %s", device, part);
	if (input->diagnose)
		input->diagnose(input->context, &diagnostic);
	return false;
}

bool hspv_runtime_apply(struct hspv_cpu *cpu, const struct hspv_input *input)
{
	const char *failed = HSPV_WITH_CACHE ? hspv_cache_apply(cpu) : NULL;
	bool applied = !failed || refuse(input, "the cache controller", failed);

	if (!hspv_guard_apply(cpu))
		applied = refuse(input, "the clock controller", "a gate or reset");
	hspv_for_each(state, cpu->runtime->filters, cpu->plan->filter_count) {
		const struct hspv_dma_filter *filter = state->unit.filter;

		failed = filter->driver->apply(&state->unit);
		if (failed)
			applied = refuse(input, filter->driver->name, failed);
		hspv_set_priority(cpu, filter->source, 1);
	}
	return applied;
}
