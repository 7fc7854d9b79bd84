/* SPDX-License-Identifier: BSD-2-Clause */
/* Values and board properties that are accepted, but are unlikely to do what is meant. */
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

void hspv_review_values(struct hspv_planner *p)
{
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
