/* SPDX-License-Identifier: BSD-2-Clause */
/* What a partition's boot hart does before each start, while its other harts are stopped. */
#include <libfdt.h>

#include "base/plic_map.h"
#include "image/image.h"
#include "pager/pager.h"
#include "runtime/state.h"

static void set_enables(const struct hspv_cpu *cpu, uint32_t context, bool on)
{
	uint64_t words = cpu->plan->plic.range.base + hspv_plic_enable(context);

	for (uint32_t word = 0; word <= cpu->plan->plic.source_count / 32; word++)
		(void)hspv_write(cpu, words + 4 * word, 4, on ? cpu->partition->sources[word] : 0);
}

static void write_each_source(const struct hspv_cpu *cpu, uint64_t claim, uint32_t priority)
{
	for (uint32_t source = 1; source <= cpu->plan->plic.source_count; source++) {
		if (!hspv_partition_has_source(cpu->partition, source))
			continue;
		if (claim)
			(void)hspv_write(cpu, claim, 4, source);
		hspv_set_priority(cpu, source, priority);
	}
}

/*
 * A source that was claimed stays dead until it is completed, which a PLIC accepts only where it is
 * enabled, and some only from the context that claimed it. What is pending is claimed first.
 */
static void reset_interrupts(struct hspv_cpu *cpu)
{
	const struct hspv_plic *plic = &cpu->plan->plic;

	for (uint32_t context = 0; context < plic->context_count; context++) {
		uint64_t page = plic->range.base + hspv_plic_context(context), source = 1;

		if (plic->context_owners[context] != cpu->hart->owner)
			continue;
		set_enables(cpu, context, true);
		(void)hspv_write(cpu, page + HSPV_PLIC_THRESHOLD, 4, 0);
		write_each_source(cpu, 0, 1);
		for (uint32_t left = plic->source_count; left && source; left--)
			if (!hspv_read(cpu, page + HSPV_PLIC_CLAIM, 4, &source))
				break;
		write_each_source(cpu, page + HSPV_PLIC_CLAIM, 0);
		set_enables(cpu, context, false);
	}
	if (HSPV_WITH_NMI)
		hspv_nmis_drain(cpu);
}

static bool load_tree(const struct hspv_cpu *cpu)
{
	const struct hspv_partition *partition = cpu->partition;
	const uint64_t *words = partition->tree;

	for (uint32_t offset = 0; offset < partition->tree_size; offset += 8)
		if (!hspv_write(cpu, partition->tree_slot.base + offset, 8, *words++))
			return false;
	return true;
}

/* In the firmware's own copy, which has room for these, and which only this hart uses. */
static void note_initrd(const struct hspv_partition *partition, struct hspv_range initrd)
{
	void *tree = (void *)partition->tree;
	int chosen = fdt_path_offset(tree, "/chosen");

	(void)fdt_setprop_inplace_u64(tree, chosen, "linux,initrd-start", initrd.base);
	(void)fdt_setprop_inplace_u64(tree, chosen, "linux,initrd-end", initrd.end);
}

static bool fail(struct hspv_cpu *cpu, const char *reason, const char *detail)
{
	hspv_stop_partition(cpu, cpu->hart->owner,
			    (struct hspv_stop){ .reason = reason,
						.detail = detail,
						.fault = HSPV_FAULT_START });
	return false;
}

/* Replaces @pc with the image's entry. False if the partition stays down. */
static bool load(struct hspv_cpu *cpu, uint64_t *pc)
{
	const struct hspv_partition *partition = cpu->partition;
	const char *problem = hspv_pager_of(cpu->guest) ? hspv_pager_open(cpu) : NULL;

	if (problem)
		return fail(cpu, problem, NULL);
	if (HSPV_WITH_IMAGES && !hspv_range_empty(partition->image)) {
		struct hspv_loaded loaded;

		problem = hspv_image_load(partition, cpu->port, cpu->guest->image_size, &loaded);
		if (problem)
			return fail(cpu, "its image ", problem);
		*pc = loaded.entry;
		note_initrd(partition, loaded.initrd);
	}
	if (!hspv_range_empty(partition->tree_slot) && !load_tree(cpu))
		return fail(cpu, "no RAM answers where its device tree goes", NULL);
	problem = hspv_pager_of(cpu->guest) ? hspv_pager_seal(cpu, *pc) : NULL;
	return !problem || fail(cpu, problem, NULL);
}

/* No DMA of a neighbour can then come between a FIT's hash and the pages' first ones. */
void hspv_preload_partition(struct hspv_cpu *cpu)
{
	uint64_t pc = cpu->partition->entry;

	/* An image that appears later must come from a manager. */
	if (HSPV_WITH_PAGER && !load(cpu, &pc))
		cpu->guest->image_size = 0;
}

void hspv_prepare_partition(struct hspv_cpu *cpu, struct hspv_entry *entry)
{
	const struct hspv_partition *partition = cpu->partition;
	struct hspv_pager *pager = hspv_pager_of(cpu->guest);

	*entry = (struct hspv_entry){ partition->entry, partition->argument, partition->mode };
	if (pager && pager->stage == HSPV_SEALED)
		entry->pc = pager->entry;
	else if (!load(cpu, &entry->pc))
		return;
	if (pager)
		pager->stage = HSPV_ENTERED;
	if (HSPV_WITH_IMAGES && cpu->guest->starts)
		reset_interrupts(cpu);
	hspv_connect_partition(cpu);
}
