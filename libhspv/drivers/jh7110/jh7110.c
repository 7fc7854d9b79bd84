/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The JH7110's shared controller at run time. The planner has listed the clock, reset and pin bits
 * that other partitions depend on, as hspv_plan.settings. This file sets them at boot, and keeps
 * stores off them afterwards.
 */
#include "drivers/jh7110/jh7110.h"

#include "drivers/shared/shared.h"

/* Linux and U-Boot give a reset 1 ms. This many reads over APB take several times as long. */
#define MAX_POLLS 200000U

/* Bytes of registers in each block. Stores past them are dropped, as they may hit a mirror. */
static const uint16_t block_sizes[] = { 0x318, 0xa0, 0x2b8 };

/* Polls until the register shows the setting's value. False if it never does. */
static bool await(const struct hspv_cpu *cpu, const struct hspv_setting *setting)
{
	uint64_t found;

	for (uint32_t i = 0; i < MAX_POLLS && hspv_read(cpu, setting->address, 4, &found); i++)
		if ((found & setting->mask) == setting->value)
			return true;
	return false;
}

static bool apply_settings(const struct hspv_cpu *cpu)
{
	hspv_for_each(setting, cpu->plan->settings, cpu->plan->setting_count)
		if (setting->mask &&
		    !(setting->awaited ? await(cpu, setting)
				       : hspv_shared_write_bits(cpu, setting->address,
								setting->mask, setting->value)))
			return false;
	return true;
}

/*
 * U-Boot turns on all four L2 prefetchers. A partition reaches the first register of those of its
 * own harts. All else reads as zero and ignores writes.
 */
static enum hspv_access_result access_prefetcher(struct hspv_cpu *cpu, struct hspv_access *access)
{
	hspv_for_each(hart, cpu->plan->harts, cpu->plan->hart_count)
		if (hart->owner == cpu->hart->owner && access->width == 4 &&
		    access->offset % JH7110_PREFETCHER_SIZE == 0 &&
		    hart->id == 1 + access->offset / JH7110_PREFETCHER_SIZE)
			return hspv_mmio_pass(cpu, access);
	access->value = 0;
	return HSPV_ACCESS_DONE;
}

/* Performs a store to one of the three blocks, but for the bits that a setting keeps. */
static enum hspv_access_result store_to_block(struct hspv_cpu *cpu, struct hspv_access *access)
{
	uint64_t block = access->offset / JH7110_WINDOW;
	uint32_t open = UINT32_MAX;

	/* Not a fault, as Linux's driver looks for the QSPI's pads there. */
	if (block >= HSPV_COUNT(block_sizes) ||
	    access->offset % JH7110_WINDOW >= block_sizes[block])
		return HSPV_ACCESS_DONE;
	hspv_for_each(setting, cpu->plan->settings, cpu->plan->setting_count)
		if (setting->address == access->address)
			open &= ~setting->kept;
	return open == UINT32_MAX ? hspv_mmio_pass(cpu, access)
				  : hspv_shared_store(cpu, access, open);
}

const struct hspv_shared_ops hspv_jh7110_ops = {
	.apply = apply_settings,
	.store = store_to_block,
	.stub = { JH7110_PREFETCHERS, JH7110_PREFETCHERS_END },
	.access_stub = access_prefetcher,
};
