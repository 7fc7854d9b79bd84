/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Walks the properties that point to other nodes. A flattened tree does not mark its phandles, so
 * those properties are known by their names.
 */
#include "planner/tree/tree.h"

/* More cells than any property has: only the first cell is a phandle. */
#define REST 0xff

/* clang-format off */
static const struct hspv_reference_kind kinds[] = {
	{ "clocks", "#clock-cells", "clock-names", "a clock", HSPV_SUPPLY_CLOCK, 0, 0 },
	{ "assigned-clocks assigned-clock-parents", "#clock-cells", "assigned-clock*", NULL, 0, 0, 0 },
	{ "resets", "#reset-cells", "reset-names", "a reset line", 0, 0, 0 },
	{ "power-domains", "#power-domain-cells", "power-domain-names", "a power domain",
	  HSPV_SUPPLY_POWER_DOMAIN, 0, 0 },
	{ "*-supply", NULL, "", "a regulator", HSPV_SUPPLY_REGULATOR, 0, 0 },
	{ "pinctrl-0 pinctrl-1 pinctrl-2 pinctrl-3", NULL, "pinctrl-*", "pins", 0, 0, 0 },
	{ "gpio gpios *-gpio *-gpios", "#gpio-cells", "", "a GPIO line", 0, 0, 0 },
	{ "dmas", "#dma-cells", "dma-names", "a DMA engine", 0, 0, 0 },
	{ "phys", "#phy-cells", "phy-names", "a PHY", 0, 0, 0 },
	{ "phy-handle", NULL, "", "a PHY", 0, 0, 0 },
	{ "pwms", "#pwm-cells", "pwm-names", "a PWM channel", 0, 0, 0 },
	{ "mboxes", "#mbox-cells", "mbox-names", "a mailbox", 0, 0, 0 },
	{ "io-channels", "#io-channel-cells", "io-channel-names", "an ADC channel", 0, 0, 0 },
	{ "interconnects", "#interconnect-cells", "interconnect-names", "a bus path", 0, 0, 0 },
	{ "thermal-sensors", "#thermal-sensor-cells", "", "a sensor", 0, 0, 0 },
	{ "sound-dai", "#sound-dai-cells", "", "an audio interface", 0, 0, 0 },
	{ "nvmem-cells", NULL, "nvmem-cell-names", "a fuse", 0, 0, 0 },
	{ "memory-region", NULL, "memory-region-names", "reserved memory", 0, 0, 0 },
	{ "remote-endpoint backlight mmc-pwrseq", NULL, "", "a device", 0, 0, 0 },
	{ "regmap *syscon", NULL, "", "system registers", 0, 0, REST },
	{ "interrupt-parent", NULL, "interrupts interrupt-names", "an interrupt controller", 0, 0, 0 },
	{ "interrupts-extended", "#interrupt-cells", "interrupt-names", "an interrupt controller",
	  0, 0, 0 },
	{ "msi-parent", "#msi-cells", "", "an interrupt controller", 0, 0, 0 },
	{ "iommus", "#iommu-cells", "", NULL, 0, 0, 0 },
	{ "iommu-map", NULL, "iommu-map-mask", NULL, 0, 1, 2 },
	{ "next-level-cache opensbi-domain", NULL, "", NULL, 0, 0, 0 },
};
/* clang-format on */

const struct hspv_reference_kind *hspv_reference_kind(const char *name)
{
	/*
	 * The commonest names skip the search. So does a count of GPIOs, which looks like a list.
	 */
	if (*name == '#' || hspv_matches(name, "reg compatible phandle status riscv,* *nr-gpios"))
		return NULL;
	hspv_for_each(kind, kinds, HSPV_COUNT(kinds))
		if (hspv_matches(name, kind->names))
			return kind;
	return NULL;
}

bool hspv_reference_next(const struct hspv_tree *tree, struct hspv_reference *reference)
{
	const struct hspv_reference_kind *kind = reference->kind;
	uint32_t count = hspv_prop_cells(reference->prop), phandle = 0, cells = 0;

	/* A phandle of 0 is a place holder of one cell. */
	while (!phandle) {
		reference->first = reference->next + kind->before;
		if (reference->first >= count)
			return false;
		phandle = hspv_prop_cell(reference->prop, reference->first);
		reference->next = reference->first + 1;
	}
	reference->target = hspv_tree_phandle(tree, phandle);
	if (kind->cells)
		cells = hspv_node_u32(reference->target, kind->cells, 0);
	reference->next += HSPV_MIN(cells, count) + kind->after;
	return reference->target != NULL;
}
