/* SPDX-License-Identifier: BSD-2-Clause */
/* The plan, for scripts. docs/tool.md describes the format. */
#include "board.h"
#include "describe.h"
#include "json.h"
#include "tool.h"

/* Raised when a key goes or changes its meaning, not when one is added. */
#define FORMAT_VERSION 1

static void write_extent(struct json *json, struct hspv_range range)
{
	json_hex(json, "base", range.base);
	json_hex(json, "size", hspv_range_size(range));
}

static void write_range(struct json *json, const char *key, struct hspv_range range)
{
	if (hspv_range_empty(range)) {
		json_string(json, key, NULL);
		return;
	}
	json_open(json, key, '{');
	write_extent(json, range);
	json_close(json, '}');
}

static void write_areas(struct json *json, const char *key, const struct hspv_plan *plan,
			const struct hspv_area *areas, uint32_t count)
{
	static const char *const kinds[] = {
		[HSPV_AREA_RAM] = "ram", [HSPV_AREA_MMIO] = "mmio", [HSPV_AREA_DEVICE] = "device"
	};

	json_open(json, key, '[');
	for (uint32_t i = 0; i < count; i++) {
		const struct hspv_area *area = &areas[i];

		json_open(json, NULL, '{');
		write_extent(json, area->range);
		json_string(json, "kind", kinds[area->kind]);
		json_string(json, "name", area->name);
		json_string(json, "owner", hspv_owner_name(plan, area->owner));
		json_string(json, "rights", rights_name(area->rights));
		json_bool(json, "shared", area->shared);
		if (areas == plan->map) {
			json_bool(json, "alias", area->alias != HSPV_ALIAS_NONE);
		} else {
			json_bool(json, "mediated", area->mediated);
			json_bool(json, "cached", area->cached);
		}
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void write_owners(struct json *json, const char *key, const struct hspv_plan *plan,
			 uint32_t owners)
{
	json_open(json, key, '[');
	for (unsigned int owner = 0; owner < plan->partition_count; owner++)
		if (owners >> owner & 1)
			json_string(json, NULL, hspv_owner_name(plan, owner));
	json_close(json, ']');
}

static void write_paging(struct json *json, const struct hspv_paging *paging)
{
	if (!paging) {
		json_string(json, "paging", NULL);
		return;
	}
	json_open(json, "paging", '{');
	write_range(json, "region", paging->region);
	write_range(json, "trusted", paging->trusted);
	json_number(json, "frames", paging->frame_count);
	json_open(json, "pinned", '[');
	for (uint32_t i = 0; i < paging->pinned_count; i++)
		write_range(json, NULL, paging->pinned[i]);
	json_close(json, ']');
	json_close(json, '}');
}

static void write_machine_mode(struct json *json, const struct hspv_partition *partition)
{
	const struct hspv_machine_mode *machine = partition->machine;

	if (!machine) {
		json_string(json, "machine_mode", NULL);
		return;
	}
	json_open(json, "machine_mode", '{');
	write_range(json, "region", moved_region(machine));
	json_hex(json, "guest_base", machine->code.range.base);
	json_hex(json, "guest_entry", hspv_guest_address(partition, partition->entry));
	json_bool(json, "patch_code", machine->patches);
	write_range(json, "tables", machine->memory);
	json_close(json, '}');
}

static void write_partition(struct json *json, const struct system *system, size_t owner)
{
	const struct hspv_plan *plan = &system->plan;
	const struct hspv_partition *partition = &plan->partitions[owner];

	json_string(json, "name", partition->name);
	json_open(json, "harts", '[');
	for (uint32_t i = 0; i < plan->hart_count; i++)
		if (plan->harts[i].owner == owner)
			json_number(json, NULL, plan->harts[i].id);
	json_close(json, ']');
	json_number(json, "boot_hart", plan->harts[partition->boot_hart].id);
	json_hex(json, "entry", partition->entry);
	json_hex(json, "argument", partition->argument);
	json_string(json, "mode", partition->mode ? "S" : "U");
	json_bool(json, "owns_remainder", partition->owns_remainder);
	json_bool(json, "system_reset_allowed", partition->system_reset_allowed);
	json_bool(json, "blanks_foreign_devices", partition->blanks_foreign_devices);
	json_hex(json, "cache_ways", partition->ways);
	write_range(json, "tree", partition->tree_slot);
	write_range(json, "image", partition->image);
	write_range(json, "initrd", board_initrd(system->tree.data, partition->name));
	write_paging(json, partition->paging);
	write_machine_mode(json, partition);
	json_number(json, "restart_limit", partition->restart_limit);
	json_number(json, "watchdog_ticks", partition->watchdog);
	json_number(json, "watchdog_warning_ticks", partition->warning);
	write_owners(json, "manages", plan, partition->managed);
	write_areas(json, "areas", plan, partition->areas, partition->area_count);
	json_number(json, "slots", partition->slot_count);
	json_open(json, "blocks", '[');
	for (uint32_t i = 0; i < partition->block_count; i++)
		write_range(json, NULL, partition->blocks[i]);
	json_close(json, ']');
	json_open(json, "sources", '[');
	for (unsigned int source = 1; source < HSPV_MAX_SOURCES; source++)
		if (hspv_partition_has_source(partition, source))
			json_number(json, NULL, source);
	json_close(json, ']');
	json_open(json, "nmis", '[');
	for (uint32_t i = 0; i < partition->nmi_count; i++) {
		json_open(json, NULL, '{');
		json_hex(json, "event", HSPV_EVENT_FIRST_DEVICE + i);
		json_number(json, "source", partition->nmi_sources[i]);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void write_pmp_entry(struct json *json, const struct hspv_plan *plan,
			    const struct hspv_hart *hart, unsigned int index)
{
	static const char *const modes[] = { "OFF", "TOR", "NA4", "NAPOT" };
	struct hspv_pmp_entry entry = hart->pmp[index];
	char use[HSPV_DIAGNOSTIC_SIZE];

	hspv_pmp_describe(plan, &plan->partitions[hart->owner], hart->pmp, index, use, sizeof(use));
	json_open(json, NULL, '{');
	json_number(json, "index", hart->pmp_first + index);
	json_string(json, "mode", modes[(entry.config & HSPV_PMP_MODE) / HSPV_PMP_TOR]);
	write_range(json, "range", hspv_pmp_range(entry, index ? hart->pmp[index - 1].address : 0));
	json_string(json, "rights", rights_name(entry.config));
	json_hex(json, "pmpaddr", entry.address);
	json_hex(json, "pmpcfg", entry.config);
	json_bool(json, "slot",
		  index >= hart->first_slot &&
			  index < hart->first_slot + plan->partitions[hart->owner].slot_count);
	json_string(json, "use", use);
	json_close(json, '}');
}

static void write_context(struct json *json, const char *key, uint16_t context)
{
	if (context == HSPV_NO_CONTEXT)
		json_string(json, key, NULL);
	else
		json_number(json, key, context);
}

static void write_guests_view(struct json *json, const struct hspv_plan *plan,
			      const struct hspv_hart *hart)
{
	if (hart->owner >= plan->partition_count) {
		json_string(json, "guest_id", NULL);
		json_string(json, "guest_plic_context", NULL);
		return;
	}
	json_number(json, "guest_id", hspv_guest_id(&plan->partitions[hart->owner], hart));
	write_context(json, "guest_plic_context",
		      plan->aia ? HSPV_NO_CONTEXT
				: hspv_guest_context(&plan->partitions[hart->owner], hart));
}

static void write_receiver(struct json *json, const struct hspv_plan *plan,
			   const struct hspv_hart *hart)
{
	struct hspv_range receiver = hart_receiver(plan, hart), none = { 0 };
	bool has_files = plan->aia && plan->aia->files;

	write_context(json, "plic_context", plan->aia ? HSPV_NO_CONTEXT : hart->context);
	write_context(json, "aplic_index", plan->aia ? hart->context : HSPV_NO_CONTEXT);
	write_range(json, "aplic_idc", has_files ? none : receiver);
	write_range(json, "imsic_files", has_files ? receiver : none);
}

static void write_hart(struct json *json, const struct system *system, size_t index)
{
	const struct hspv_hart *hart = &system->plan.harts[index];

	json_number(json, "id", hart->id);
	json_string(json, "owner", hspv_owner_name(&system->plan, hart->owner));
	json_bool(json, "enabled", hart->enabled);
	json_bool(json, "supervisor", hart->supervisor);
	write_receiver(json, &system->plan, hart);
	write_guests_view(json, &system->plan, hart);
	json_bool(json, "serves_dma_violations", hart->monitor);
	json_number(json, "pmp_available", hart->pmp_available);
	json_open(json, "pmp", '[');
	for (unsigned int i = 0; i < hart->pmp_count; i++)
		write_pmp_entry(json, &system->plan, hart, i);
	json_close(json, ']');
}

static void write_device(struct json *json, const struct system *system, size_t index)
{
	const struct hspv_device *device = &system->plan.devices[index];
	uint16_t sources[HSPV_MAX_SOURCES];

	json_string(json, "path", device->path);
	json_string(json, "owner", hspv_owner_name(&system->plan, device->owner));
	json_bool(json, "mediated", device->mediated);
	json_bool(json, "cached", device->cached);
	json_bool(json, "dma", device->dma);
	json_bool(json, "dma_confined", device->filtered);
	json_open(json, "windows", '[');
	for (uint32_t i = 0; i < device->window_count; i++)
		write_range(json, NULL, device->windows[i]);
	json_close(json, ']');
	json_open(json, "sources", '[');
	for (uint32_t i = 0, count = device_sources(device, sources); i < count; i++)
		json_number(json, NULL, sources[i]);
	json_close(json, ']');
}

static void write_ends(struct json *json, const char *key, const struct hspv_plan *plan,
		       uint8_t kind)
{
	json_open(json, key, '[');
	for (uint32_t i = 0; i < plan->end_count; i++) {
		const struct hspv_link_end *end = &plan->ends[i];

		if (end->kind != kind)
			continue;
		json_open(json, NULL, '{');
		json_string(json, hspv_end_kind(end), end->name);
		json_string(json, "owner", hspv_owner_name(plan, end->owner));
		json_string(json, "peer", peer_name(plan, i));
		write_extent(json, hspv_end_range(end));
		json_number(json, "source", end->source);
		if (kind == HSPV_CHANNEL_LINK)
			json_bool(json, "console", end->console);
		json_bool(json, "borrowed", end->borrowed);
		if (kind == HSPV_CHANNEL_NETWORK) {
			json_string(json, "mac", mac_text(end).text);
			json_number(json, "budget", end->budget);
		}
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void write_way_mask(struct json *json, const struct system *system, size_t index)
{
	const struct hspv_plan *plan = &system->plan;
	const struct hspv_way_mask *mask = &plan->cache.masks[index];

	json_number(json, "index", mask->index);
	json_hex(json, "ways", mask->ways);
	write_owners(json, "owners", plan, mask->owners);
}

static void write_setting(struct json *json, const struct system *system, size_t index)
{
	const struct hspv_setting *setting = &system->plan.settings[index];

	json_hex(json, "address", setting->address);
	json_hex(json, "kept", setting->kept);
	json_hex(json, "mask", setting->mask);
	json_hex(json, "value", setting->value);
	json_bool(json, "awaited", setting->awaited);
}

static void write_scratchpad(struct json *json, const struct system *system, size_t index)
{
	write_extent(json, system->plan.cache.scratchpads[index].range);
	json_hex(json, "ways", system->plan.cache.scratchpads[index].ways);
}

static void write_master(struct json *json, const struct hspv_plan *plan,
			 const struct hspv_dma_master *master)
{
	json_open(json, NULL, '{');
	json_string(json, "name", master->name);
	json_string(json, "owner", hspv_owner_name(plan, master->owner));
	json_number(json, "id", master->id);
	json_number(json, "id_count", master->id_count);
	json_number(json, "slots", master->slots);
	json_open(json, "windows", '[');
	for (uint32_t i = 0; i < master->window_count; i++) {
		json_open(json, NULL, '{');
		write_extent(json, master->windows[i].range);
		json_string(json, "rights", rights_name(master->windows[i].rights));
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void write_filter(struct json *json, const struct system *system, size_t index)
{
	const struct hspv_dma_filter *filter = &system->plan.filters[index];

	json_string(json, "name", filter->driver->name);
	json_hex(json, "base", filter->base);
	json_number(json, "source", filter->source);
	json_open(json, "masters", '[');
	for (uint32_t i = 0; i < filter->master_count; i++)
		write_master(json, &system->plan, &filter->masters[i]);
	json_close(json, ']');
}

static void write_finding(struct json *json, const struct system *system, size_t index)
{
	static const char *const severities[] = {
		[HSPV_ERROR] = "error", [HSPV_WARNING] = "warning", [HSPV_NOTE] = "note"
	};
	const struct finding *finding = &system->findings[index];

	json_string(json, "severity", severities[finding->diagnostic.severity]);
	json_string(json, "code", finding->diagnostic.code);
	json_string(json, "file", finding->file);
	json_number(json, "line", finding->line);
	json_string(json, "node", finding->diagnostic.node);
	json_string(json, "property", finding->diagnostic.property);
	json_string(json, "message", finding->diagnostic.message);
	json_string(json, "remedy", finding->diagnostic.remedy);
	json_bool(json, "acknowledged", finding->diagnostic.acknowledged);
}

static void
write_objects(struct json *json, const char *key, const struct system *system, size_t count,
	      void (*write_members)(struct json *json, const struct system *system, size_t index))
{
	json_open(json, key, '[');
	for (size_t i = 0; i < count; i++) {
		json_open(json, NULL, '{');
		write_members(json, system, i);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void write_controller(struct json *json, const struct hspv_plan *plan)
{
	const struct hspv_aia *aia = plan->aia;

	write_range(json, "plic", aia ? (struct hspv_range){ 0 } : plan->plic.range);
	if (!aia) {
		json_string(json, "aia", NULL);
		return;
	}
	json_open(json, "aia", '{');
	json_string(json, "mode", aia->files ? "msi" : "direct");
	write_range(json, "aplic", plan->plic.range);
	json_hex(json, "machine_aplic", aia->machine_domain);
	write_owners(json, "files_mapped_for", plan, aia->file_owners);
	write_owners(json, "setipnum_mapped_for", plan, aia->setipnum_owners);
	json_close(json, '}');
}

void plan_write_json(const struct system *system, FILE *out)
{
	const struct hspv_plan *plan = &system->plan;
	struct json json = { .out = out };

	json_open(&json, NULL, '{');
	json_number(&json, "version", FORMAT_VERSION);
	json_bool(&json, "configured", system->outcome == HSPV_ACCEPTED);
	json_string(&json, "soc", plan->soc ? plan->soc->name : NULL);
	json_number(&json, "pmp_granule", plan->granule);
	write_range(&json, "firmware", plan->firmware);
	write_controller(&json, plan);
	write_range(&json, "control", plan->control);
	json_number(&json, "timebase", plan->timebase);
	write_objects(&json, "partitions", system, plan->partition_count, write_partition);
	write_objects(&json, "harts", system, plan->hart_count, write_hart);
	write_objects(&json, "devices", system, plan->device_count, write_device);
	write_ends(&json, "link_ends", plan, HSPV_CHANNEL_LINK);
	write_ends(&json, "network_ends", plan, HSPV_CHANNEL_NETWORK);
	write_ends(&json, "doorbell_ends", plan, HSPV_CHANNEL_DOORBELL);
	json_number(&json, "enabled_ways", plan->enabled_ways);
	write_objects(&json, "way_masks", system, plan->cache.mask_count, write_way_mask);
	write_objects(&json, "scratchpads", system, plan->cache.scratchpad_count, write_scratchpad);
	write_objects(&json, "dma_filters", system, plan->filter_count, write_filter);
	write_objects(&json, "settings", system, plan->setting_count, write_setting);
	write_areas(&json, "map", plan, plan->map, plan->map_count);
	write_objects(&json, "diagnostics", system, system->finding_count, write_finding);
	json_close(&json, '}');
}
