/* SPDX-License-Identifier: BSD-2-Clause */
/* The commands that only show what the library made. */
#include "board.h"
#include "tool.h"

/* The firmware's copy of a tree also holds what boot loaders add: seeds, bootargs, addresses. */
#define TREE_MARGIN (16 * KIB)

int command_check(struct system *system, FILE *out)
{
	int status = system_check(system);
	unsigned int count = system->plan.partition_count;

	if (system->outcome == HSPV_ACCEPTED)
		fprintf(out, "accepted: %u partition%s\n", count, count == 1 ? "" : "s");
	return status;
}

int command_dtb(struct system *system, FILE *out)
{
	const struct options *options = system->options;
	int status;

	if (output_is_terminal(options->output))
		die("a DTB is not written to a terminal; give -o FILE, or pipe it to dtc");
	status = system_check(system);
	if (status)
		return status;
	if (options->partition) {
		const struct hspv_partition *partition =
			system_partition(system, options->partition);

		fwrite(partition->tree, 1, partition->tree_size, out);
	} else {
		fwrite(system->tree.data, 1, system->tree.size, out);
	}
	return EXIT_SUCCESS;
}

int command_plan(struct system *system, FILE *out)
{
	int status = system_check(system);

	if (status)
		return status;
	if (system->options->json)
		plan_write_json(system, out);
	else if (system->options->svg)
		plan_write_svg(system, out);
	else
		plan_write_text(system, out);
	return EXIT_SUCCESS;
}

uint32_t nmi_event(const struct hspv_partition *partition, uint32_t source)
{
	for (uint32_t i = 0; i < partition->nmi_count; i++)
		if (partition->nmi_sources[i] == source)
			return HSPV_EVENT_FIRST_DEVICE + i;
	return 0;
}

const char *rights_name(unsigned int rights)
{
	static const char names[][4] = { "---", "r--", "-w-", "rw-", "--x", "r-x", "-wx", "rwx" };

	return names[rights & HSPV_RWX];
}

struct hspv_range tree_room(const struct hspv_partition *partition)
{
	struct hspv_range tree = partition->tree_slot;

	if (!hspv_range_empty(tree)) {
		uint64_t room = tree.base - hspv_partition_area(partition, tree.base)->range.base;

		tree.base -= room < TREE_MARGIN ? room : TREE_MARGIN;
	}
	return tree;
}

const char *link_peer(const struct hspv_plan *plan, uint32_t end)
{
	return hspv_owner_name(plan, plan->link_ends[end ^ 1].owner);
}

uint32_t device_sources(const struct hspv_device *device, uint16_t sources[HSPV_MAX_SOURCES])
{
	bool has[HSPV_MAX_SOURCES] = { 0 };
	uint32_t count = 0;

	for (uint32_t i = 0; i < device->source_count; i++)
		has[device->sources[i]] = true;
	for (uint16_t source = 0; source < HSPV_MAX_SOURCES; source++)
		if (has[source])
			sources[count++] = source;
	return count;
}
