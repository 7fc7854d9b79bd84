/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads the links, each a pair of emulated UARTs, and describes each end to its owner. */
#include "features/links/plan.h"

#include "planner/dtb/writer.h"

#define COMPATIBLE "hspv,link"
#define LINK_CLOCK 1843200 /* A 16550's driver needs a clock, but a link has no baud rate. */

/* The partitions whose console is the link @node. Both that and @ends are bitmaps. */
static uint32_t read_consoles(struct hspv_planner *p, struct hspv_node *node, uint32_t ends)
{
	const struct hspv_prop *list = hspv_prop(node, "hspv,console");
	uint32_t consoles = 0;

	for (uint32_t i = 0; i < hspv_prop_cells(list); i++)
		consoles |= hspv_owner_bit(hspv_follow_partition(p, node, list, i));
	if (consoles & ~ends)
		hspv_diagnose(p, HSPV_BAD_VALUE, node, "hspv,console",
			      "it takes an end of this link" HSPV_REMEDY
			      "name only partitions of hspv,ends");
	return consoles;
}

/*
 * No PMP allows the firmware's own addresses, so they can stand for devices. The links lie in its
 * last page but one, below the control page.
 */
static void add_link(struct hspv_planner *p, struct hspv_node *node, struct hspv_link_end *list)
{
	const struct hspv_prop *ends = hspv_prop(node, "hspv,ends");
	uint64_t base = p->plan->firmware.end - 2 * HSPV_PAGE_SIZE +
			HSPV_LINK_SIZE * (p->plan->link_end_count / 2);
	uint8_t owners[2];
	uint32_t consoles;

	if (hspv_prop_cells(ends) != 2) {
		hspv_diagnose(p, ends ? HSPV_BAD_VALUE : HSPV_MISSING, node, "hspv,ends",
			      "a link joins two partitions" HSPV_REMEDY
			      "name both, as in hspv,ends = <&rt &linux>");
		return;
	}
	owners[0] = hspv_follow_partition(p, node, ends, 0);
	owners[1] = hspv_follow_partition(p, node, ends, 1);
	if (owners[0] == HSPV_NOBODY || owners[1] == HSPV_NOBODY)
		return;
	if (owners[0] == owners[1])
		hspv_diagnose(p, HSPV_BAD_VALUE, node, ends->name,
			      "a link joins two different partitions" HSPV_REMEDY
			      "name another for one end");
	if (p->plan->link_end_count == 2 * HSPV_MAX_LINKS) {
		hspv_diagnose(p, HSPV_LIMIT, node, "", "there are more than %u links",
			      HSPV_MAX_LINKS);
		return;
	}
	consoles = read_consoles(p, node, hspv_owner_bit(owners[0]) | hspv_owner_bit(owners[1]));
	hspv_for_each(owner, owners, 2)
		list[p->plan->link_end_count++] = (struct hspv_link_end){
			.base = base,
			.name = hspv_base_name(hspv_path(p, node)),
			.owner = *owner,
			.console = consoles & hspv_owner_bit(*owner),
		};
	hspv_place_link(p, node, &list[p->plan->link_end_count - 2]);
}

/* An end's name is the last part of its node's one copy of its path. */
static struct hspv_node *node_of(struct hspv_planner *p, const struct hspv_link_end *end)
{
	hspv_for_each_child(node, p->config)
		if (node->path && hspv_base_name(node->path) == end->name)
			return node;
	return p->config;
}

static void plan_links(struct hspv_planner *p)
{
	struct hspv_link_end *list = NULL;

	hspv_for_each_child(node, p->config) {
		if (!hspv_node_compatible(node, COMPATIBLE))
			continue;
		list = list ? list : hspv_arena_alloc(p->arena, HSPV_MAX_LINKS, 2 * sizeof(*list));
		p->plan->link_ends = list;
		if (list)
			add_link(p, node, list);
	}
	/* Only now, so that no link is given a number that a later one asks for. */
	hspv_for_each(end, list, list ? p->plan->link_end_count : 0) {
		struct hspv_node *node = node_of(p, end);

		if (hspv_prop(node, "hspv,sources"))
			continue;
		end->source = hspv_take_virtual_source(p, end->owner, 0);
		if (!end->source)
			hspv_diagnose(p, HSPV_LIMIT, node, "",
				      "the PLIC has no unused source for this link" HSPV_REMEDY
				      "remove it, or delete the node of an unused device");
	}
}

static void check_links(struct hspv_planner *p)
{
	hspv_for_each(end, p->plan->link_ends, p->plan->link_end_count)
		hspv_check_link_end(p, node_of(p, end), end);
}

static void write_devices(struct hspv_writer *w)
{
	hspv_for_each(end, w->p->plan->link_ends, w->p->plan->link_end_count) {
		if (end->owner != w->owner)
			continue;
		hspv_write_range(w, w->p->tree.root, "serial",
				 (struct hspv_range){ end->base, end->base + HSPV_LINK_SIZE });
		hspv_write_string(w, "compatible", "ns16550a");
		w->p->irqchip->write_interrupt(w, end->source);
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
	{ "hspv,console", HSPV_CELLS, HSPV_ON_OWN_NODE },
	{ "hspv,addresses", HSPV_CELLS, HSPV_ON_OWN_NODE },
	{ "hspv,sources", HSPV_CELLS, HSPV_ON_OWN_NODE },
	{ "", 0, 0 },
};

const struct hspv_plan_ops hspv_links_plan = {
	.compatible = COMPATIBLE,
	.properties = properties,
	.stage[HSPV_PHASE_ROUTE] = plan_links,
	.stage[HSPV_PHASE_CHECK] = check_links,
	.write = { write_devices, write_aliases, write_stdout },
};
