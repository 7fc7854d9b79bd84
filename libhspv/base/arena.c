/* SPDX-License-Identifier: BSD-2-Clause */
/* A bump allocator. It zeroes by words, as OpenSBI's memset() stores single bytes. */
#include <hspv/arena.h>

void hspv_arena_init(struct hspv_arena *arena, void *memory, size_t size)
{
	*arena = (struct hspv_arena){ .base = memory, .size = size & ~(size_t)7 };
}

void *hspv_arena_alloc(struct hspv_arena *arena, size_t count, size_t size)
{
	uint64_t *words = (void *)(arena->base + arena->used);
	size_t word_count;

	if (size && count > (arena->size - arena->used) / size) {
		arena->exhausted = true;
		return NULL;
	}
	word_count = (count * size + 7) / 8;
	for (size_t i = 0; i < word_count; i++)
		words[i] = 0;
	arena->used += word_count * 8;
	return words;
}
