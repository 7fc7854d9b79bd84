/* SPDX-License-Identifier: BSD-2-Clause */
/* Plans a shared controller: by its driver, or else by the fields in the SoC's table. */
#include "drivers/shared/plan.h"

/* Who has the device at @address: by its node, at any alias, or else by a region. */
static uint8_t owner_at(struct hspv_planner *p, uint64_t address)
{
	hspv_for_each(device, p->plan->devices, p->plan->device_count)
		if (hspv_is_partition(device->owner) && hspv_is_at(p, device, address))
			return device->owner;
	return (uint8_t)hspv_owner_of(p->plan, address);
}

/* Mediates the table's page, and gives each field to the owner of the device that it controls. */
static void plan_fields(struct hspv_planner *p, const struct hspv_soc_guard *table)
{
	HSPV_LIST(struct hspv_field) fields = { 0 };
	uint32_t holders = hspv_mediate_page(p, table->page);

	for (uint32_t i = 0; i < p->plan->device_count; i++)
		p->device_nodes[i]->filtered =
			p->plan->devices[i].window_count &&
			hspv_range_overlaps(*p->plan->devices[i].windows, table->page);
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
	p->plan->guard = (struct hspv_guard){ table->page, fields.at, fields.count };
}

static void plan_controller(struct hspv_planner *p)
{
	const struct hspv_soc *soc = p->plan->soc;

	if (soc && soc->driver) {
		p->plan->shared = soc->driver->ops;
		soc->driver->plan(p);
	} else if (soc && soc->guard) {
		plan_fields(p, soc->guard);
	}
}

const struct hspv_plan_ops hspv_shared_plan = { .stage[HSPV_PHASE_CHECK] = plan_controller };
