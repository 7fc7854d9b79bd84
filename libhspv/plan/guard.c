/* SPDX-License-Identifier: BSD-2-Clause */
/* A page of registers that serves several partitions' devices, and is mediated bit by bit. */
#include "plan/planner.h"
#include "soc/driver.h"

static uint8_t owner_at(struct hspv_planner *p, uint64_t address)
{
	hspv_for_each(device, p->plan->devices, p->plan->device_count)
		if (hspv_is_partition(device->owner) && hspv_is_at(p, device, address))
			return device->owner;
	return (uint8_t)hspv_owner_of(p->plan, address);
}

bool hspv_exposes(const struct hspv_planner *p, const struct hspv_area *area,
		  struct hspv_range range)
{
	return hspv_range_overlaps(hspv_round_out(area->range, p->plan->granule), range);
}

void hspv_plan_guard(struct hspv_planner *p)
{
	const struct hspv_soc_guard *table = p->plan->soc ? p->plan->soc->guard : NULL;
	HSPV_LIST(struct hspv_field) fields = { 0 };
	uint32_t holders = 0;

	if (hspv_driver_of(p->plan)) {
		hspv_driver_of(p->plan)->plan_settings(p);
		return;
	}
	if (!table)
		return;
	p->plan->guard.page = table->page;
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++) {
		const struct hspv_partition *partition = &p->plan->partitions[owner];

		hspv_for_each(area, partition->areas, partition->area_count) {
			if (!hspv_exposes(p, area, table->page))
				continue;
			if (!area->device || area->device->need == HSPV_NEED_DIRECT)
				hspv_say_at(p,
					    area->device ? HSPV_NOT_DIRECT : HSPV_FIRMWARE_OVERLAP,
					    area->name, area->device ? "reg" : "base",
					    "the page at 0x%lx serves every partition and the "
					    "firmware, so it can only be had as a mediated "
					    "device" HSPV_REMEDY "%s",
					    table->page.base,
					    area->device ? "move it from hspv,direct-devices to "
							   "possible-devices"
							 : "keep the region off that page, and "
							   "list the device in possible-devices");
			area->mediated = area->device != NULL;
			holders |= hspv_owner_bit(owner);
		}
	}
	for (const struct hspv_soc_field *field = table->fields; field->mask; field++) {
		uint8_t owner = owner_at(p, field->device);

		if (hspv_is_partition(owner))
			*hspv_append(p->arena, &fields) = (struct hspv_field){
				.mask = field->mask,
				.running = field->running,
				.offset = field->offset,
				.owner = owner,
				.preset = !(holders & hspv_owner_bit(owner)),
			};
	}
	p->plan->guard.fields = fields.at;
	p->plan->guard.field_count = fields.count;
}

bool hspv_is_guarded(struct hspv_planner *p, const struct hspv_node *node)
{
	const struct hspv_device *device = hspv_device_of(p, node);

	return device && device->window_count && !hspv_driver_of(p->plan) &&
	       hspv_range_overlaps(*device->windows, p->plan->guard.page);
}

bool hspv_is_kept(const struct hspv_planner *p, const struct hspv_prop *link)
{
	hspv_for_each(kept, p->kept_links.at, p->kept_links.count)
		if (*kept == link)
			return true;
	return false;
}
