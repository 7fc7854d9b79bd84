/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Follows each device's references to the JH7110's clock and pin controllers. One partition may
 * have a controller while others have devices behind it. The firmware then "keeps" those devices'
 * bits: no mediated store changes them, and it sets them up at boot.
 */
#include "drivers/jh7110/plan.h"

#define POWER_CONTROLLER 0x17030000U

void hspv_jh7110_keep(struct jh7110_planner *j, uint32_t address, uint32_t kept, uint32_t mask,
		      uint32_t value)
{
	mask = j->set ? mask : 0;
	/* What is only kept has no order, so it joins an earlier setting of that register. */
	hspv_for_each(setting, j->settings.at, mask ? 0 : j->settings.count) {
		if (setting->address == address) {
			setting->kept |= kept;
			return;
		}
	}
	*hspv_append(j->p->arena, &j->settings) =
		(struct hspv_setting){ address, kept, mask, value & mask, false };
}

/* Mediates the devices in hspv_plan.guard.page, and warns of every other way to these registers. */
static struct jh7110_block mediate_block(struct hspv_planner *p, uint32_t base, uint32_t size)
{
	struct hspv_range range = { base, base + size };
	struct jh7110_block block = { 0 };

	hspv_for_each_exposing(area, p, range) {
		block.holders |= hspv_owner_bit(area->owner);
		if (area->device && area->device->need != HSPV_NEED_DIRECT &&
		    hspv_range_has(p->plan->guard.page, base)) {
			area->mediated = true;
		} else if (area->rights & HSPV_W) {
			block.direct |= hspv_owner_bit(area->owner);
			hspv_diagnose_at(p, HSPV_SHARED_CONTROL, area->name,
					 area->device ? "reg" : "base",
					 "not isolated: %s writes the registers at 0x%x directly, "
					 "and they control every partition's harts or devices",
					 hspv_owner_name(p->plan, area->owner), base);
		}
	}
	return block;
}

/* Whether @node, which may be NULL, is the device whose registers start at @base. */
static bool is_block(struct hspv_planner *p, const struct hspv_node *node, uint32_t base)
{
	const struct hspv_device *device = node ? hspv_device_of(p, node) : NULL;

	return device && device->window_count && device->windows->base == base;
}

/* Whether only the node's owner reaches @block, and so sets it up itself. */
static bool is_own(const struct jh7110_planner *j, const struct jh7110_block *block)
{
	return block->holders && block->holders == hspv_owner_bit(j->owner);
}

/*
 * Keeps what the node's @property asks of @block. True if that is all that it asks of other owners'
 * controllers.
 */
static bool follow(struct jh7110_planner *j, const char *property, const struct jh7110_block *block)
{
	struct hspv_reference at = { .prop = hspv_prop(j->node, property),
				     .kind = hspv_reference_kind(property) };
	bool kept = true;

	while (hspv_reference_next(&j->p->tree, &at)) {
		bool numbered = at.next == at.first + 2 && at.next <= hspv_prop_cells(at.prop);
		uint32_t id = numbered ? hspv_prop_cell(at.prop, at.first + 1) : UINT32_MAX;

		if (block == &j->pins && is_block(j->p, at.target->parent, JH7110_PINS))
			kept &= hspv_jh7110_keep_pins(j, at.target);
		else if (block == &j->clocks && is_block(j->p, at.target, JH7110_CLOCKS))
			kept &= at.kind->supply == HSPV_SUPPLY_CLOCK
					? hspv_jh7110_keep_clock(j, id)
					: hspv_jh7110_keep_reset(j, id);
		else if (at.target->owned && at.target->owner != j->owner)
			kept = false;
	}
	/* The reference is safe only if no other partition writes the block directly. */
	if (kept && j->set && at.prop && !(block->direct & ~hspv_owner_bit(j->owner)))
		*hspv_append(j->p->arena, &j->p->kept_references) = at.prop;
	return kept;
}

/*
 * True if the firmware keeps the node's clocks and resets. Those of the firmware's UART are kept
 * whoever has that UART, and run already.
 */
static bool plan_clocks(struct jh7110_planner *j)
{
	j->set = hspv_is_partition(j->owner) && !is_own(j, &j->clocks);
	if (!j->set && j->node != j->p->console)
		return true;
	if (j->set && hspv_prop(j->node, "assigned-clocks"))
		hspv_diagnose(j->p, HSPV_CROSSING, j->node, "assigned-clocks",
			      "the firmware sets no rate, and leaves each divider as it finds "
			      "it" HSPV_REMEDY "set the rate in an earlier boot stage");
	/* A device leaves reset only while its clocks run. */
	if (!hspv_prop(j->node, "clocks"))
		return !hspv_prop(j->node, "resets");
	return follow(j, "clocks", &j->clocks) && follow(j, "resets", &j->clocks);
}

