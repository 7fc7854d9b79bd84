/* SPDX-License-Identifier: BSD-2-Clause */
/* The boot report's lines for links, networks and doorbells. */
#include "core/report.h"

static void report_ends(struct hspv_report *report, uint8_t owner)
{
	const struct hspv_link_end *ends = report->plan->ends;

	for (uint32_t i = 0; i < report->plan->end_count; i++)
		if (ends[i].owner == owner)
			hspv_report_line(report, "  %s %s to %s at 0x%lx, source %u",
					 hspv_end_kind(&ends[i]), ends[i].name,
					 hspv_owner_name(report->plan, ends[i ^ 1].owner),
					 ends[i].base, ends[i].source);
}

const struct hspv_module_ops hspv_channels_module = { .report = report_ends };
