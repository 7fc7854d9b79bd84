/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Gathers from the plan what shortcut_store.c needs. A store that depends on anything left out
 * here takes the plain path, through hspv_hart_access_fault().
 */
#include <hspv/shortcut.h>

#include "base/set.h"
#include "core/virq.h"

/* Where the shortcut may read page tables: the pager's, or else whole pages of private RAM. */
static void list_ram(const struct hspv_partition *partition, struct hspv_shortcut_range *ram)
{
	const struct hspv_paging *paging = partition->paging;
	unsigned int count = 0;

	if (paging) {
		ram->base = paging->trusted.base;
		ram->size = paging->hashes - paging->trusted.base;
		return;
	}
	hspv_for_each(area, partition->areas, partition->area_count) {
		struct hspv_range pages = hspv_round_in(area->range, HSPV_PAGE_SIZE);

		if (area->kind == HSPV_AREA_RAM && (area->rights & HSPV_R) && !area->shared &&
		    !hspv_range_empty(pages) && count < HSPV_SHORTCUT_RANGES)
			ram[count++] =
				(struct hspv_shortcut_range){ pages.base, hspv_range_size(pages) };
	}
}

void hspv_shortcut_prepare(const struct hspv_cpu *cpu, struct hspv_shortcut *shortcut)
{
	const struct hspv_plan *plan = cpu->plan;

	*shortcut = (struct hspv_shortcut){ .plic = plan->plic.range.base,
					    .plain_timer = !cpu->timer,
					    .shared_timer = cpu->shared_timer,
					    .lines = cpu->guest->virqs,
					    .line_in_flight = &cpu->claim_closed };
	list_ram(cpu->partition, shortcut->ram);
	/* An APLIC has other registers at these offsets, so no store to one takes the shortcut. */
	if (plan->aia) {
		shortcut->lines = NULL;
		return;
	}
	for (size_t i = 0; i < HSPV_COUNT(shortcut->sources); i++)
		shortcut->sources[i] = shortcut->enables[i] = cpu->partition->sources[i];
	for (uint32_t context = 0; context < HSPV_MIN(plan->plic.context_count, 64); context++)
		if (plan->plic.context_owners[context] == cpu->hart->owner)
			shortcut->contexts |= UINT64_C(1) << context;
	/*
	 * These contexts' enable words start a page. A fault there may be the rest of a misaligned
	 * store, or come from a core that reports 0 for every address.
	 */
	shortcut->contexts &= ~(UINT64_C(1) << 32 | 1);
	/* A renumbered guest means other contexts by these numbers. */
	if (cpu->partition->renumbered)
		shortcut->contexts = 0;
	/* A virtual line's priority is not the PLIC's, and nor is a borrowed one's enable bit. */
	for (const struct hspv_virq *virq = cpu->guest->virqs; virq; virq = virq->next) {
		shortcut->sources[virq->source / 32] &= ~(UINT32_C(1) << virq->source % 32);
		if (virq->borrowed)
			shortcut->enables[virq->source / 32] = 0;
	}
}

bool hspv_shortcut_store(const struct hspv_shortcut *shortcut, uint64_t value, uint64_t address,
			 uint64_t satp)
{
	return hspv_shortcut_store_or_locate(shortcut, value, address, satp) < 0;
}
