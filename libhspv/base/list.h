/* SPDX-License-Identifier: BSD-2-Clause */
/* Growing arrays in the arena, and searching and sorting them. */
#ifndef HSPV_BASE_LIST_H
#define HSPV_BASE_LIST_H

#include <hspv/arena.h>

#define HSPV_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define HSPV_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HSPV_MAX(a, b) ((a) > (b) ? (a) : (b))

/* For the few functions on the path of every emulated access. */
#define HSPV_INLINE static inline __attribute__((always_inline))
/* For what would give its caller a large frame on every path. */
#define HSPV_APART static __attribute__((noinline))

/* A word through which memory of any type may be copied. OpenSBI's memcpy() moves single bytes. */
typedef uint64_t __attribute__((may_alias)) hspv_any64;

/* A list that starts zeroed. Its @count elements are at @at, which has room for @room. */
#define HSPV_LIST(type)                                                                            \
	struct {                                                                                   \
		type *at;                                                                          \
		uint32_t count, room;                                                              \
	}

/* Points @item at each element in turn. @array may be NULL if @count is 0. */
#define hspv_for_each(item, array, count)                                                          \
	for (__typeof__((array)[0]) *item = (array); (count) && item != (array) + (count); item++)

/*
 * Returns a new, last element for the caller to fill; earlier ones may move. When the arena is
 * exhausted the list stays as it is and the element is a dummy, so callers need no check.
 */
#define hspv_append(arena, list)                                                                   \
	((list)->at = hspv_list_grow(arena, (list)->at, (list)->count, &(list)->room,              \
				     sizeof((list)->at[0])),                                       \
	 (list)->count < (list)->room ? &(list)->at[(list)->count++]                               \
				      : (__typeof__((list)->at))(void *)(arena)->spill)

/* Gives an empty list room for @n elements, which saves the copies that growing leaves behind. */
#define hspv_reserve(arena, list, n)                                                               \
	((list)->at = hspv_arena_alloc(arena, n, sizeof((list)->at[0])),                           \
	 (list)->room = (list)->at ? (n) : 0)

/* For hspv_append(): returns the elements, moved to a block twice as large if theirs is full. */
void *hspv_list_grow(struct hspv_arena *arena, void *at, uint32_t count, uint32_t *room,
		     size_t size);

/* For this and hspv_rank(), an element begins with a 64-bit key, and @size is a multiple of 8. */
void hspv_sort(void *array, uint32_t count, size_t size);

/* How many elements of a sorted array have a key of at most @key. */
static inline uint32_t hspv_rank(const void *array, uint32_t count, size_t size, uint64_t key)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (((const uint64_t *)array)[middle * (size / 8)] <= key)
			low = middle + 1;
		else
			high = middle;
	}
	return (uint32_t)low;
}

#endif
