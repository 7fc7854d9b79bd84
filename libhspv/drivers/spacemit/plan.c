/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Linux needs the APMU for the clocks and resets of its storage and network. But the APMU also
 * wakes, resets and powers down every hart, and its page has their reset vectors. So the page is
 * mediated, and only the registers that are known to serve a device can be written.
 */
#include "drivers/shared/plan.h"
#include "drivers/spacemit/spacemit.h"

#define PAGE ((struct hspv_range){ 0xd4282000, 0xd4283000 })
#define APMU 0x800U /* In that page. */

/* Offsets in the APMU, ending with 0. */
/* clang-format off */
static const uint16_t k1_registers[] = {
	0x020, 0x024, 0x028, 0x038, 0x050, 0x1bc, 0x1c0, 0x37c,	/* Cameras */
	0x044, 0x048, 0x04c, 0x1b8, 0x380, 0x3f4,		/* Displays */
	0x054, 0x058, 0x060, 0x0e0, 0x104,			/* SD, eMMC and QSPI */
	0x05c, 0x110, 0x3c4, 0x3c8,				/* USB */
	0x064, 0x068,						/* DMA and AES */
	0x0a4, 0x0a8, 0x0cc, 0x0d0,				/* VPU and GPU */
	0x3cc, 0x3d0, 0x3d4, 0x3d8, 0x3dc, 0x3e0,		/* PCIe */
	0x3e4, 0x3e8, 0x3ec, 0x3f0,				/* Ethernet */
	0,
};

static const uint16_t k3_registers[] = {
	0x024, 0x038, 0x050,					/* Cameras */
	0x044, 0x048, 0x04c, 0x23c, 0x26c, 0x270, 0x274,	/* Displays */
	0x054, 0x058, 0x060, 0x0e0, 0x104, 0x240, 0x268,	/* SD, eMMC, QSPI, eSPI and UFS */
	0x05c,							/* USB */
	0x064, 0x068,						/* DMA and AES */
	0x0a4, 0x0cc,						/* VPU and GPU */
	0x1c8, 0x1d0, 0x1e0, 0x1e8, 0x1f0,			/* PCIe */
	0x248, 0x24c, 0x3e4, 0x3e8, 0x3ec, 0x3f0,		/* Ethernet */
	0,
};
/* clang-format on */

/* Linux needs these too, and the firmware does not filter them. */
static const struct controller {
	struct hspv_range range;
	const char *controls;
} unfiltered[] = {
	{ { 0xd4015000, 0xd4016000 }, "the rate of every hart's timer" },
	{ { 0xd4050000, 0xd4060000 }, "the clock gates and sleep states of the whole chip" },
	{ { 0xd4090000, 0xd40a0000 }, "the PLLs of every hart" },
};

static void warn_of_unfiltered(struct hspv_planner *p)
{
	hspv_for_each(controller, unfiltered, HSPV_COUNT(unfiltered))
		hspv_for_each_exposing(area, p, controller->range)
			if (area->rights & HSPV_W)
				hspv_diagnose_at(p, HSPV_SHARED_CONTROL, area->name, "",
						 "not isolated: through it %s sets %s",
						 hspv_owner_name(p->plan, area->owner),
						 controller->controls);
}

/* The planner knows a PMIC by its node's name, but the K3's trees call theirs "p1". */
static void warn_of_pmic(struct hspv_planner *p)
{
	hspv_for_each_node(node, &p->tree)
		if (hspv_node_compatible(node, "spacemit,p1") &&
		    !hspv_matches(node->name, "pmic*") && node->owned &&
		    hspv_is_partition(node->owner) &&
		    !p->plan->partitions[node->owner].system_reset_allowed)
			hspv_diagnose(p, HSPV_RESET_PATH, node, "",
				      "not isolated: through it %s can reset or power off every "
				      "partition",
				      hspv_owner_name(p->plan, node->owner));
}

static void plan_apmu(struct hspv_planner *p, const uint16_t *registers)
{
	HSPV_LIST(struct hspv_field) fields = { 0 };

	(void)hspv_mediate_page(p, PAGE);
	for (; *registers; registers++) {
		uint16_t offset = (uint16_t)(APMU + *registers);
		uint8_t owner = (uint8_t)hspv_owner_of(p->plan, PAGE.base + offset);

		if (hspv_is_partition(owner))
			*hspv_append(p->arena, &fields) = (struct hspv_field){ .mask = UINT32_MAX,
									       .offset = offset,
									       .owner = owner };
	}
	p->plan->guard = (struct hspv_guard){ PAGE, fields.at, fields.count };
	if (p->plan->partition_count > 1)
		warn_of_unfiltered(p);
	warn_of_pmic(p);
}

static void plan_k1(struct hspv_planner *p)
{
	plan_apmu(p, k1_registers);
}

static void plan_k3(struct hspv_planner *p)
{
	plan_apmu(p, k3_registers);
	hspv_diagnose(p, HSPV_GUESSED, p->tree.root, "compatible",
		      "the K3's address map is not known, so it is assumed to show no RAM at a "
		      "second address" HSPV_REMEDY "check that in its manual");
}

/* With no operations, the fields filter each store. */
const struct hspv_soc_driver hspv_k1_driver = { HSPV_PLANNING(plan_k1), NULL };
const struct hspv_soc_driver hspv_k3_driver = { HSPV_PLANNING(plan_k3), NULL };
