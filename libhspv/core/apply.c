/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Checks the SBI implementation and writes the plan to the hardware that partitions share. It runs
 * once, on the cold-boot hart while the others sleep, so nothing here or in a module's apply()
 * needs a lock.
 */
#include "core/module.h"
#include "model/input.h"

bool hspv_apply_failed(const struct hspv_input *input, const char *device, const char *part,
		       bool excusable)
{
	return hspv_refuse(input, HSPV_NO_READBACK,
			   "%s does not take or read back %s" HSPV_REMEDY "%s", device, part,
			   excusable
				   ? "on a board, check its address and that no earlier stage has "
				     "locked it; only an emulator that lacks it needs hspv,emulated"
				   : "");
}

bool hspv_runtime_check(const struct hspv_input *input)
{
	if (input->pmp_locked_down)
		return hspv_refuse(input, HSPV_LOCKED_PMP,
				   "an earlier stage has set mseccfg.MML or MMWP");
	/* A stopped hart has to run the firmware: it serves watchdogs and DMA violations. */
	if (input->harts_power_off)
		return hspv_refuse(
			input, HSPV_UNSUPPORTED_BOARD,
			"a power controller that turns stopped harts off is unsupported" HSPV_REMEDY
			"disable its node, or build OpenSBI without its driver");
	if (input->pmp_contested)
		return hspv_refuse(input, HSPV_UNSUPPORTED_BOARD,
				   "OpenSBI's code for this SoC programs the PMP itself" HSPV_REMEDY
				   "build OpenSBI without that code");
	return !input->scratch_full || hspv_refuse(input, HSPV_LIMIT,
						   "OpenSBI's scratch space is full" HSPV_REMEDY
						   "build it with fewer drivers");
}

/*
 * A hart may lack TOR or NAPOT, and that shows only when an entry is written. So this hart tries
 * each partition's entries that fit its own PMP, and then clears them.
 */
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
	bool applied = true;

	if (!hspv_runtime_check(input))
		return false;
	hspv_for_each(facts, input->harts, input->hart_count)
		if (facts->id == cpu->hart->id && !pmp_takes_plan(cpu, facts))
			applied =
				hspv_refuse(input, HSPV_NO_PMP,
					    "the PMP does not take or read back the plan's TOR and "
					    "NAPOT entries");
	/* A failure stops no later module: one boot reports all, and DMA is still confined. */
	hspv_for_each_module(module, cpu->runtime, apply)
		applied = module->ops->apply(cpu, module->state, input) && applied;
	return applied;
}
