/* SPDX-License-Identifier: BSD-2-Clause */
/* M-mode guests in a sealed plan, and that their tables and stubs stay within their memory. */
#include "sealed/section.h"

#include "features/machine_mode/tables.h"

#define HSPV_IN struct hspv_mapping
static const struct hspv_row mapping_rows[] = {
	HSPV_RANGE(range), HSPV_ANY(target), HSPV_UP_TO(rights, HSPV_RWX), { 0 }
};

#undef HSPV_IN
#define HSPV_IN struct hspv_machine_mode
static const struct hspv_row machine_rows[] = {
	HSPV_RANGE(code.range),
	HSPV_ANY(code.target),
	HSPV_UP_TO(code.rights, HSPV_RWX),
	HSPV_BOOL(patches),
	HSPV_RANGE(memory),
	HSPV_RANGE(stubs),
	HSPV_COUNTED(mappings, mapping_count, HSPV_MAX_MAPPINGS, mapping_rows),
	HSPV_COUNTED(tables, table_count, HSPV_MAX_MAPPINGS, hspv_range_rows),
	HSPV_RANGE(msip),
	HSPV_RANGE(mtimecmp),
	HSPV_ANY(mtime),
	HSPV_ANY(first_id),
	{ 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_partition
static const struct hspv_row partition_rows[] = {
	HSPV_ARRAY(OPTIONAL, machine, machine_rows, .limit = 1), { 0 }
};

static const struct hspv_row rows[] = { HSPV_EACH_PARTITION(partition_rows), { 0 } };

/* The firmware writes its memory, which is at the top of its own, and patches its code. */
static bool check_guest(const struct hspv_plan *plan, const struct hspv_partition *partition)
{
	const struct hspv_machine_mode *machine = partition->machine;
	struct hspv_range top = { plan->firmware.end - plan->seal->firmware_top,
				  plan->firmware.end };
	uint64_t size = machine->table_count * HSPV_PAGE_SIZE;

	hspv_for_each(table, machine->tables, machine->table_count)
		if (!hspv_is_table_range(*table))
			return false;
	hspv_for_each(hart, plan->harts, plan->hart_count)
		size += hart->owner == partition - plan->partitions ? HSPV_STUBS_SIZE : 0;
	return !partition->paging && !plan->aia && hspv_range_contains(top, machine->memory) &&
	       (machine->memory.base | machine->code.target) % HSPV_PAGE_SIZE == 0 &&
	       size <= hspv_range_size(machine->memory) &&
	       hspv_range_size(machine->code.range) >= HSPV_PAGE_SIZE;
}

static bool check(const struct hspv_plan *plan)
{
	hspv_for_each(partition, plan->partitions, plan->partition_count)
		if (partition->machine && !check_guest(plan, partition))
			return false;
	return true;
}

const struct hspv_section hspv_machine_mode_section = { .name = "machine_mode",
							.rows = rows,
							.check = check };
