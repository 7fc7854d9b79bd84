/* SPDX-License-Identifier: BSD-2-Clause */
/* The plan, for people: a block for each owner, in which each subject writes its lines. */
#include <inttypes.h>
#include <string.h>

#include "board.h"
#include "describe.h"
#include "tool.h"

#define HEADING "  %-9s"

static void write_range(FILE *out, struct hspv_range range)
{
	fprintf(out, HSPV_RANGE_FORMAT " (%s)", HSPV_RANGE_ARGS(range),
		size_text(hspv_range_size(range)).text);
}

static void write_harts(FILE *out, const struct hspv_plan *plan, unsigned int owner)
{
	bool any = false;

	for (uint32_t i = 0; i < plan->hart_count; i++) {
		if (plan->harts[i].owner != owner)
			continue;
		if (!any)
			fprintf(out, HEADING, "harts");
		fprintf(out, "%s%" PRIu64, any ? " " : "", plan->harts[i].id);
		any = true;
	}
	if (any)
		fputc('\n', out);
}

static void write_areas(FILE *out, const struct hspv_plan *plan, unsigned int owner)
{
	const struct hspv_partition *partition =
		owner < plan->partition_count ? &plan->partitions[owner] : NULL;
	const struct hspv_area *areas = partition ? partition->areas : plan->map;

	for (uint32_t i = 0; i < (partition ? partition->area_count : plan->map_count); i++) {
		const struct hspv_area *area = &areas[i];

		if (area->owner != owner || area->device || area->alias)
			continue;
		fprintf(out, HEADING, area->kind == HSPV_AREA_RAM ? "RAM" : "MMIO");
		write_range(out, area->range);
		if (partition)
			fprintf(out, " %s", rights_name(area->rights));
		fprintf(out, " %s%s%s\n", area->name, area->shared ? ", shared" : "",
			area->mediated ? ", mediated" : "");
	}
}

/* The firmware's devices are among its areas. */
static void write_devices(FILE *out, const struct hspv_plan *plan, unsigned int owner)
{
	for (uint32_t i = 0; i < plan->device_count && owner != HSPV_FIRMWARE; i++) {
		const struct hspv_device *device = &plan->devices[i];
		uint16_t sources[HSPV_MAX_SOURCES];

		if (device->owner != owner)
			continue;
		fprintf(out, HEADING "%s", "device", device->path);
		if (owner != HSPV_NOBODY)
			fprintf(out, ", %s%s", hspv_device_access(device),
				!device->dma	   ? ""
				: device->filtered ? ", confined DMA master"
						   : ", DMA master");
		for (uint32_t j = 0, count = device_sources(device, sources); j < count; j++) {
			if (!j)
				fputs(count > 1 ? ", sources" : ", source", out);
			fprintf(out, " %u", sources[j]);
		}
		fputc('\n', out);
	}
}

static void write_sources(FILE *out, const struct hspv_partition *partition)
{
	bool any = false;

	fprintf(out, HEADING, "sources");
	for (unsigned int source = 1; source < HSPV_MAX_SOURCES; source++) {
		unsigned int first = source;

		if (!hspv_partition_has_source(partition, source))
			continue;
		while (hspv_partition_has_source(partition, source + 1))
			source++;
		fprintf(out, "%s%u", any ? " " : "", first);
		if (source > first)
			fprintf(out, "-%u", source);
		any = true;
	}
	fputs(any ? "\n" : "none\n", out);
}

static void write_receivers(FILE *out, const struct hspv_plan *plan, unsigned int owner)
{
	for (uint32_t i = 0; i < plan->hart_count; i++) {
		const struct hspv_hart *hart = &plan->harts[i];
		struct hspv_range receiver = hart_receiver(plan, hart);

		if (hart->owner == owner && !hspv_range_empty(receiver))
			fprintf(out,
				HEADING "hart %" PRIu64 " has index %u, and its %s at 0x%" PRIx64
					"\n",
				"APLIC", hart->id, hart->context,
				plan->aia->files ? "interrupt file" : "IDC", receiver.base);
	}
}

static void write_nmis(FILE *out, const struct hspv_partition *partition)
{
	for (uint32_t i = 0; i < partition->nmi_count; i++)
		fprintf(out, HEADING "event 0x%x: source %u\n", "NMI", HSPV_EVENT_FIRST_DEVICE + i,
			partition->nmi_sources[i]);
}

static void write_paging(FILE *out, const struct hspv_paging *paging)
{
	fprintf(out, HEADING, "paged");
	write_range(out, paging->region);
	fprintf(out, ", through %" PRIu32 " frames in ", paging->frame_count);
	write_range(out, paging->trusted);
	fputc('\n', out);
	for (uint32_t i = 0; i < paging->pinned_count; i++) {
		fprintf(out, HEADING, "pinned");
		write_range(out, paging->pinned[i]);
		fputc('\n', out);
	}
}

