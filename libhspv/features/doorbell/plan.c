/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads the doorbells, and describes each end to its owner.
 *
 * The shared region is not the doorbell's concern. A board's reservations inside it, such as
 * OpenAMP's vdev0vring0, reach both trees intact.
 */
#include "features/channels/plan.h"

#define COMPATIBLE "hspv,doorbell"

static void plan_doorbells(struct hspv_planner *p)
{
	static const struct hspv_channel_type type = { COMPATIBLE, HSPV_CHANNEL_DOORBELL,
						       HSPV_MAX_DOORBELLS, NULL };

	hspv_read_channels(p, &type);
}

static void write_devices(struct hspv_writer *w)
{
	hspv_for_each(end, w->p->plan->ends, w->p->plan->end_count) {
		if (end->owner != w->owner || end->kind != HSPV_CHANNEL_DOORBELL)
			continue;
		hspv_write_channel(w, end, "doorbell", COMPATIBLE);
		hspv_write_string(w, COMPATIBLE, end->name);
		hspv_write_end(w);
	}
}

static const struct hspv_property properties[] = {
	{ "hspv,ends", HSPV_CELLS, HSPV_ON_OWN_NODE },
	{ "hspv,addresses", HSPV_CELLS, HSPV_ON_OWN_NODE },
	{ "hspv,sources", HSPV_CELLS, HSPV_ON_OWN_NODE },
	{ "", 0, 0 },
};

const struct hspv_plan_ops hspv_doorbell_plan = {
	.compatible = COMPATIBLE,
	.properties = properties,
	.stage[HSPV_PHASE_ROUTE] = plan_doorbells,
	.write[HSPV_PART_DEVICES] = write_devices,
};
