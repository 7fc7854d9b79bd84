/* SPDX-License-Identifier: BSD-2-Clause */
/* Warns of what the hardware cannot isolate. */
#include <libfdt.h>

#include "plan/planner.h"

static void warn_of_reset_path(struct hspv_planner *p, struct hspv_node *node,
			       const struct hspv_node *through)
{
	if (through && through->owned && hspv_is_partition(through->owner) &&
	    !p->plan->partitions[through->owner].system_reset_allowed && !through->reset)
		hspv_say(p, HSPV_RESET_PATH, node, "",
			 "not isolated: through it %s can reset or power off every partition",
			 hspv_owner_name(p->plan, through->owner));
}

static void note_reserved(struct hspv_planner *p, struct hspv_range range)
{
	if (p->reserved.count < HSPV_MAX_REGIONS)
		hspv_set_add(p->arena, &p->reserved, range);
}

static void read_reservation_block(struct hspv_planner *p)
{
	for (int i = 0, count = fdt_num_mem_rsv(p->tree.blob); i < count; i++) {
		struct hspv_range range;
		uint64_t base, size;

		if (!fdt_get_mem_rsv(p->tree.blob, i, &base, &size) &&
		    hspv_range_make(&range, base, size))
			note_reserved(p, range);
	}
}

static void check_reservation(struct hspv_planner *p, struct hspv_node *node)
{
	struct hspv_resources found = { 0 };

	(void)hspv_node_windows(&p->tree, node, &found);
	hspv_for_each(window, found.windows.at, found.windows.count) {
		note_reserved(p, *window);
		hspv_for_each(region, p->regions.at, p->regions.count)
			if (region->users && hspv_range_overlaps(region->range, *window))
				hspv_say(p, HSPV_RESERVED_MEMORY, region->node, "base",
					 "it overlaps %s, which the board reserves",
					 hspv_path(p, node));
	}
}

bool hspv_reaches(const struct hspv_partition *partition, const struct hspv_device *device)
{
	const struct hspv_area *areas = partition->areas;

	hspv_for_each(window, device->windows, device->window_count) {
		uint32_t count =
			hspv_rank(areas, partition->area_count, sizeof(*areas), window->end - 1);

		if (count && areas[count - 1].range.end > window->base)
			return true;
	}
	return false;
}

void hspv_warn_of_hazards(struct hspv_planner *p)
{
	read_reservation_block(p);
	hspv_for_each(device, p->plan->devices, p->plan->device_count)
		for (uint8_t owner = 0; device->dma && owner < p->plan->partition_count; owner++)
			if (hspv_reaches(&p->plan->partitions[owner], device))
				hspv_say_at(p, HSPV_DMA_UNCONFINED, device->path, "",
					    "not isolated: no filter confines its DMA, so %s can "
					    "reach all memory",
					    hspv_owner_name(p->plan, owner));
	hspv_for_each_node(node, &p->tree) {
		if (node->role == HSPV_ROLE_RESERVED && hspv_node_okay(node))
			check_reservation(p, node);
		else if (hspv_matches(node->name, "watchdog* wdt* pmic*"))
			warn_of_reset_path(p, node, node);
		else
			warn_of_reset_path(p, node, hspv_reset_target(p, node));
	}
}
