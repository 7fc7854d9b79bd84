/* SPDX-License-Identifier: BSD-2-Clause */
/* Links: pairs of emulated UARTs. */
#include "plan/planner.h"

/* The highest that nobody has and no node names, whether enabled or not. 0 if there is none. */
static uint32_t unused_source(struct hspv_planner *p)
{
	uint32_t used[HSPV_MAX_SOURCES / 32] = { 0 }, source = p->plan->plic.source_count;

	hspv_for_each(device, p->plan->devices, p->plan->device_count)
		hspv_for_each(number, device->sources, device->source_count)
			used[*number / 32] |= UINT32_C(1) << *number % 32;
	hspv_for_each(filter, p->plan->filters, p->plan->filter_count)
		used[filter->source % HSPV_MAX_SOURCES / 32] |= UINT32_C(1) << filter->source % 32;
	hspv_for_each(partition, p->plan->partitions, p->plan->partition_count)
		for (size_t i = 0; i < HSPV_COUNT(used); i++)
			used[i] |= partition->sources[i];
	while (source && (used[source / 32] >> source % 32 & 1))
		source--;
	return source;
}

static uint32_t read_consoles(struct hspv_planner *p, struct hspv_node *node, uint32_t ends)
{
	const struct hspv_prop *list = hspv_prop(node, "hspv,console");
	uint32_t consoles = 0;

	for (uint32_t i = 0; i < hspv_prop_cells(list); i++)
		consoles |= hspv_owner_bit(hspv_follow_partition(p, node, list, i));
	if (consoles & ~ends)
		hspv_say(p, HSPV_BAD_VALUE, node, "hspv,console",
			 "it takes an end of this link" HSPV_REMEDY
			 "name only partitions of hspv,ends");
	return consoles;
}

static void add_link(struct hspv_planner *p, struct hspv_node *node)
{
	const struct hspv_prop *ends = hspv_prop(node, "hspv,ends");
	uint64_t base = p->plan->firmware.end - 2 * HSPV_PAGE_SIZE +
			HSPV_LINK_SIZE * (p->link_ends.count / 2);
	uint8_t owners[2];
	uint32_t consoles;

	if (hspv_prop_cells(ends) != 2) {
		hspv_say(p, ends ? HSPV_BAD_VALUE : HSPV_MISSING, node, "hspv,ends",
			 "a link joins two partitions" HSPV_REMEDY
			 "name both, as in hspv,ends = <&rt &linux>");
		return;
	}
	owners[0] = hspv_follow_partition(p, node, ends, 0);
	owners[1] = hspv_follow_partition(p, node, ends, 1);
	if (owners[0] == HSPV_NOBODY || owners[1] == HSPV_NOBODY)
		return;
	if (owners[0] == owners[1])
		hspv_say(p, HSPV_BAD_VALUE, node, ends->name,
			 "a link joins two different partitions" HSPV_REMEDY
			 "name another for one end");
	if (p->link_ends.count == 2 * HSPV_MAX_LINKS) {
		hspv_say(p, HSPV_LIMIT, node, "", "there are more than %u links", HSPV_MAX_LINKS);
		return;
	}
	consoles = read_consoles(p, node, hspv_owner_bit(owners[0]) | hspv_owner_bit(owners[1]));
	hspv_for_each(owner, owners, 2) {
		uint32_t source = unused_source(p);

		if (!source)
			hspv_say(p, HSPV_LIMIT, node, "",
				 "the PLIC has no unused source for this link" HSPV_REMEDY
				 "remove it, or delete the node of an unused device");
		p->plan->partitions[*owner].sources[source / 32] |= UINT32_C(1) << source % 32;
		*hspv_append(p->arena, &p->link_ends) = (struct hspv_link_end){
			.base = base,
			.name = hspv_base_name(hspv_path(p, node)),
			.source = source,
			.owner = *owner,
			.console = consoles & hspv_owner_bit(*owner),
		};
	}
}

void hspv_plan_links(struct hspv_planner *p)
{
	hspv_for_each_child(node, HSPV_WITH_LINKS ? p->config : NULL)
		if (hspv_node_compatible(node, HSPV_LINK_COMPATIBLE))
			add_link(p, node);
	p->plan->link_ends = p->link_ends.at;
	p->plan->link_end_count = p->link_ends.count;
}
