/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A channel is a pair of emulated devices, one in each of two partitions: a link, a network or a
 * doorbell. This file gives each end its owner, its address and its interrupt.
 */
#include "features/channels/plan.h"

#define ENDS "hspv,ends"

static bool read_owners(struct hspv_planner *p, struct hspv_node *node, const char *kind,
			uint8_t owners[2])
{
	const struct hspv_prop *ends = hspv_prop(node, ENDS);

	if (hspv_prop_cells(ends) != 2) {
		hspv_diagnose(p, ends ? HSPV_BAD_VALUE : HSPV_MISSING, node, ENDS,
			      "a %s joins two partitions" HSPV_REMEDY
			      "name both, as in hspv,ends = <&rt &linux>",
			      kind);
		return false;
	}
	owners[0] = hspv_follow_partition(p, node, ends, 0);
	owners[1] = hspv_follow_partition(p, node, ends, 1);
	if (owners[0] == HSPV_NOBODY || owners[1] == HSPV_NOBODY)
		return false;
	if (owners[0] == owners[1])
		hspv_diagnose(p, HSPV_BAD_VALUE, node, ENDS,
			      "a %s joins two different partitions" HSPV_REMEDY
			      "name another for one end",
			      kind);
	return true;
}

/* Returns the two new ends, or NULL if the arena is exhausted. Earlier ends may move. */
static struct hspv_link_end *append_ends(struct hspv_planner *p, struct hspv_link_end end,
					 const uint8_t owners[2])
{
	hspv_for_each(owner, owners, 2) {
		end.owner = *owner;
		*hspv_append(p->arena, &p->ends) = end;
	}
	if (p->arena->exhausted)
		return NULL;
	p->plan->ends = p->ends.at;
	p->plan->end_count = p->ends.count;
	/* builtin/list.h has the links first, so they are the start of that list. */
	p->plan->link_end_count += end.kind == HSPV_CHANNEL_LINK ? 2 : 0;
	p->plan->link_ends = p->plan->link_end_count ? p->ends.at : NULL;
	return &p->ends.at[p->ends.count - 2];
}

/*
 * No PMP allows the firmware's own addresses, so they can stand for devices. Each kind has a page
 * of them, below the control page, which is the last.
 */
void hspv_read_channels(struct hspv_planner *p, const struct hspv_channel_type *type)
{
	struct hspv_link_end end = {
		.base = p->plan->firmware.end - (2U + type->kind) * HSPV_PAGE_SIZE,
		.kind = type->kind,
	};
	unsigned int count = 0;

	hspv_for_each_child(node, p->config) {
		struct hspv_link_end *ends;
		uint8_t owners[2];

		if (!hspv_node_compatible(node, type->compatible) ||
		    !read_owners(p, node, hspv_end_kind(&end), owners))
			continue;
		if (++count > type->most) {
			hspv_diagnose(p, HSPV_LIMIT, node, "", "there are more than %u %ss",
				      type->most, hspv_end_kind(&end));
			continue;
		}
		end.name = hspv_base_name(hspv_path(p, node));
		ends = append_ends(p, end, owners);
		if (!ends)
			return;
		if (type->read)
			type->read(p, node, ends);
		hspv_place_channel(p, node, ends);
		end.base = hspv_end_range(&end).end;
	}
}

/* An end's name is the last part of its node's one copy of its path. */
struct hspv_node *hspv_channel_node(struct hspv_planner *p, const struct hspv_link_end *end)
{
	hspv_for_each_child(node, p->config)
		if (node->path && hspv_base_name(node->path) == end->name)
			return node;
	return p->config;
}

/* After every kind has been read, so that no end is given a number that a later one asks for. */
static void choose_sources(struct hspv_planner *p)
{
	hspv_for_each(end, p->ends.at, p->plan->end_count) {
		struct hspv_node *node = hspv_channel_node(p, end);

		if (hspv_prop(node, "hspv,sources"))
			continue;
		end->source = hspv_take_virtual_source(p, end->owner, 0);
		if (!end->source)
			hspv_diagnose(p, HSPV_LIMIT, node, "",
				      "the %s has no unused source for this %s" HSPV_REMEDY
				      "remove it, or delete the node of an unused device",
				      hspv_irqchip_name(p->plan), hspv_end_kind(end));
	}
}

static void check_ends(struct hspv_planner *p)
{
	hspv_for_each(end, p->plan->ends, p->plan->end_count)
		hspv_check_channel_end(p, hspv_channel_node(p, end), end);
}

void hspv_write_channel(struct hspv_writer *w, const struct hspv_link_end *end, const char *name,
			const char *compatible)
{
	hspv_write_range(w, w->p->tree.root, name, hspv_end_range(end));
	hspv_write_string(w, "compatible", compatible);
	w->p->irqchip->write_interrupt(w, end->source);
}

const struct hspv_plan_ops hspv_channels_plan = { .stage[HSPV_PHASE_ROUTE] = choose_sources,
						  .stage[HSPV_PHASE_CHECK] = check_ends };
