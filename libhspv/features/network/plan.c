/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads the networks, each a pair of virtio-net devices, and describes each end to its owner. */
#include "features/channels/plan.h"

#include "base/sha256.h"
#include "features/network/memory.h"

#define COMPATIBLE "hspv,network"
#define BUDGETS "hspv,budgets"
#define LOCAL_UNICAST 0x02 /* The first byte of a MAC address that no vendor has assigned. */

/* It depends on the two names alone, so it survives any other change of the configuration. */
static void derive_mac(const struct hspv_plan *plan, struct hspv_link_end *end)
{
	uint8_t digest[HSPV_SHA256_SIZE];
	HSPV_TEXT(names, HSPV_MAX_NAME + HSPV_MAX_PATH + 2);

	hspv_text_add(&names, "%s/%s", hspv_owner_name(plan, end->owner), end->name);
	hspv_sha256(names.at, names.length, digest);
	end->mac[0] = LOCAL_UNICAST;
	for (size_t i = 1; i < sizeof(end->mac); i++)
		end->mac[i] = digest[i - 1];
}

/* By default only the remainder's owner, which is no real-time guest, has long traps. */
static void read_network(struct hspv_planner *p, struct hspv_node *node, struct hspv_link_end *ends)
{
	const struct hspv_prop *budgets = hspv_prop(node, BUDGETS);
	bool valid = !budgets || budgets->size == 8;

	for (uint32_t i = 0; i < 2; i++) {
		uint32_t budget =
			p->plan->partitions[ends[i].owner].owns_remainder ? HSPV_MAX_BUDGET : 1;

		if (budgets && valid)
			budget = hspv_prop_cell(budgets, i);
		valid = valid && budget && budget <= HSPV_MAX_BUDGET;
		ends[i].budget = (uint8_t)budget;
		derive_mac(p->plan, &ends[i]);
	}
	if (!valid)
		hspv_diagnose(p, HSPV_BAD_VALUE, node, BUDGETS,
			      "it takes a number of frames for each end, from 1 to %u" HSPV_REMEDY
			      "write it as in <1 16>",
			      HSPV_MAX_BUDGET);
}

static void plan_networks(struct hspv_planner *p)
{
	static const struct hspv_channel_type type = { COMPATIBLE, HSPV_CHANNEL_NETWORK,
						       HSPV_MAX_NETWORKS, read_network };

	hspv_read_channels(p, &type);
}

static bool has_room_for_queues(const struct hspv_partition *partition)
{
	hspv_for_each(area, partition->areas, partition->area_count)
		if (hspv_holds_frames(partition, area) && (area->rights & HSPV_RW) == HSPV_RW)
			return true;
	return false;
}

static void check_networks(struct hspv_planner *p)
{
	hspv_for_each(end, p->plan->ends, p->plan->end_count) {
		const struct hspv_partition *partition = &p->plan->partitions[end->owner];

		if (end->kind == HSPV_CHANNEL_NETWORK && !has_room_for_queues(partition))
			hspv_diagnose(p, HSPV_NOT_SUPPORTED, hspv_channel_node(p, end), "hspv,ends",
				      "%s has no plain, private and writable RAM for its "
				      "queues" HSPV_REMEDY "give it such a region",
				      partition->name);
	}
}

static void write_devices(struct hspv_writer *w)
{
	hspv_for_each(end, w->p->plan->ends, w->p->plan->end_count) {
		if (end->owner != w->owner || end->kind != HSPV_CHANNEL_NETWORK)
			continue;
		hspv_write_channel(w, end, "virtio", "virtio,mmio");
		/* A hart does the copying, even on a SoC whose real DMA is not coherent. */
		hspv_write_bytes(w, "dma-coherent", "", 0);
		hspv_write_string(w, COMPATIBLE, end->name);
		hspv_write_end(w);
	}
}

static const struct hspv_property properties[] = {
	{ "hspv,ends", HSPV_CELLS, HSPV_ON_OWN_NODE },
	{ "hspv,addresses", HSPV_CELLS, HSPV_ON_OWN_NODE },
	{ "hspv,sources", HSPV_CELLS, HSPV_ON_OWN_NODE },
	{ BUDGETS, HSPV_CELLS, HSPV_ON_OWN_NODE },
	{ "", 0, 0 },
};

const struct hspv_plan_ops hspv_network_plan = {
	.compatible = COMPATIBLE,
	.properties = properties,
	.stage[HSPV_PHASE_ROUTE] = plan_networks,
	.stage[HSPV_PHASE_CHECK] = check_networks,
	.write[HSPV_PART_DEVICES] = write_devices,
};
