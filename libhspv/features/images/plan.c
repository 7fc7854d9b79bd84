/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads where each partition's image is kept, and whether a fault restarts it. */
#include "planner/claims/claims.h"

#define DEFAULT_RESTART_LIMIT 3

/* The firmware keeps an image's region, so that no guest can change what a restart loads. */
static void read_image(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_node *node = p->instances[owner].node;
	const struct hspv_prop *prop = hspv_prop(node, "hspv,image");
	struct hspv_region *region = hspv_follow_region(p, node, prop, 0, "a region");

	if (!region)
		return;
	if (region->users || region->kept) {
		hspv_diagnose(
			p, HSPV_BAD_IMAGE, node, prop->name, "%s is also %s", region->node->name,
			region->kept ? "another partition's image" : "granted to a partition");
	} else if (region->range.base % 8 || region->range.end % 8) {
		hspv_diagnose(p, HSPV_BAD_IMAGE, node, prop->name,
			      "%s is not aligned to 8 bytes" HSPV_REMEDY
			      "make its base and size multiples of that",
			      region->node->name);
	} else {
		if (!hspv_set_shows(p, &p->ram, region->range))
			hspv_diagnose(p, HSPV_NOT_RAM, region->node, "base",
				      "an image must be in RAM" HSPV_REMEDY
				      "move it into a memory node");
		region->kept = true;
		(void)hspv_keep_region(p, region,
				       "the image overlaps the firmware or another image");
		p->plan->partitions[owner].image = region->range;
	}
}

/* Returns how often the partition @node is restarted after a fault. 0: the first fault halts it. */
static uint32_t read_restart_limit(struct hspv_planner *p, struct hspv_node *node)
{
	const char *policy = hspv_node_string(node, "hspv,on-fault");

	if (!hspv_equal(policy, "restart")) {
		if (hspv_prop(node, "hspv,on-fault") && !hspv_equal(policy, "halt"))
			hspv_diagnose(p, HSPV_BAD_VALUE, node, "hspv,on-fault",
				      "it is \"halt\" or \"restart\"" HSPV_REMEDY
				      "write one of the two");
		if (hspv_prop(node, "hspv,restart-limit"))
			hspv_diagnose(p, HSPV_NO_EFFECT, node, "hspv,restart-limit",
				      "it needs hspv,on-fault = \"restart\"");
		return 0;
	}
	if (!hspv_prop(node, "hspv,image"))
		hspv_diagnose(p, HSPV_MISSING, node, "hspv,image",
			      "a restart needs an image to reload" HSPV_REMEDY
			      "remove hspv,on-fault, or name a region that nobody lists here");
	return hspv_node_u32(node, "hspv,restart-limit", DEFAULT_RESTART_LIMIT);
}

static void plan_images(struct hspv_planner *p)
{
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++) {
		read_image(p, owner);
		p->plan->partitions[owner].restart_limit =
			read_restart_limit(p, p->instances[owner].node);
	}
}

static const struct hspv_property properties[] = {
	{ "hspv,image", HSPV_ONE_CELL, HSPV_ON_INSTANCE },
	{ "hspv,on-fault", HSPV_STRING, HSPV_ON_INSTANCE },
	{ "hspv,restart-limit", HSPV_ONE_CELL, HSPV_ON_INSTANCE },
	{ "", 0, 0 },
};

const struct hspv_plan_ops hspv_images_plan = { .properties = properties,
						.stage[HSPV_PHASE_RESERVE] = plan_images };
