/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * On the HiFive boards a GPIO resets or powers off the machine. If a partition that may not do that
 * got the GPIO controller without asking for it, the firmware mediates it and keeps those pins.
 */
#include "drivers/shared/plan.h"
#include "drivers/sifive/sifive.h"

#define GPIO_SIZE 0x1000U
#define GPIO_ACTIVE_LOW 1U /* In the second cell of a specifier. */

/* False if a region or a listed device exposes @registers: that stays direct, with a warning. */
static bool can_mediate(const struct hspv_planner *p, struct hspv_range registers)
{
	hspv_for_each_exposing(area, p, registers)
		if (!area->mediated && (!area->device || area->device->need <= HSPV_NEED_LISTED))
			return false;
	return true;
}

/* True if @controller is now mediated. The plan has room for one, and these SoCs have no more. */
static bool mediate(struct hspv_planner *p, const struct hspv_node *controller)
{
	const struct hspv_device *device = hspv_device_of(p, controller);
	struct hspv_partition *partition;
	struct hspv_range registers;

	if (!device || !device->window_count || !hspv_is_partition(device->owner) ||
	    controller->asked || !hspv_node_compatible(controller, "sifive,gpio0"))
		return false;
	partition = &p->plan->partitions[device->owner];
	registers = (struct hspv_range){ device->windows->base, device->windows->base + GPIO_SIZE };
	if (!hspv_range_empty(p->plan->guard.page))
		return p->plan->guard.page.base == registers.base;
	if (partition->system_reset_allowed || !can_mediate(p, registers))
		return false;
	hspv_for_each(area, partition->areas, partition->area_count)
		area->mediated = area->mediated || hspv_exposes(p, area, registers);
	p->plan->guard.page = registers;
	return true;
}

static void plan_reset_pins(struct hspv_planner *p)
{
	HSPV_LIST(struct hspv_setting) pins = { 0 };

	hspv_for_each_node(node, &p->tree) {
		const struct hspv_node *controller = hspv_reset_target(p, node);
		const struct hspv_prop *gpios = hspv_prop(node, "gpios");

		/* A controller has 32 pins, and the bound keeps a trap short. */
		if (!controller || hspv_prop_cells(gpios) != 3 || hspv_prop_cell(gpios, 1) >= 32 ||
		    pins.count == 32 || !mediate(p, controller))
			continue;
		*hspv_append(p->arena, &pins) = (struct hspv_setting){
			.address = (uint32_t)p->plan->guard.page.base,
			.kept = UINT32_C(1) << hspv_prop_cell(gpios, 1),
			.value = (hspv_prop_cell(gpios, 2) & GPIO_ACTIVE_LOW ? HSPV_PIN_ACTIVE_LOW
									     : 0) |
				 (hspv_node_compatible(node, "gpio-poweroff") ? HSPV_PIN_POWERS_OFF
									      : 0),
		};
		*hspv_append(p->arena, &p->kept_references) = gpios;
	}
	p->plan->settings = pins.at;
	p->plan->setting_count = pins.count;
}

const struct hspv_soc_driver hspv_fu540_driver = { HSPV_PLANNING(plan_reset_pins),
						   &hspv_fu540_ops };
const struct hspv_soc_driver hspv_fu740_driver = { HSPV_PLANNING(plan_reset_pins),
						   &hspv_fu740_ops };
