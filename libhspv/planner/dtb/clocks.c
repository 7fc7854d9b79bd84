/* SPDX-License-Identifier: BSD-2-Clause */
/* Replaces a foreign clock by a fixed one, where the tree tells its rate. */
#include <libfdt.h>

#include "planner/dtb/dtb.h"

/* Whether two entries have the same phandle and specifier. */
static bool same_clock(const struct hspv_reference *a, const struct hspv_reference *b)
{
	return a->next - a->first == b->next - b->first && a->next <= hspv_prop_cells(a->prop) &&
	       b->next <= hspv_prop_cells(b->prop) &&
	       !__builtin_memcmp(a->prop->data + 4UL * a->first, b->prop->data + 4UL * b->first,
				 4UL * (a->next - a->first));
}

/* The rate that the `assigned-clock-rates` of @node gives @clock, or 0. */
static uint32_t assigned_rate(struct hspv_planner *p, const struct hspv_node *node,
			      const struct hspv_reference *clock)
{
	const struct hspv_prop *rates = hspv_prop(node, "assigned-clock-rates");
	struct hspv_reference at = { .prop = hspv_prop(node, "assigned-clocks"),
				     .kind = clock->kind };

	for (uint32_t i = 0, end = 0;
	     i < hspv_prop_cells(rates) && hspv_reference_next(&p->tree, &at); i++, end = at.next) {
		i += at.first - end; /* Place holders have a rate too. */
		if (i < hspv_prop_cells(rates) && same_clock(&at, clock))
			return hspv_prop_cell(rates, i);
	}
	return 0;
}

/* The rate of @clock, an entry in the `clocks` of @node, or 0 if the tree does not tell it. */
static uint32_t rate_of(struct hspv_planner *p, const struct hspv_node *node,
			const struct hspv_reference *clock)
{
	uint32_t rate = assigned_rate(p, node, clock);

	if (!rate)
		rate = assigned_rate(p, clock->target, clock);
	if (!rate && hspv_node_compatible(clock->target, "fixed-clock"))
		rate = hspv_node_u32(clock->target, "clock-frequency", 0);
	/* On a UART this is its input clock; on an I2C or SPI controller it is the bus's. */
	if (!rate && hspv_matches(node->name, "serial* uart*"))
		rate = hspv_node_u32(node, "clock-frequency", 0);
	return rate;
}

bool hspv_fix_clocks(struct hspv_planner *p, const struct hspv_node *node, struct hspv_prop *clocks)
{
	struct hspv_reference at = { .prop = clocks, .kind = hspv_reference_kind(clocks->name) };
	fdt32_t *cells = hspv_arena_alloc(p->arena, hspv_prop_cells(clocks), sizeof(*cells));
	uint32_t count = 0, made = p->clocks.count;

	while (cells && hspv_reference_next(&p->tree, &at) && at.next <= hspv_prop_cells(clocks)) {
		/* A new clock gets a phandle above all of the tree's. */
		uint64_t phandle =
			p->tree.phandles.at[p->tree.phandles.count - 1].value + 1 + p->clocks.count;
		uint32_t rate;

		if (at.target->visible & hspv_owner_bit(node->owner)) {
			for (uint32_t i = at.first; i < at.next; i++)
				cells[count++] = cpu_to_fdt32(hspv_prop_cell(clocks, i));
			continue;
		}
		rate = rate_of(p, node, &at);
		if (!rate || phandle > FDT_MAX_PHANDLE) {
			p->clocks.count = made;
			return false;
		}
		*hspv_append(p->arena, &p->clocks) =
			(struct hspv_fixed_clock){ (uint32_t)phandle, rate, node->owner };
		cells[count++] = cpu_to_fdt32((uint32_t)phandle);
	}
	clocks->data = (const uint8_t *)cells;
	clocks->size = 4 * count;
	return count;
}
