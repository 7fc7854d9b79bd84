/* SPDX-License-Identifier: BSD-2-Clause */
/* Values and board properties that are accepted, but are unlikely to do what is meant. */
#include "planner/common/initrd.h"
#include "planner/review/review.h"

/* The string "5ms" has the size of a cell, and as milliseconds would be ten days. */
static bool is_text(const struct hspv_prop *prop)
{
	if (prop->size != 4 || prop->data[3])
		return false;
	for (int i = 0; i < 3; i++)
		if (prop->data[i] < ' ' || prop->data[i] > '~')
			return false;
	return true;
}

static void review_initrd(struct hspv_planner *p, uint8_t owner)
{
	const struct hspv_partition *partition = &p->plan->partitions[owner];
	struct hspv_range initrd = hspv_stated_initrd(p, owner);
	struct hspv_node *node = p->instances[owner].node;

	if (hspv_range_has(initrd, partition->entry))
		hspv_diagnose(p, HSPV_SUSPECT_VALUE, node, "hspv,initrd",
			      "the initrd, " HSPV_RANGE_FORMAT ", covers the entry" HSPV_REMEDY
			      "give its address and then its size, and load it above the kernel",
			      HSPV_RANGE_ARGS(initrd));
	if (!hspv_range_empty(initrd) && hspv_range_empty(partition->tree_slot))
		hspv_diagnose(
			p, HSPV_NO_EFFECT, node, "hspv,initrd",
			"with next-arg1, it gets no tree that would name the initrd" HSPV_REMEDY
			"remove one of the two");
}

void hspv_review_values(struct hspv_planner *p)
{
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
		review_initrd(p, owner);
	hspv_for_each_child(node, p->config)
		hspv_for_each_prop(prop, node)
			if (hspv_matches(prop->name, "hspv,watchdog-* hspv,restart-limit") &&
			    is_text(prop))
				hspv_diagnose(
					p, HSPV_SUSPECT_VALUE, node, prop->name,
					"the string \"%s\" is taken as the number %u" HSPV_REMEDY
					"write a number between < and >, with no unit",
					hspv_prop_string(prop), hspv_prop_cell(prop, 0));
}

/* Linux flushes a non-coherent device's buffers through the cache controller, the firmware's. */
void hspv_review_flushes(struct hspv_planner *p)
{
	hspv_for_each_node(node, &p->tree)
		if (p->cache && hspv_prop(node, "dma-noncoherent") && node->skeleton)
			hspv_diagnose(p, HSPV_FLUSH_TRAPS, node, "dma-noncoherent",
				      "a guest flushes DMA buffers through %s, and each flushed "
				      "line traps" HSPV_REMEDY
				      "give those devices an uncached DMA pool, or accept the cost",
				      hspv_path(p, p->cache));
}