static void write_pmp(FILE *out, const struct hspv_plan *plan, const struct hspv_hart *hart)
{
	fprintf(out, HEADING "hart %" PRIu64 " uses %u of %u entries\n", "PMP", hart->id,
		hart->pmp_count, hart->pmp_available);
	for (unsigned int i = 0; i < hart->pmp_count; i++) {
		char use[HSPV_DIAGNOSTIC_SIZE];

		hspv_pmp_describe(plan, &plan->partitions[hart->owner], hart->pmp, i, use,
				  sizeof(use));
		fprintf(out, HEADING "%2u %s\n", "", hart->pmp_first + i, use);
	}
}

static void write_ways(FILE *out, const struct hspv_plan *plan, unsigned int owner)
{
	if (!plan->partitions[owner].ways)
		return;
	fprintf(out, HEADING "ways 0x%x, through masks", "cache", plan->partitions[owner].ways);
	for (uint32_t i = 0; i < plan->cache.mask_count; i++)
		if (plan->cache.masks[i].owners >> owner & 1)
			fprintf(out, " %u", plan->cache.masks[i].index);
	fputc('\n', out);
}

static void write_masters(FILE *out, const struct hspv_dma_filter *filter, unsigned int owner)
{
	for (uint32_t i = 0; i < filter->master_count; i++) {
		const struct hspv_dma_master *master = &filter->masters[i];

		if (master->owner != owner)
			continue;
		fprintf(out, HEADING "%s, %s by %s\n", "DMA", master->name,
			master->window_count ? "confined" : "blocked", filter->driver->name);
		for (uint32_t j = 0; j < master->window_count; j++) {
			fprintf(out, HEADING "   ", "");
			write_range(out, master->windows[j].range);
			fprintf(out, " %s\n", rights_name(master->windows[j].rights));
		}
	}
}

static void write_possessions(FILE *out, const struct hspv_plan *plan, unsigned int owner)
{
	write_harts(out, plan, owner);
	write_areas(out, plan, owner);
	write_devices(out, plan, owner);
	for (uint32_t i = 0; i < plan->filter_count; i++)
		write_masters(out, &plan->filters[i], owner);
}

/* A time in the configuration was rounded down to ticks. */
static uint64_t milliseconds(const struct hspv_plan *plan, uint64_t ticks)
{
	return (ticks * 1000 + plan->timebase - 1) / plan->timebase;
}

static void write_watchdog(FILE *out, const struct hspv_plan *plan,
			   const struct hspv_partition *partition)
{
	fprintf(out, HEADING "%" PRIu64 " ms", "watchdog", milliseconds(plan, partition->watchdog));
	if (partition->warning)
		fprintf(out, ", NMI %" PRIu64 " ms before it acts",
			milliseconds(plan, partition->warning));
	fputc('\n', out);
}

static void write_life_cycle(FILE *out, const struct hspv_plan *plan,
			     const struct hspv_partition *partition)
{
	if (partition->key)
		fprintf(out, HEADING "%s, RSA-%u\n", "key", partition->key->name,
			8 * partition->key->size);
	if (!hspv_range_empty(partition->image)) {
		fprintf(out, HEADING, "image");
		write_range(out, partition->image);
		fputs(", loaded at every start\n", out);
	}
	if (partition->restart_limit)
		fprintf(out, HEADING "restart it, at most %" PRIu32 " time%s\n", "faults",
			partition->restart_limit, partition->restart_limit == 1 ? "" : "s");
	if (partition->watchdog)
		write_watchdog(out, plan, partition);
	for (unsigned int other = 0; other < plan->partition_count; other++)
		if (partition->managed >> other & 1)
			fprintf(out, HEADING "%s\n", "manages", hspv_owner_name(plan, other));
	if (hspv_has_control_page(partition)) {
		fprintf(out, HEADING, "control");
		write_range(out, plan->control);
		fputc('\n', out);
	}
}

static void write_channels(FILE *out, const struct hspv_plan *plan, unsigned int owner)
{
	for (uint32_t i = 0; i < plan->end_count; i++) {
		const struct hspv_link_end *end = &plan->ends[i];

		if (end->owner != owner)
			continue;
		fprintf(out, HEADING "%s to %s at 0x%" PRIx64 ", source %" PRIu32 "%s%s",
			hspv_end_kind(end), end->name, peer_name(plan, i), end->base, end->source,
			end->borrowed ? " (borrowed)" : "", end->console ? ", its console" : "");
		if (end->kind == HSPV_CHANNEL_NETWORK)
			fprintf(out, ", MAC %s, budget %u", mac_text(end).text, end->budget);
		fputc('\n', out);
	}
}

