/* SPDX-License-Identifier: BSD-2-Clause */
/* Gathers from the plan what shortcut_store.c needs. What does not fit takes the plain path. */
#include <hspv/shortcut.h>

#include "core/virq.h"

#define TABLE_SIZE 4096U

static void list_ram(const struct hspv_cpu *cpu, struct hspv_shortcut_range *ram)
{
	const struct hspv_partition *partition = cpu->partition;
	struct hspv_range tables = cpu->guest->page_tables;
	unsigned int count = 0;

	if (!hspv_range_empty(tables)) {
		*ram = (struct hspv_shortcut_range){ tables.base, hspv_range_size(tables) };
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

	*shortcut =
		(struct hspv_shortcut){ .plic = plan->plic.range.base, .plain_timer = !cpu->timer };
	list_ram(cpu, shortcut->ram);
	for (size_t i = 0; i < HSPV_COUNT(shortcut->sources); i++)
		shortcut->sources[i] = cpu->partition->sources[i];
	for (uint32_t context = 0; context < HSPV_MIN(plan->plic.context_count, 64); context++)
		if (plan->plic.context_owners[context] == cpu->hart->owner)
			shortcut->contexts |= UINT64_C(1) << context;
	/* A virtual line's priority is not the PLIC's, and enabling it may raise an interrupt. */
	for (const struct hspv_virq *virq = cpu->guest->virqs; virq; virq = virq->next) {
		shortcut->sources[virq->source / 32] &= ~(UINT32_C(1) << virq->source % 32);
		shortcut->contexts = 0;
	}
}
