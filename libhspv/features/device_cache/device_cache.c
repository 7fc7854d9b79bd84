/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Answers a guest's fault at a cached device by moving one of the hart's slots there. The slots
 * take turns, as nothing tells which was used last. Each hart has its own, so nothing is locked.
 * Only a slot's address ever changes, and only to that of a block in the plan.
 */
#include "base/set.h"
#include "core/decode.h"
#include "core/module.h"
#include "core/report.h"

struct slot {
	struct slot *next;  /* Whose turn follows. */
	bool *loaded;	    /* The flag of the block that it holds. */
	unsigned int index; /* Of its PMP entry. */
};

/* One hart's cache. It repeats some of the plan, so that a miss follows few pointers. */
struct cache {
	const struct hspv_range *blocks;
	uint32_t block_count;
	bool *loaded;	   /* By block: whether a slot holds it. The flags lie after the slots. */
	struct slot *turn; /* The slot that the next miss takes. */
	struct slot slots[];
};

/* The decoder also gives the width of a floating-point or atomic access, or a vector's element. */
static unsigned int width_of(uint32_t instruction)
{
	struct hspv_instruction decoded;

	(void)hspv_decode(instruction, &decoded);
	return decoded.width;
}

static enum hspv_refill refill_slot(struct hspv_cpu *cpu, uint64_t address, uint32_t instruction)
{
	struct cache *cache = cpu->refill_state;
	const struct hspv_port *port = cpu->port;
	const struct hspv_range *block;
	uint32_t rank = hspv_rank(cache->blocks, cache->block_count, sizeof(*block), address);
	struct slot *slot = cache->turn;
	bool *loaded;

	if (!rank)
		return HSPV_REFILL_NONE;
	block = &cache->blocks[rank - 1];
	if (!hspv_range_has(*block, address))
		return HSPV_REFILL_NONE;
	loaded = &cache->loaded[rank - 1];
	if (*loaded)
		return HSPV_REFILL_PRESENT;
	/* In one slot, the two blocks of a misaligned access would evict each other for ever. */
	if (block->end - address < 8 && slot->next == slot &&
	    block->end - address < width_of(instruction))
		return HSPV_REFILL_NONE;
	*slot->loaded = false;
	*loaded = true;
	slot->loaded = loaded;
	cache->turn = slot->next;
	/* The NAPOT form of the block: the address just below its middle, in words. */
	address = (block->base + block->end - 1) / 8;
	if (port->move_pmp_entry)
		port->move_pmp_entry(port->context, slot->index, address);
	else
		hspv_rewrite_pmp_entry(port, slot->index, address, HSPV_PMP_NAPOT | HSPV_RW);
	return HSPV_REFILL_DONE;
}

/*
 * Every way into a guest has just written the plan's entries, so the slots are as at first. The
 * turns go from the last slot, whose device needs it least, to the first.
 */
static void reset_slots(struct hspv_cpu *cpu)
{
	const struct hspv_hart *hart = cpu->hart;
	struct cache *cache = cpu->refill_state;

	if (!cache)
		return;
	hspv_for_each(loaded, cache->loaded, cache->block_count)
		*loaded = false;
	cache->turn = &cache->slots[cpu->partition->slot_count - 1];
	for (uint32_t i = 0; i < cpu->partition->slot_count; i++) {
		uint32_t rank = hspv_rank(cache->blocks, cpu->partition->block_count,
					  sizeof(*cache->blocks),
					  hart->pmp[hart->first_slot + i].address << 2);

		cache->slots[i] = (struct slot){ .next = i ? &cache->slots[i - 1] : cache->turn,
						 .loaded = &cache->loaded[rank - 1],
						 .index = hart->pmp_first + hart->first_slot + i };
		cache->loaded[rank - 1] = true;
	}
}

static size_t hart_size(const struct hspv_partition *partition)
{
	if (!partition->slot_count)
		return 0;
	return sizeof(struct cache) + partition->slot_count * sizeof(struct slot) +
	       hspv_align_up(partition->block_count, 8);
}

static size_t size(const struct hspv_plan *plan)
{
	size_t total = 0;

	hspv_for_each(hart, plan->harts, plan->hart_count)
		if (hart->owner != HSPV_NOBODY)
			total += hart_size(&plan->partitions[hart->owner]);
	return total;
}

static void init(struct hspv_runtime *runtime, void *state)
{
	char *next = state;

	hspv_for_each(cpu, runtime->cpus, runtime->plan->hart_count) {
		const struct hspv_partition *partition = cpu->partition;
		struct cache *cache = (void *)next;

		if (!partition || !partition->slot_count)
			continue;
		cache->blocks = partition->blocks;
		cache->block_count = partition->block_count;
		cache->loaded = (bool *)&cache->slots[partition->slot_count];
		cpu->refill_state = cache;
		cpu->guest->refill = refill_slot;
		next += hart_size(partition);
	}
}

static void report_slots(struct hspv_report *report, uint8_t owner)
{
	const struct hspv_partition *partition = &report->plan->partitions[owner];

	if (partition->slot_count)
		hspv_report_line(report, "  slots %u, for %u blocks of cached devices",
				 partition->slot_count, partition->block_count);
}

const struct hspv_module_ops hspv_device_cache_module = {
	.size = size, .init = init, .enter = reset_slots, .report = report_slots
};
