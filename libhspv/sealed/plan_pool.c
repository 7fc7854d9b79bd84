/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Fills a sealed plan's pool: strings, which are shared, and trees, packed as model/packed.h says.
 */
#include "model/packed.h"
#include "sealed/plan_encode.h"

#define BUCKETS 4096U
#define MIN_COPY (HSPV_COPY_SIZE + 2) /* A shorter one, and the piece after it, save nothing. */
#define MAX_CANDIDATES 64	      /* Bounds the time for each byte. */

static uint32_t bucket_of(const uint8_t *bytes, size_t size)
{
	uint32_t hash = 0;

	for (size_t i = 0; i < size; i++)
		hash = hash * 31 + bytes[i];
	return hash % BUCKETS;
}

void hspv_pool_init(struct hspv_pool *pool, struct hspv_arena *arena)
{
	*pool = (struct hspv_pool){ .arena = arena };
	pool->strings = hspv_arena_alloc(arena, BUCKETS, sizeof(*pool->strings));
	pool->newest = hspv_arena_alloc(arena, BUCKETS, sizeof(*pool->newest));
}

static void add_byte(struct hspv_pool *pool, uint8_t byte)
{
	*hspv_append(pool->arena, &pool->bytes) = byte;
	*hspv_append(pool->arena, &pool->older) = 0;
}

/* Notes where the pool's last MIN_COPY bytes are, for later pieces to find them. */
static void remember_end(struct hspv_pool *pool)
{
	uint32_t at = pool->bytes.count - MIN_COPY, *newest;

	if (pool->arena->exhausted)
		return;
	newest = &pool->newest[bucket_of(pool->bytes.at + at, MIN_COPY)];
	pool->older.at[at] = *newest;
	*newest = at + 1;
}

uint32_t hspv_pool_add_string(struct hspv_pool *pool, const char *string)
{
	size_t length = hspv_length(string);
	uint32_t *known = &pool->strings[bucket_of((const uint8_t *)string, length)];

	if (!*known || !hspv_equal((const char *)pool->bytes.at + *known - 1, string)) {
		*known = pool->bytes.count + 1;
		for (size_t i = 0; i <= length; i++)
			add_byte(pool, (uint8_t)string[i]);
	}
	return *known - 1;
}

/* The longest start of the @size bytes at @wanted that the pool has, and its @offset there. */
static uint32_t find_copy(const struct hspv_pool *pool, const uint8_t *wanted, uint32_t size,
			  uint32_t *offset)
{
	uint32_t next = size < MIN_COPY ? 0 : pool->newest[bucket_of(wanted, MIN_COPY)], best = 0;

	for (int tries = 0; next && tries < MAX_CANDIDATES; tries++) {
		uint32_t at = next - 1, length = 0, most = HSPV_MIN(size, pool->bytes.count - at);

		while (length < most && pool->bytes.at[at + length] == wanted[length])
			length++;
		if (length > best) {
			best = length;
			*offset = at;
		}
		next = pool->older.at[at];
	}
	return best;
}

static void add_copy(struct hspv_pool *pool, uint32_t offset, uint32_t length)
{
	uint32_t distance = pool->bytes.count - offset;

	add_byte(pool, (uint8_t)(HSPV_PIECE_COPY | (length - 1)));
	for (unsigned int shift = 0; shift < 8 * (HSPV_COPY_SIZE - 1); shift += 8)
		add_byte(pool, (uint8_t)(distance >> shift));
}

uint32_t hspv_pool_add_tree(struct hspv_pool *pool, const uint8_t *tree, uint32_t size)
{
	/*
	 * The first tree takes only long copies. That keeps its bytes together, so that each run of
	 * them in the other trees is one piece and not several.
	 */
	uint32_t start = pool->bytes.count, least = pool->has_tree ? MIN_COPY : HSPV_PIECE_MAX / 2;
	uint32_t open = 0; /* The length of the last piece, if that is no copy and may grow. */

	for (uint32_t at = 0; at < size && !pool->arena->exhausted;) {
		uint32_t offset = 0;
		uint32_t length =
			find_copy(pool, tree + at, HSPV_MIN(size - at, HSPV_PIECE_MAX), &offset);

		if (length >= least) {
			add_copy(pool, offset, length);
			at += length;
			open = 0;
			continue;
		}
		if (open)
			pool->bytes.at[pool->bytes.count - open - 1] = (uint8_t)open;
		else
			add_byte(pool, 0);
		add_byte(pool, tree[at++]);
		if (++open >= MIN_COPY)
			remember_end(pool);
		open %= HSPV_PIECE_MAX;
	}
	pool->has_tree = true;
	return start;
}
