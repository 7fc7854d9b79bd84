/* SPDX-License-Identifier: BSD-2-Clause */
/* Says what a PMP entry is for. */
#include <hspv/features.h>
#include <hspv/plan.h>

#include "base/list.h"
#include "base/plic_map.h"
#include "base/text.h"

void hspv_pmp_describe(const struct hspv_plan *plan, const struct hspv_partition *partition,
		       const struct hspv_pmp_entry *entries, unsigned int index, char *buffer,
		       size_t size)
{
	struct hspv_text text = hspv_text_over(buffer, size);
	struct hspv_pmp_entry entry = entries[index];
	struct hspv_range range = hspv_pmp_range(entry, index ? entries[index - 1].address : 0);
	unsigned int rights = entry.config & HSPV_RWX, count = 0;

	if ((entry.config & HSPV_PMP_MODE) == HSPV_PMP_OFF) {
		hspv_text_add(&text, "off 0x%lx, the bottom of the next entry", entry.address << 2);
		return;
	}
	hspv_text_add(&text, "%s " HSPV_RANGE_FORMAT " %s",
		      (entry.config & HSPV_PMP_MODE) == HSPV_PMP_TOR ? "TOR" : "NAPOT",
		      HSPV_RANGE_ARGS(range), hspv_rights_text(rights));
	if (!rights) {
		hspv_text_add(&text, " a hole in a later entry");
	} else if (hspv_range_contains(plan->plic.range, range)) {
		uint64_t offset = range.base - plan->plic.range.base;

		hspv_text_add(&text, " PLIC %s",
			      offset >= HSPV_PLIC_CONTEXT  ? "context page"
			      : offset >= HSPV_PLIC_ENABLE ? "enable words"
							   : "priority words");
	} else if (HSPV_WITH_PAGER && partition->paging &&
		   hspv_range_overlaps(partition->paging->trusted, range)) {
		hspv_text_add(&text, " the pager's %s",
			      range.end > partition->paging->frames ? "frames" : "tables");
	} else {
		hspv_for_each(area, partition->areas, partition->area_count)
			if (area->rights == rights && hspv_range_overlaps(area->range, range) &&
			    !count++)
				hspv_text_add(&text, " %s", area->name);
		if (count > 1)
			hspv_text_add(&text, " and %u more", count - 1);
	}
}
