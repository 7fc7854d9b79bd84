/* SPDX-License-Identifier: BSD-2-Clause */
/* Says in words what a PMP entry matches and is for, in reports and messages. */
#include "planner/pmp/pmp.h"

void hspv_describe_entry(const struct hspv_build *build, const struct hspv_plan *plan,
			 const struct hspv_partition *partition,
			 const struct hspv_pmp_entry *entries, unsigned int index,
			 struct hspv_text *text)
{
	struct hspv_pmp_entry entry = entries[index];
	struct hspv_range range = hspv_pmp_range(entry, index ? entries[index - 1].address : 0);
	unsigned int rights = entry.config & HSPV_RWX, count = 0;
	const char *use = rights ? NULL : "a hole in a later entry";

	if ((entry.config & HSPV_PMP_MODE) == HSPV_PMP_OFF) {
		hspv_text_add(text, "off 0x%lx, the bottom of the next entry", entry.address << 2);
		return;
	}
	hspv_text_add(text, "%s " HSPV_RANGE_FORMAT " %s",
		      (entry.config & HSPV_PMP_MODE) == HSPV_PMP_TOR ? "TOR" : "NAPOT",
		      HSPV_RANGE_ARGS(range), hspv_rights_text(rights));
	hspv_for_each_plan_ops(ops, build, describe)
		use = use ? use : (*ops)->describe(plan, partition, range);
	hspv_for_each(area, partition->areas, use ? 0 : partition->area_count)
		if (area->rights == rights && hspv_range_overlaps(area->range, range) && !count++)
			hspv_text_add(text, " %s", area->name);
	if (use)
		hspv_text_add(text, " %s", use);
	else if (count > 1)
		hspv_text_add(text, " and %u more", count - 1);
}
