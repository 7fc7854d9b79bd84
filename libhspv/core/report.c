/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The boot report: the plan, by owner. It reads only the plan, so the host tool can print it too.
 */
#include "core/report.h"

#include <hspv/version.h>

static void end_line(struct hspv_report *report)
{
	if (report->text.length)
		report->line(report->context, report->text.at);
	report->text.length = 0;
}

void hspv_report_line(struct hspv_report *report, const char *format, ...)
{
	va_list args;

	end_line(report);
	va_start(args, format);
	hspv_text_vadd(&report->text, format, args);
	va_end(args);
	end_line(report);
}

void hspv_report_item(struct hspv_report *report, const char *heading, uint64_t number)
{
	if (report->text.length > 90)
		end_line(report);
	hspv_text_add(&report->text, "%s %lu", report->text.length ? "" : heading, number);
}

static void report_harts(struct hspv_report *report, unsigned int owner, const char *heading)
{
	hspv_for_each(hart, report->plan->harts, report->plan->hart_count)
		if (hart->owner == owner && hart->enabled)
			hspv_report_item(report, heading, hart->id);
}

/* Devices have lines of their own, and an alias would repeat its original. */
static void report_areas(struct hspv_report *report, const struct hspv_area *areas, uint32_t count,
			 unsigned int owner)
{
	hspv_for_each(area, areas, count)
		if (area->owner == owner && !area->device && !area->alias)
			hspv_report_line(report, "  %s " HSPV_RANGE_FORMAT " %s%s",
					 area->kind == HSPV_AREA_RAM ? "RAM" : "MMIO",
					 HSPV_RANGE_ARGS(area->range),
					 owner == HSPV_FIRMWARE ? area->name
								: hspv_rights_text(area->rights),
					 area->shared ? " shared" : "");
}

static void report_partition(struct hspv_report *report, uint8_t owner)
{
	const struct hspv_plan *plan = report->plan;
	const struct hspv_partition *partition = &plan->partitions[owner];
	const struct hspv_hart *boot = &plan->harts[partition->boot_hart];

	hspv_report_line(report, "partition %s", partition->name);
	report_harts(report, owner, "  harts");
	hspv_report_line(report, "  entry 0x%lx on hart %lu in %s-mode, a1 0x%lx%s%s",
			 partition->entry, boot->id, partition->mode ? "S" : "U",
			 partition->argument,
			 partition->system_reset_allowed ? ", may reset the machine" : "",
			 partition->blanks_foreign_devices ? ", foreign devices are blank" : "");
	report_areas(report, partition->areas, partition->area_count, owner);
	hspv_for_each(device, plan->devices, plan->device_count)
		if (device->owner == owner)
			hspv_report_line(report, "  device %s %s%s", device->path,
					 hspv_device_access(device),
					 !device->dma	    ? ""
					 : device->filtered ? ", DMA confined"
							    : ", DMA not isolated");
	for (uint32_t source = 1; source <= plan->plic.source_count; source++)
		if (hspv_partition_has_source(partition, source))
			hspv_report_item(report, "  sources", source);
	hspv_for_each(ops, report->ops, report->count)
		if (*ops && (*ops)->report)
			(*ops)->report(report, owner);
	hspv_report_line(report, "  PMP %u of %u entries", boot->pmp_count, boot->pmp_available);
}

void hspv_report_plan(struct hspv_report *report)
{
	const struct hspv_plan *plan = report->plan;

	hspv_report_line(report, "version " HSPV_VERSION_STRING);
	hspv_report_line(report, "firmware on %s, PMP granule %lu bytes",
			 plan->soc ? plan->soc->name : "an unknown SoC", plan->granule);
	report_harts(report, HSPV_NOBODY, "  parked harts");
	end_line(report);
	hspv_for_each(ops, report->ops, report->count)
		if (*ops && (*ops)->report_machine)
			(*ops)->report_machine(report);
	report_areas(report, plan->map, plan->map_count, HSPV_FIRMWARE);
	for (uint8_t owner = 0; owner < plan->partition_count; owner++)
		report_partition(report, owner);
}
