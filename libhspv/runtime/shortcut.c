/* SPDX-License-Identifier: BSD-2-Clause */
/* Gathers from the plan what shortcut_store.c needs. What does not fit takes the plain path. */
#include <hspv/shortcut.h>

#include "runtime/state.h"

#define TABLE_SIZE 4096U

static void list_ram(const struct hspv_partition *partition, struct hspv_shortcut_range *ram)
{
	const struct hspv_paging *paging = partition->paging;
	unsigned int count = 0;

	if (HSPV_WITH_PAGER && paging) {
		*ram = (struct hspv_shortcut_range){ paging->trusted.base,
						     paging->hashes - paging->trusted.base };
		return;
	}
	hspv_for_each(area, partition->areas, partition->area_count) {
		uint64_t base = (area->range.base + TABLE_SIZE - 1) / TABLE_SIZE * TABLE_SIZE;
		uint64_t end = area->range.end / TABLE_SIZE * TABLE_SIZE;

		if (area->kind == HSPV_AREA_RAM && (area->rights & HSPV_R) && !area->shared &&
		    base < end && count < HSPV_SHORTCUT_RANGES)
			ram[count++] = (struct hspv_shortcut_range){ base, end - base };
	}
}

void hspv_shortcut_prepare(const struct hspv_cpu *cpu, struct hspv_shortcut *shortcut)
{
	const struct hspv_plan *plan = cpu->plan;

	*shortcut = (struct hspv_shortcut){ .plic = plan->plic.range.base,
					    .plain_timer = !cpu->watches };
	list_ram(cpu->partition, shortcut->ram);
	for (size_t i = 0; i < HSPV_COUNT(shortcut->sources); i++)
		shortcut->sources[i] = cpu->partition->sources[i];
	for (uint32_t context = 0; context < HSPV_MIN(plan->plic.context_count, 64); context++)
		if (plan->plic.context_owners[context] == cpu->hart->owner)
			shortcut->contexts |= UINT64_C(1) << context;
	/* A link's priority is not the PLIC's, and enabling its source may raise an interrupt. */
	hspv_for_each(end, plan->link_ends, HSPV_WITH_LINKS ? plan->link_end_count : 0) {
		if (end->owner != cpu->hart->owner)
			continue;
		shortcut->sources[end->source / 32] &= ~(UINT32_C(1) << end->source % 32);
		shortcut->contexts = 0;
	}
}
