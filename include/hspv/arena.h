/* SPDX-License-Identifier: BSD-2-Clause */
/* The one block of memory from which the library allocates, at boot only. */
#ifndef HSPV_ARENA_H
#define HSPV_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A block of memory, of which the first @used bytes are taken. */
struct hspv_arena {
	uint8_t *base;
	size_t size, used;
	/** An allocation has failed. Whatever was being built is refused. */
	bool exhausted;
	/** Takes the writes to a list element that could not be allocated. */
	uint64_t spill[16];
};

/** @memory is 8-byte aligned, need not be zeroed, and outlives all that is built in it. */
void hspv_arena_init(struct hspv_arena *arena, void *memory, size_t size);

/** Returns @count zeroed, 8-byte aligned elements, or NULL. Nothing is ever freed. */
void *hspv_arena_alloc(struct hspv_arena *arena, size_t count, size_t size);

#ifdef __cplusplus
}
#endif

#endif
