/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What a partition's boot hart does before each start, while its other harts are stopped: it loads
 * the partition, connects it, and marks it as running. Another hart may stop the partition at any
 * point of that.
 */
#include <hspv/features.h>

#include "core/guest.h"
#include "core/module.h"
#include "core/partition.h"
#include "model/packed.h"

bool hspv_partition_load_tree(struct hspv_cpu *cpu)
{
	const struct hspv_partition *partition = cpu->partition;
	uint32_t size = hspv_range_empty(partition->tree_slot) ? 0 : partition->tree_size;
	const uint8_t *packed = HSPV_IF_SEALED(partition->packed_tree);
	struct hspv_unpacker unpacker = { .next = packed };
	const uint64_t *words = partition->tree;

	for (uint32_t offset = 0; offset < size; offset += 8)
		if (!hspv_write(cpu, partition->tree_slot.base + offset, 8,
				packed ? hspv_unpack_word(&unpacker) : *words++))
			return hspv_partition_fail(cpu, "no RAM answers where its device tree goes",
						   NULL);
	return true;
}

bool hspv_partition_load(struct hspv_cpu *cpu, uint64_t *pc)
{
	hspv_for_each_module(module, cpu->runtime, load_image)
		if (!hspv_range_empty(cpu->partition->image))
			return module->ops->load_image(cpu, pc);
	return hspv_partition_load_tree(cpu);
}

/* Calls every module's connect(), and lets the partition run unless it has been stopped. */
static void connect(struct hspv_cpu *cpu)
{
	struct hspv_guest *guest = cpu->guest;

	hspv_for_each_module(module, cpu->runtime, connect) {
		const char *failed = module->ops->connect(cpu, module->state);

		if (failed)
			(void)hspv_partition_fail(cpu, failed, NULL);
	}
	hspv_lock(&guest->lock);
	if (atomic_load(&guest->state) == HSPV_STATE_STARTING) {
		guest->starts++;
		atomic_store(&guest->state, HSPV_STATE_RUNNING);
	}
	hspv_unlock(&guest->lock);
	/* A stop that came meanwhile has disconnected only what was connected by then. */
	if (!hspv_is_running(cpu))
		(void)hspv_partition_disconnect(cpu, cpu->hart->owner);
}

void hspv_partition_prepare(struct hspv_cpu *cpu, struct hspv_entry *entry)
{
	const struct hspv_partition *partition = cpu->partition;
	const struct hspv_guest_ops *ops = cpu->guest->ops;
	/* The disconnection at the stop may have failed, and DMA could then spoil the new image. */
	const char *failed = atomic_load(&cpu->guest->was_down)
				     ? hspv_partition_disconnect(cpu, cpu->hart->owner)
				     : NULL;

	*entry = (struct hspv_entry){ partition->entry, partition->argument, partition->mode };
	if (failed)
		(void)hspv_partition_fail(cpu, failed, NULL);
	else if (ops ? ops->load(cpu, &entry->pc) : hspv_partition_load(cpu, &entry->pc))
		connect(cpu);
}
