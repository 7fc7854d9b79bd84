/* SPDX-License-Identifier: BSD-2-Clause */
/* Devices' NMIs in a sealed plan. */
#include "sealed/section.h"

#define HSPV_IN struct hspv_partition
static const struct hspv_row partition_rows[] = {
	HSPV_UP_TO(nmi_count, HSPV_MAX_NMIS),
	HSPV_FIXED(nmi_sources, HSPV_NUMBERS(uint16_t, .of = HSPV_SOURCES, .limit = 1)),
	{ 0 },
};

static const struct hspv_row rows[] = { HSPV_EACH_PARTITION(partition_rows), { 0 } };

static bool match(struct hspv_unsealer *u)
{
	hspv_for_each(partition, u->plan->partitions, u->plan->partition_count)
		if (partition->nmi_count && u->input->no_events)
			return hspv_refuse_left_out(u,
						    "NMIs, and so OpenSBI 1.7 or later with SSE");
	return true;
}

const struct hspv_section hspv_nmi_section = { .name = "nmi", .rows = rows, .match = match };
