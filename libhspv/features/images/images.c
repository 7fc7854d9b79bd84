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
 * Sets the value of a 64-bit property, at @offset in the guest's copy of its tree. It is big-endian
 * and only aligned to 4, so it is written in bytes.
 */
static void set_value(const struct hspv_cpu *cpu, uint64_t offset, uint64_t value)
{
	for (unsigned int i = 0; i < 8; i++)
		(void)hspv_write(cpu, cpu->partition->tree_slot.base + offset + i, 1,
				 value >> (56 - 8 * i) & 0xff);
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
	if (!hspv_range_empty(cpu->partition->tree_slot) && !hspv_range_empty(loaded.initrd) &&
	    cpu->partition->initrd_offset) {
		uint64_t start = hspv_guest_address(cpu->partition, loaded.initrd.base);

		/* `linux,initrd-end` is the next property. */
		set_value(cpu, cpu->partition->initrd_offset, start);
		set_value(cpu, cpu->partition->initrd_offset + 8 + sizeof(struct fdt_property),
			  start + hspv_range_size(loaded.initrd));
	}
	return true;
}

const struct hspv_module_ops hspv_images_module = { .load_image = load };