/* What the guest takes the machine to be, where that differs. All other lines are physical. */
static void write_guests_view(FILE *out, const struct hspv_plan *plan, unsigned int owner)
{
	const struct hspv_partition *partition = &plan->partitions[owner];
	const struct hspv_machine_mode *machine = partition->machine;

	if (machine)
		fprintf(out, HEADING "an M-mode program, %s, that starts at 0x%" PRIx64 "\n",
			"guest", machine->patches ? "patched" : "emulated",
			hspv_guest_address(partition, partition->entry));
	if (machine && machine->code.range.base != machine->code.target)
		fprintf(out, HEADING "sees " HSPV_RANGE_FORMAT " at 0x%" PRIx64 "\n", "guest",
			HSPV_RANGE_ARGS(moved_region(machine)), machine->code.range.base);
	for (uint32_t i = 0; i < plan->hart_count && partition->renumbered; i++) {
		const struct hspv_hart *hart = &plan->harts[i];

		if (hart->owner != owner)
			continue;
		fprintf(out, HEADING "sees hart %" PRIu64 " as hart %" PRIu32, "guest", hart->id,
			hart->guest_id);
		if (hart->context != HSPV_NO_CONTEXT)
			fprintf(out, ", and PLIC context %u as %u", hart->context,
				hart->guest_context);
		fputc('\n', out);
	}
}

static void write_initrd(FILE *out, struct hspv_range initrd)
{
	if (hspv_range_empty(initrd))
		return;
	fprintf(out, HEADING, "initrd");
	write_range(out, initrd);
	fputc('\n', out);
}

static void write_partition(FILE *out, const struct system *system, unsigned int owner)
{
	const struct hspv_plan *plan = &system->plan;
	const struct hspv_partition *partition = &plan->partitions[owner];

	fprintf(out, "\npartition %s%s%s%s\n", partition->name,
		partition->owns_remainder ? ", owns the remainder" : "",
		partition->system_reset_allowed ? ", may reset the machine" : "",
		partition->blanks_foreign_devices ? ", foreign devices are blank" : "");
	fprintf(out, HEADING "0x%" PRIx64 " on hart %" PRIu64 " in %s-mode, a1 0x%" PRIx64 "\n",
		"entry", partition->entry, plan->harts[partition->boot_hart].id,
		partition->mode ? "S" : "U", partition->argument);
	write_guests_view(out, plan, owner);
	write_initrd(out, board_initrd(system->tree.data, partition->name));
	write_life_cycle(out, plan, partition);
	write_possessions(out, plan, owner);
	if (partition->paging)
		write_paging(out, partition->paging);
	write_channels(out, plan, owner);
	write_sources(out, partition);
	write_receivers(out, plan, owner);
	write_nmis(out, partition);
	write_ways(out, plan, owner);
	if (partition->slot_count)
		fprintf(out, HEADING "%" PRIu32 ", for %" PRIu32 " blocks of cached devices\n",
			"slots", partition->slot_count, partition->block_count);
	for (uint32_t i = 0; i < plan->hart_count; i++)
		if (plan->harts[i].owner == owner)
			write_pmp(out, plan, &plan->harts[i]);
}

/* The warnings say what is slow or not isolated, so the plan is not whole without them. */
static void write_warnings(FILE *out, const struct system *system)
{
	if (system->finding_count)
		fputs("\nmediated, not isolated or otherwise of note\n", out);
	for (size_t i = 0; i < system->finding_count; i++) {
		const struct hspv_diagnostic *said = &system->findings[i].diagnostic;

		if (said->severity == HSPV_NOTE && !strcmp(said->code, "node-moved") &&
		    !system->options->verbose)
			continue;
		fprintf(out, "  [%s] %s%s%s\n", said->code, said->node, *said->node ? ": " : "",
			said->message);
	}
}

void plan_write_text(const struct system *system, FILE *out)
{
	const struct hspv_plan *plan = &system->plan;

	fprintf(out, "SoC: %s\n", plan->soc ? plan->soc->name : "unknown");
	if (!hspv_range_empty(plan->plic.range))
		fprintf(out, "Interrupt controller: %s\n", controller_name(plan));
	if (system->outcome == HSPV_ACCEPTED) {
		fprintf(out, "PMP granule: %" PRIu64 " bytes\n", plan->granule);
		for (unsigned int owner = 0; owner < plan->partition_count; owner++)
			write_partition(out, system, owner);
		fputs("\nfirmware\n", out);
		write_possessions(out, plan, HSPV_FIRMWARE);
		for (uint32_t i = 0; i < plan->hart_count; i++)
			if (plan->harts[i].monitor)
				fprintf(out, HEADING "violations interrupt hart %" PRIu64 "\n",
					"DMA", plan->harts[i].id);
	}
	fputs("\nnobody\n", out);
	write_possessions(out, plan, HSPV_NOBODY);
	write_warnings(out, system);
}
