/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Loads a partition's image at each start, on its boot hart, and tells the guest where the initrd
 * went.
 */
#include <libfdt.h>

#include "core/module.h"
#include "core/partition.h"
#include "features/images/image.h"

/*
 * Sets a 64-bit property of /chosen in the guest's copy of its tree. The plan's copy, which is
 * never written, has the property with the value 0 and gives its place. The value is big-endian and
 * only aligned to 4, so it is written in bytes.
 */
static void set_chosen(const struct hspv_cpu *cpu, const char *name, uint64_t value)
{
	const uint8_t *tree = cpu->partition->tree;
	int size;
	const uint8_t *place = fdt_getprop(tree, fdt_path_offset(tree, "/chosen"), name, &size);

	for (int i = 0; place && size == 8 && i < 8; i++)
		(void)hspv_write(cpu, cpu->partition->tree_slot.base + (uint64_t)(place + i - tree),
				 1, value >> (56 - 8 * i) & 0xff);
}

static bool load(struct hspv_cpu *cpu, uint64_t *pc)
{
	struct hspv_loaded loaded;
	const char *problem =
		hspv_image_load(cpu->partition, cpu->port, cpu->guest->image_size, &loaded);

	if (problem)
		return hspv_partition_fail(cpu, "its image ", problem);
	*pc = loaded.entry;
	if (!hspv_partition_load_tree(cpu))
		return false;
	if (!hspv_range_empty(cpu->partition->tree_slot) && !hspv_range_empty(loaded.initrd)) {
		uint64_t start = hspv_guest_address(cpu->partition, loaded.initrd.base);

		set_chosen(cpu, "linux,initrd-start", start);
		set_chosen(cpu, "linux,initrd-end", start + hspv_range_size(loaded.initrd));
	}
	return true;
}

const struct hspv_module_ops hspv_images_module = { .load_image = load };
