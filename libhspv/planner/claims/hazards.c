/* SPDX-License-Identifier: BSD-2-Clause */
/* Warns of what the hardware cannot isolate: unfiltered DMA, ways to reset, and TLB broadcasts. */
#include "planner/claims/claims.h"

/* Whether any register of @device lies in an area of @partition, which need not own it. */
static bool reaches(const struct hspv_partition *partition, const struct hspv_device *device)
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

/* @node resets the machine by means of the device @through, which may be itself, or NULL. */
static void warn_of_reset_path(struct hspv_planner *p, struct hspv_node *node,
			       const struct hspv_node *through)
{
	const struct hspv_device *device = through ? hspv_device_of(p, through) : NULL;

	if (!through || !through->owned || through->reset)
		return;
	/* A shared region lets others than its owner reach the device. */
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
		if (!p->plan->partitions[owner].system_reset_allowed &&
		    (owner == through->owner ||
		     (device && reaches(&p->plan->partitions[owner], device))))
			hspv_diagnose(p, HSPV_RESET_PATH, node, "",
				      "not isolated: through it %s can reset or power off every "
				      "partition",
				      hspv_owner_name(p->plan, owner));
}

void hspv_warn_of_hazards(struct hspv_planner *p)
{
	/* A filter confines a master to its owner's RAM, which is foreign to any other user. */
	hspv_for_each(device, p->plan->devices, p->plan->device_count)
		for (uint8_t owner = 0; device->dma && owner < p->plan->partition_count; owner++)
			if (reaches(&p->plan->partitions[owner], device) &&
			    (!device->filtered ||
			     (device->owner != owner && device->owner != HSPV_NOBODY)))
				hspv_diagnose_at(p, HSPV_DMA_UNCONFINED, device->path, "",
						 "not isolated: no filter confines its DMA, so %s "
						 "can reach all memory",
						 hspv_owner_name(p->plan, owner));
	/* The firmware turns a C910's broadcasts off, but not those of other T-Head cores. */
	for (uint32_t i = 0; i < p->plan->hart_count && p->plan->partition_count > 1; i++)
		if (p->plan->harts[i].owner != HSPV_NOBODY && !p->plan->harts[i].broadcasts &&
		    hspv_node_compatible(p->hart_nodes[i], "thead,*"))
			hspv_diagnose(
				p, HSPV_BROADCAST, p->hart_nodes[i], "compatible",
				"not isolated: this core may send its TLB flushes to all harts");
	if (p->plan->emulated &&
	    (p->plan->cache.usable || (p->plan->soc && p->plan->soc->dma_filter)))
		hspv_diagnose(p, HSPV_EMULATED, p->config, "hspv,emulated",
			      "not isolated: way masks and MPU windows that read as zero are "
			      "accepted, and confine nothing");
	hspv_for_each_node(node, &p->tree) {
		if (hspv_matches(node->name, "watchdog* wdt* pmic*"))
			warn_of_reset_path(p, node, node);
		else if (!hspv_is_kept(p, hspv_prop(node, "gpios")))
			warn_of_reset_path(p, node, hspv_reset_target(p, node));
	}
}
