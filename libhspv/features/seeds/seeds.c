/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Erases the board's `rng-seed`, and gives each partition a new one at each start. In the plan's
 * trees the property is empty, so a guest that gets no seed finds none.
 */
#include "features/seeds/seeds.h"

#include <libfdt.h>

#include "core/guest.h"
#include "core/module.h"

#define INNER_PAD 0x36
#define OUTER_PAD 0x5c

struct seeds {
	bool erased;	  /* Otherwise a guest may read the board's seed, and derive every other. */
	uint64_t given[]; /* By partition, and only for its boot hart. Failed starts count too. */
};

/*
 * Turns the property into NOP tags in the tree at @tree. Zeros would pass for entropy with a guest
 * that is handed this tree. False if it does not read back.
 */
static bool erase_seed(const struct hspv_cpu *cpu, uint64_t tree)
{
	const struct hspv_board_seed *board = (const void *)cpu->plan->seed_key;
	uint64_t base = tree + board->offset, nop = cpu_to_fdt32(FDT_NOP), found;

	for (uint64_t at = base; at < base + board->size; at += FDT_TAGSIZE)
		if (!hspv_write(cpu, at, FDT_TAGSIZE, nop) ||
		    !hspv_read(cpu, at, FDT_TAGSIZE, &found) || found != nop)
			return false;
	return true;
}

/* Whether the tree at @origin still has the property as its copy at @tree does. */
static bool is_intact(const struct hspv_cpu *cpu, uint64_t origin, uint64_t tree)
{
	const struct hspv_board_seed *board = (const void *)cpu->plan->seed_key;
	uint64_t found, expected;

	for (uint64_t at = board->offset; at < board->offset + board->size; at += FDT_TAGSIZE)
		if (!hspv_read(cpu, origin + at, FDT_TAGSIZE, &found) ||
		    !hspv_read(cpu, tree + at, FDT_TAGSIZE, &expected) || found != expected)
			return false;
	return true;
}

static bool apply(struct hspv_cpu *cpu, void *state, const struct hspv_input *input)
{
	struct seeds *seeds = state;
	uint64_t tree = input->tree_address, origin = input->tree_origin;
	/* Whatever has overwritten the original must not be damaged, and may have left a part. */
	bool alone = !origin || origin == tree ||
		     (is_intact(cpu, origin, tree) && erase_seed(cpu, origin));

	seeds->erased = tree && erase_seed(cpu, tree) && alone;
	return true;
}

/* HMAC-SHA-256 of @owner and @number, each as 8 bytes in the machine's order. */
static void derive_seed(const uint8_t *key, uint64_t owner, uint64_t number, void *seed)
{
	struct {
		uint8_t pad[HSPV_SHA256_BLOCK];
		uint64_t text[HSPV_SHA256_SIZE / 8];
	} message = { .text = { owner, number } };

	for (size_t i = 0; i < HSPV_SHA256_BLOCK; i++)
		message.pad[i] = (i < HSPV_SHA256_SIZE ? key[i] : 0) ^ INNER_PAD;
	hspv_sha256(&message, HSPV_SHA256_BLOCK + 2 * sizeof(uint64_t), seed);
	__builtin_memcpy(message.text, seed, HSPV_SHA256_SIZE);
	for (size_t i = 0; i < HSPV_SHA256_BLOCK; i++)
		message.pad[i] ^= INNER_PAD ^ OUTER_PAD;
	hspv_hash_secret(&message, sizeof(message), seed);
}

/* Whether the firmware has written the partition's tree, and where no other can read it. */
static bool has_private_tree(const struct hspv_partition *partition)
{
	hspv_for_each(area, partition->areas, partition->area_count)
		if (area->shared && hspv_range_overlaps(area->range, partition->tree_slot))
			return false;
	return !hspv_range_empty(partition->tree_slot);
}

/*
 * A paged partition's pages are sealed by now, and every load must give the same seal. So the seed
 * goes in as a store of the guest's own would.
 */
static const char *give_seed(struct hspv_cpu *cpu, void *state)
{
	struct seeds *seeds = state;
	uint64_t value = cpu->partition->tree_slot.base + cpu->partition->seed_offset;
	uint64_t length = value - sizeof(struct fdt_property) + offsetof(struct fdt_property, len);
	uint32_t seed[HSPV_SHA256_WORDS];
	bool written;

	if (!seeds->erased || !has_private_tree(cpu->partition))
		return NULL;
	derive_seed(cpu->plan->seed_key, cpu->hart->owner, seeds->given[cpu->hart->owner]++, seed);
	written = hspv_guest_write(cpu, length, 4, cpu_to_fdt32(sizeof(seed)));
	for (size_t i = 0; written && i < HSPV_COUNT(seed); i++)
		written = hspv_guest_write(cpu, value + 4 * i, 4, seed[i]);
	return written ? NULL : "its rng-seed cannot be written";
}

static size_t size(const struct hspv_plan *plan)
{
	return plan->seed_key ? sizeof(struct seeds) + plan->partition_count * sizeof(uint64_t) : 0;
}

const struct hspv_module_ops hspv_seeds_module = { .size = size,
						   .apply = apply,
						   .connect = give_seed };
