/* SPDX-License-Identifier: BSD-2-Clause */
/* Claims what the firmware keeps for itself: its RAM, its devices, and the SoC table's blocks. */
#include "planner/claims/claims.h"

/* Where OpenSBI's fw_jump and QEMU put the next stage. */
#define PAYLOAD_OFFSET (UINT64_C(2) << 20)

/* Claims @range, and adds it with its aliases to what the remainder can never have. */
static void keep(struct hspv_planner *p, struct hspv_range range, const char *name,
		 enum hspv_area_kind kind)
{
	hspv_claim(p, (struct hspv_area){ .range = range,
					  .name = name,
					  .owner = HSPV_FIRMWARE,
					  .kind = (uint8_t)kind });
	hspv_set_add(p->arena, &p->kept, range);
	hspv_for_each_alias(alias, p, range)
		hspv_set_add(p->arena, &p->kept, alias.range);
}

static void keep_ram(struct hspv_planner *p)
{
	const struct hspv_input *input = p->input;
	uint64_t size =
		hspv_node_number(p->config, "hspv,firmware-size", HSPV_DEFAULT_FIRMWARE_SIZE);
	uint64_t base = input->firmware_base;

	if (!base && !input->firmware_base_known && p->ram.count)
		base = p->ram.at[0].base;
	if (!size || size > UINT32_MAX || size % HSPV_PAGE_SIZE) {
		hspv_diagnose(p, HSPV_BAD_VALUE, p->config, "hspv,firmware-size",
			      "it must be a multiple of 4 KiB, and less than 4 GiB" HSPV_REMEDY
			      "give it a size such as <0x200000>");
		size = HSPV_DEFAULT_FIRMWARE_SIZE;
	}
	if (!hspv_range_make(&p->plan->firmware, base, size))
		hspv_diagnose(p, HSPV_BAD_VALUE, p->config, "",
			      "the firmware cannot be at 0x%lx" HSPV_REMEDY "load it into RAM",
			      base);
	keep(p, p->plan->firmware, "the firmware", HSPV_AREA_RAM);
	p->next_address = input->next_address_known ? input->next_address : base + PAYLOAD_OFFSET;
}

/* Keeps all of @block but the scratchpads within it, which become RAM. */
static void keep_block(struct hspv_planner *p, const struct hspv_soc_block *block)
{
	struct hspv_set pieces = { 0 };

	hspv_set_add(p->arena, &pieces, block->range);
	hspv_for_each(scratchpad, p->plan->cache.scratchpads, p->plan->cache.scratchpad_count)
		hspv_set_remove(p->arena, &pieces, scratchpad->range);
	hspv_for_each(piece, pieces.at, pieces.count)
		if (!hspv_set_contains(&p->kept, *piece))
			keep(p, *piece, block->name, HSPV_AREA_MMIO);
}

void hspv_keep_firmware(struct hspv_planner *p)
{
	const struct hspv_soc *soc = p->plan->soc;
	/*
	 * This stage makes the first claims. An estimate of them all saves growing the map in the
	 * arena.
	 */
	uint32_t claims = 2 * p->regions.count + 2 * p->ram.count + 8 * p->aliases.count + 16;

	hspv_for_each(device, p->plan->devices, p->plan->device_count)
		claims += device->window_count;
	hspv_reserve(p->arena, &p->map, claims);

	keep_ram(p);
	for (uint32_t i = 0; i < p->plan->device_count; i++) {
		const struct hspv_device *device = &p->plan->devices[i];

		if (p->device_nodes[i]->firmware)
			hspv_for_each(window, device->windows, device->window_count)
				keep(p, *window, device->path, HSPV_AREA_MMIO);
	}
	for (const struct hspv_soc_block *block = soc ? soc->blocks : NULL; block && block->name;
	     block++)
		keep_block(p, block);
	hspv_for_each(range, p->input->reserved, p->input->reserved_count)
		if (!hspv_set_contains(&p->kept, *range))
			keep(p, *range, "a device of OpenSBI", HSPV_AREA_MMIO);
}

bool hspv_keep_region(struct hspv_planner *p, const struct hspv_region *region, const char *overlap)
{
	bool taken = hspv_set_overlaps(&p->kept, region->range);

	if (taken)
		hspv_diagnose(p, HSPV_FIRMWARE_OVERLAP, region->node, "base",
			      "%s" HSPV_REMEDY "move it to %s that nothing else has", overlap,
			      region->kept ? "RAM" : "memory");
	keep(p, region->range, hspv_path(p, region->node), HSPV_AREA_RAM);
	return !taken;
}
