/* SPDX-License-Identifier: BSD-2-Clause */
/* Learns each hart's PMP before planning, as harts differ and earlier stages lock entries. */
#include <libfdt.h>
#include <sbi/riscv_barrier.h>
#include <sbi/sbi_hsm.h>
#include <sbi/sbi_timer.h>
#include <sbi_utils/fdt/fdt_helper.h>

#include "glue.h"

/* A hart that has not come out of reset in a second is checked when it is started. */
#define NAPS_A_SECOND 10000
#define MAX_NAPS NAPS_A_SECOND

/* By hart index. Each hart sets its own word, with release order, once its facts are written. */
static unsigned int probed[SBI_HARTMASK_MAX_BITS];

/* From OpenSBI's heap to the end of the firmware's RAM, short of a tree that lies there. */
static struct hspv_range spare_memory(void)
{
	const struct sbi_scratch *scratch = sbi_scratch_thishart_ptr();
	struct hspv_range spare = { scratch->fw_start + scratch->fw_size,
				    scratch->fw_start + hspv_glue.size };

	if (hspv_range_has(spare, scratch->next_arg1))
		spare.end = scratch->next_arg1;
	spare.end = MAX(spare.end, spare.base);
	return spare;
}

/* By hart index, at the start of the spare memory. NULL if there is no room. */
static struct hspv_hart_facts *all_facts(void)
{
	struct hspv_range spare = spare_memory();

	return hspv_range_size(spare) >= platform.hart_count * sizeof(struct hspv_hart_facts)
		       ? (struct hspv_hart_facts *)spare.base
		       : NULL;
}

bool glue_pmp_locked_down(void)
{
	struct glue_catch catch = glue_catch_begin();
	unsigned long config = csr_read(CSR_MSECCFG);

	return glue_catch_end(catch) && (config & (MSECCFG_MML | MSECCFG_MMWP));
}

void glue_probe_hart(void)
{
	u32 index = current_hartindex();
	struct hspv_hart_facts *facts = probed[index] ? NULL : all_facts();

	if (!facts)
		return;
	facts[index] = (struct hspv_hart_facts){
		.id = current_hartid(),
		.supervisor = misa_extension('S'),
		.lockdown = glue_pmp_locked_down(),
	};
	hspv_pmp_probe(&glue_port.pmp, &facts[index]);
	__smp_store_release(&probed[index], 1);
}

/* Sleeps rather than spins, which lets an emulator with one thread run the other harts. */
static void nap(const struct sbi_timer_device *timer)
{
	timer->timer_event_start(sbi_timer_value() + timer->timer_freq / NAPS_A_SECOND);
	csr_set(CSR_MIE, MIP_MTIP);
	wfi();
	csr_clear(CSR_MIE, MIP_MTIP);
	timer->timer_event_stop();
}

void glue_gather_facts(struct hspv_input *input, struct hspv_arena *arena)
{
	const struct sbi_timer_device *timer = sbi_timer_get_device();
	/* With a power controller, harts are off, or power.c has waited for them already. */
	bool awake = !sbi_hsm_get_device() || !sbi_hsm_get_device()->hart_start;
	unsigned int naps = timer && timer->timer_event_stop && awake ? MAX_NAPS : 0;
	const struct hspv_hart_facts *shared = all_facts();
	struct hspv_range spare = spare_memory();
	struct hspv_hart_facts *facts;

	/* A late hart still writes its own slot, so the arena starts after them all. */
	spare.base = shared ? (u64)(shared + platform.hart_count) : spare.end;
	hspv_arena_init(arena, (void *)spare.base, hspv_range_size(spare));
	input->firmware_used = spare.base - input->firmware_base;
	facts = hspv_arena_alloc(arena, platform.hart_count, sizeof(*facts));
	input->harts = facts;
	for (u32 index = 0; shared && facts && index < platform.hart_count; index++) {
		for (; naps && !__smp_load_acquire(&probed[index]); naps--)
			nap(timer);
		if (__smp_load_acquire(&probed[index]))
			facts[input->hart_count++] = shared[index];
	}
}
