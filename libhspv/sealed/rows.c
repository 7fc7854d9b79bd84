/* SPDX-License-Identifier: BSD-2-Clause */
/* The first section of a sealed plan: what every firmware has. format.h explains the rows. */
#include "sealed/sealed.h"

const struct hspv_row hspv_range_rows[] = { { .type = HSPV_ROW_RANGE }, { 0 } };

#define HSPV_IN struct hspv_fact
static const struct hspv_row fact_rows[] = {
	HSPV_UP_TO(kind, HSPV_FACT_SEGMENT),
	HSPV_ANY(base),
	HSPV_ANY(size),
	{ 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_diagnostic
static const struct hspv_row warning_rows[] = {
	HSPV_UP_TO(severity, HSPV_NOTE),
	HSPV_STRING(code),
	HSPV_STRING(node),
	HSPV_STRING(property),
	HSPV_STRING(message),
	HSPV_STRING(remedy),
	HSPV_BOOL(acknowledged),
	{ 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_seal
static const struct hspv_row seal_rows[] = {
	HSPV_STRING(board),
	HSPV_COUNTED(facts, fact_count, HSPV_MAX_FACTS, fact_rows),
	HSPV_COUNTED(warnings, warning_count, HSPV_MANY, warning_rows),
	HSPV_UP_TO(firmware_top, UINT32_MAX - 1),
	HSPV_ANY(next_address),
	HSPV_BOOL(starts_payload),
	HSPV_ANY(pmp_entries),
	HSPV_ANY(pmp_granule),
	HSPV_FIXED(source, HSPV_NUMBERS(uint8_t, .limit = 0)),
	{ 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_pmp_entry
static const struct hspv_row pmp_rows[] = {
	HSPV_ANY(address),
	HSPV_UP_TO(config, HSPV_PMP_MODE | HSPV_RWX), /* So never locked. */
	{ 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_hart
static const struct hspv_row hart_rows[] = {
	HSPV_ANY(id),
	HSPV_OWNER(owner, HSPV_NOBODY),
	HSPV_BOOL(enabled),
	HSPV_BOOL(supervisor),
	HSPV_BOOL(context_mapped),
	HSPV_BOOL(monitor),
	HSPV_BOOL(broadcasts),
	HSPV_ANY(context),
	HSPV_ANY(machine_context),
	HSPV_ANY(first_slot),
	HSPV_UP_TO(pmp_first, HSPV_MAX_PMP_ENTRIES),
	HSPV_UP_TO(pmp_available, HSPV_MAX_PMP_ENTRIES),
	HSPV_VALUE(pmp_count, .of = HSPV_LAST_NUMBER, .limit = 1),
	HSPV_ARRAY(LIST, pmp, pmp_rows, .of = HSPV_LAST_NUMBER),
	{ 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_device
static const struct hspv_row device_rows[] = {
	HSPV_STRING(path),
	HSPV_COUNTED(windows, window_count, HSPV_MAX_WINDOWS, hspv_range_rows),
	HSPV_COUNTED(sources, source_count, HSPV_MANY,
		     HSPV_NUMBERS(uint16_t, .limit = HSPV_MAX_SOURCES)),
	HSPV_OWNER(owner, HSPV_FIRMWARE),
	HSPV_UP_TO(need, HSPV_NEED_LEAST),
	HSPV_BOOL(mediated),
	HSPV_BOOL(filtered),
	HSPV_BOOL(dma),
	HSPV_BOOL(cached),
	{ 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_area
static const struct hspv_row area_rows[] = {
	HSPV_RANGE(range),
	HSPV_STRING(name),
	HSPV_ROW(DEVICE, device, .of = HSPV_DEVICES, .limit = 1),
	HSPV_OWNER(owner, HSPV_FIRMWARE),
	HSPV_UP_TO(kind, HSPV_AREA_DEVICE),
	HSPV_UP_TO(rights, HSPV_RWX),
	HSPV_UP_TO(alias, HSPV_ALIAS_ABOVE),
	HSPV_BOOL(shared),
	HSPV_BOOL(mediated),
	HSPV_BOOL(cached),
	{ 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_partition
static const struct hspv_row partition_rows[] = {
	HSPV_STRING(name),
	HSPV_COUNTED(areas, area_count, HSPV_MANY, area_rows),
	HSPV_FIXED(sources, HSPV_NUMBERS(uint32_t, .limit = 0)),
	HSPV_VALUE(boot_hart, .of = HSPV_HARTS),
	HSPV_ANY(entry),
	HSPV_ANY(argument),
	HSPV_UP_TO(mode, 1),
	HSPV_BOOL(owns_remainder),
	HSPV_BOOL(system_reset_allowed),
	HSPV_BOOL(blanks_foreign_devices),
	HSPV_RANGE(tree_slot),
	HSPV_UP_TO(tree_size, 8 * HSPV_MAX_TREE_SIZE),
	HSPV_ROW(TREE, packed_tree, .size = 0),
	HSPV_ANY(seed_offset),
	HSPV_ANY(initrd_offset),
	{ 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_field
static const struct hspv_row field_rows[] = {
	HSPV_ANY(mask),	      HSPV_ANY(running), HSPV_ANY(offset),
	HSPV_OWNER(owner, 0), HSPV_BOOL(preset), { 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_setting
static const struct hspv_row setting_rows[] = {
	HSPV_ANY(address), HSPV_ANY(kept),     HSPV_ANY(mask),
	HSPV_ANY(value),   HSPV_BOOL(awaited), { 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_plan
static const struct hspv_row plan_rows[] = {
	HSPV_ARRAY(LIST, seal, seal_rows, .limit = 1),
	HSPV_ROW(SOC, soc, .size = 0),
	HSPV_RANGE(firmware),
	HSPV_ANY(granule),
	HSPV_ANY(timebase),
	HSPV_BOOL(emulated),
	HSPV_VALUE(hart_count, .limit = HSPV_MAX_HARTS + 1, .defines = HSPV_HARTS),
	HSPV_VALUE(partition_count, .limit = HSPV_MAX_PARTITIONS + 1, .defines = HSPV_PARTITIONS),
	HSPV_VALUE(device_count, .limit = HSPV_MAX_NODES + 1, .defines = HSPV_DEVICES),
	HSPV_ARRAY(LIST, harts, hart_rows, .of = HSPV_HARTS),
	HSPV_ARRAY(LIST, devices, device_rows, .of = HSPV_DEVICES),
	HSPV_ARRAY(LIST, partitions, partition_rows, .of = HSPV_PARTITIONS),
	HSPV_COUNTED(map, map_count, HSPV_MANY, area_rows),

	HSPV_RANGE(plic.range),
	HSPV_VALUE(plic.source_count, .limit = HSPV_MAX_SOURCES, .defines = HSPV_SOURCES),
	HSPV_COUNTED(plic.context_owners, plic.context_count, HSPV_NO_CONTEXT,
		     HSPV_NUMBERS(uint8_t, .of = HSPV_PARTITIONS, .special = HSPV_FIRMWARE)),

	HSPV_ANY(console.base),
	HSPV_ANY(console.baud),
	HSPV_UP_TO(console.kind, HSPV_UART_OTHER),
	HSPV_ANY(console.shift),
	HSPV_ANY(console.width),
	HSPV_OWNER(console.reader, HSPV_FIRMWARE),

	HSPV_RANGE(guard.page),
	HSPV_COUNTED(guard.fields, guard.field_count, HSPV_MANY, field_rows),
	HSPV_COUNTED(settings, setting_count, HSPV_MANY, setting_rows),
	{ 0 },
};

const struct hspv_section hspv_core_section = {
	.name = "core", .rows = plan_rows, .check = hspv_check_core, .match = hspv_match_core
};