static void plan_device(struct jh7110_planner *j)
{
	bool kept = plan_clocks(j);

	j->keep_pins = !is_own(j, &j->pins);
	j->set = j->keep_pins && hspv_is_partition(j->owner);
	kept &= follow(j, "pinctrl-0", &j->pins) || !j->keep_pins;
	/* A node that is in its owner's tree gets its warning when that tree is pruned. */
	if (!kept && j->owner != j->node->owner)
		hspv_diagnose(
			j->p, HSPV_CROSSING, j->node, "",
			"not isolated: %s has it by a region, and the firmware cannot keep its "
			"clocks, resets or pins",
			hspv_owner_name(j->p->plan, j->owner));
}

/* Who has the device @node: its owner, or if it is disabled, the owner of a region over it. */
static uint8_t user_of(struct hspv_planner *p, const struct hspv_node *node)
{
	const struct hspv_device *device = hspv_device_of(p, node);

	if (node->owner == HSPV_NOBODY && device && device->window_count)
		return (uint8_t)hspv_owner_of(p->plan, device->windows->base);
	return node->owned ? node->owner : HSPV_NOBODY;
}

/*
 * Keeps the GPIO through which the node resets the board, unless the pin controller's owner may do
 * that. A guest that boots with the board's own tree would use the line in place of SBI.
 */
static void plan_reset_line(struct jh7110_planner *j)
{
	const struct hspv_node *controller = hspv_reset_target(j->p, j->node);
	const struct hspv_prop *line = hspv_prop(j->node, "gpios");

	j->set = false;
	if (is_block(j->p, controller, JH7110_PINS) && hspv_prop_cells(line) > 1 &&
	    hspv_is_partition(controller->owner) &&
	    !j->p->plan->partitions[controller->owner].system_reset_allowed &&
	    hspv_jh7110_keep_gpio(j, hspv_prop_cell(line, 1)) && !j->pins.direct)
		*hspv_append(j->p->arena, &j->p->kept_references) = line;
}

/* Warns of what the owner of @node can do to all partitions, and the firmware does not filter. */
static void warn_of_unfiltered(struct hspv_planner *p, struct hspv_node *node)
{
	const struct hspv_partition *owner = &p->plan->partitions[node->owner];

	if (is_block(p, node, JH7110_CLOCKS) || is_block(p, node, JH7110_SYSCON))
		hspv_diagnose(p, HSPV_SHARED_CONTROL, node, "",
			      "not isolated: through it %s sets the clock rate of every hart",
			      owner->name);
	if (is_block(p, node, POWER_CONTROLLER) && !owner->system_reset_allowed)
		hspv_diagnose(p, HSPV_RESET_PATH, node, "",
			      "not isolated: through it %s can power off every partition",
			      owner->name);
}

static void plan_settings(struct hspv_planner *p)
{
	struct jh7110_planner *j = hspv_arena_alloc(p->arena, 1, sizeof(*j));

	if (!j || p->plan->partition_count < 2)
		return;
	j->p = p;
	p->plan->guard.page = (struct hspv_range){ JH7110_CLOCKS, JH7110_PINS + JH7110_WINDOW };
	j->clocks = mediate_block(p, JH7110_CLOCKS, JH7110_WINDOW);
	j->pins = mediate_block(p, JH7110_PINS, JH7110_WINDOW);
	(void)mediate_block(p, JH7110_SYSCON, JH7110_WINDOW);
	(void)mediate_block(p, JH7110_PREFETCHERS, JH7110_PREFETCHERS_END - JH7110_PREFETCHERS);
	hspv_for_each_node(node, &p->tree) {
		if (node->role != HSPV_ROLE_OTHER)
			continue;
		j->node = node;
		j->owner = user_of(p, node);
		if (hspv_is_partition(j->owner) || node == p->console)
			plan_device(j);
		if (node->owned && hspv_is_partition(node->owner))
			warn_of_unfiltered(p, node);
		if (node->enabled)
			plan_reset_line(j);
	}
	hspv_jh7110_keep_system(j);
	p->plan->settings = j->settings.at;
	p->plan->setting_count = j->settings.count;
}

const struct hspv_soc_driver hspv_jh7110_driver = { HSPV_PLANNING(plan_settings),
						    &hspv_jh7110_ops };
