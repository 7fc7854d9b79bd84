/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads the links, each a pair of emulated UARTs, and describes each end to its owner. */
#include "features/channels/plan.h"

#define COMPATIBLE "hspv,link"
#define LINK_CLOCK 1843200 /* A 16550's driver needs a clock, but a link has no baud rate. */

static void read_consoles(struct hspv_planner *p, struct hspv_node *node,
			  struct hspv_link_end *ends)
{
	const struct hspv_prop *list = hspv_prop(node, "hspv,console");
	uint32_t consoles = 0;

	for (uint32_t i = 0; i < hspv_prop_cells(list); i++)
		consoles |= hspv_owner_bit(hspv_follow_partition(p, node, list, i));
	hspv_for_each(end, ends, 2)
		end->console = consoles & hspv_owner_bit(end->owner);
	if (consoles & ~(hspv_owner_bit(ends[0].owner) | hspv_owner_bit(ends[1].owner)))
		hspv_diagnose(p, HSPV_BAD_VALUE, node, "hspv,console",
			      "it takes an end of this link" HSPV_REMEDY
			      "name only partitions of hspv,ends");
}

static void plan_links(struct hspv_planner *p)
{
	static const struct hspv_channel_type type = { COMPATIBLE, HSPV_CHANNEL_LINK,
						       HSPV_MAX_LINKS, read_consoles };

	hspv_read_channels(p, &type);
}

static void write_devices(struct hspv_writer *w)
{
	hspv_for_each(end, w->p->plan->link_ends, w->p->plan->link_end_count) {
		if (end->owner != w->owner)
			continue;
		hspv_write_channel(w, end, "serial", "ns16550a");
		hspv_write_u32(w, "clock-frequency", LINK_CLOCK);
		hspv_write_bytes(w, "no-loopback-test", "", 0);
		hspv_write_string(w, "hspv,link", end->name);
		hspv_write_end(w);
	}
}

static void write_path(struct hspv_writer *w, const char *property, const struct hspv_link_end *end)
{
	HSPV_TEXT(path, 32);

	hspv_text_add(&path, "/serial@%lx", end->base);
	hspv_write_string(w, property, path.at);
}

/*
 * Each end gets the first free alias from serial1 on, which fixes its number in the guest. An alias
 * of the board is free if the guest's tree lacks it.
 */
static void write_aliases(struct hspv_writer *w)
{
	const struct hspv_node *aliases = hspv_tree_find(&w->p->tree, "/aliases");
	bool new_node = !aliases && w->p->plan->link_end_count;
	unsigned int number = 0;
	HSPV_TEXT(name, 24);

	if (new_node)
		hspv_write_begin(w, "aliases");
	hspv_for_each(end, w->p->plan->link_ends, w->p->plan->link_end_count) {
		const struct hspv_prop *taken;

		if (end->owner != w->owner)
			continue;
		do {
			name.length = 0;
			hspv_text_add(&name, "serial%u", ++number);
			taken = hspv_prop(aliases, name.at);
		} while (taken && !(taken->hidden & w->bit));
		write_path(w, name.at, end);
	}
	if (new_node)
		hspv_write_end(w);
}

/* Of several links that are a partition's console, the first becomes its `stdout-path`. */
static void write_stdout(struct hspv_writer *w)
{
	hspv_for_each(end, w->p->plan->link_ends, w->p->plan->link_end_count) {
		if (end->owner == w->owner && end->console && !w->has_stdout) {
			write_path(w, "stdout-path", end);
			w->has_stdout = true;
		}
	}
}

static const struct hspv_property properties[] = {
	{ "hspv,ends", HSPV_CELLS, HSPV_ON_OWN_NODE },
	{ "hspv,addresses", HSPV_CELLS, HSPV_ON_OWN_NODE },
	{ "hspv,sources", HSPV_CELLS, HSPV_ON_OWN_NODE },
	{ "hspv,console", HSPV_CELLS, HSPV_ON_OWN_NODE },
	{ "", 0, 0 },
};

const struct hspv_plan_ops hspv_links_plan = {
	.compatible = COMPATIBLE,
	.properties = properties,
	.stage[HSPV_PHASE_ROUTE] = plan_links,
	.write = { write_devices, write_aliases, write_stdout },
};
