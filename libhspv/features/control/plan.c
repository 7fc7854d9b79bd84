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
	size_t size = 0;
	char *names;

	if (!hspv_has_control_page(w->partition))
		return;
	hspv_write_range(w, w->p->tree.root, "hspv-control", plan->control);
	hspv_write_string(w, "compatible", "hspv,control");
	hspv_write_u32(w, "hspv,self", w->owner);
	hspv_write_u32(w, "hspv,managed", w->partition->managed);
	hspv_for_each(partition, plan->partitions, plan->partition_count)
		size += hspv_length(partition->name) + 1;
	names = hspv_write_room(w, "hspv,names", size);
	hspv_for_each(partition, plan->partitions, names ? plan->partition_count : 0) {
		__builtin_memcpy(names, partition->name, hspv_length(partition->name) + 1);
		names += hspv_length(partition->name) + 1;
	}
	hspv_write_end(w);
}

const struct hspv_plan_ops hspv_control_plan = { .stage[HSPV_PHASE_OWN] = place_page,
						 .write[HSPV_PART_DEVICES] = write_control };
