/* SPDX-License-Identifier: BSD-2-Clause */
/* Places the control page, and describes it to the partitions that have it. */
#include "planner/dtb/writer.h"

/* No PMP allows the firmware's own addresses, so its last page can stand for a device. */
static void place_page(struct hspv_planner *p)
{
	struct hspv_plan *plan = p->plan;

	hspv_for_each(partition, plan->partitions, plan->partition_count)
		if (hspv_has_control_page(partition))
			plan->control = (struct hspv_range){ plan->firmware.end - HSPV_PAGE_SIZE,
							     plan->firmware.end };
}

static void write_control(struct hspv_writer *w)
{
	const struct hspv_plan *plan = w->p->plan;
	HSPV_TEXT(names, HSPV_MAX_PARTITIONS * (HSPV_MAX_NAME + 1) + 1);

	if (!hspv_has_control_page(w->partition))
		return;
	hspv_write_range(w, w->p->tree.root, "hspv-control", plan->control);
	hspv_write_string(w, "compatible", "hspv,control");
	hspv_write_u32(w, "hspv,self", w->owner);
	hspv_write_u32(w, "hspv,managed", w->partition->managed);
	/* A list of strings, in the order of the partitions' numbers. The form feed ends each. */
	hspv_for_each(partition, plan->partitions, plan->partition_count)
		hspv_text_add(&names, "%s\f", partition->name);
	hspv_write_bytes(w, "hspv,names", names.at, names.length);
	hspv_write_end(w);
}

const struct hspv_plan_ops hspv_control_plan = { .stage[HSPV_PHASE_OWN] = place_page,
						 .write[HSPV_PART_DEVICES] = write_control };
