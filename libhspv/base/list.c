/* SPDX-License-Identifier: BSD-2-Clause */
/* Grows lists, and sorts arrays. Both move whole words, as every allocation is 8-byte aligned. */
#include "base/list.h"

void *hspv_list_grow(struct hspv_arena *arena, void *at, uint32_t count, uint32_t *room,
		     size_t size)
{
	uint32_t more = count ? 2 * count : 1;
	hspv_any64 *moved;

	if (count < *room)
		return at;
	moved = hspv_arena_alloc(arena, more, size);
	if (!moved)
		return at;
	for (size_t i = 0; i < (count * size + 7) / 8; i++)
		moved[i] = ((hspv_any64 *)at)[i];
	*room = more;
	return moved;
}

static void swap(hspv_any64 *a, hspv_any64 *b, size_t words)
{
	for (size_t i = 0; i < words; i++) {
		hspv_any64 kept = a[i];

		a[i] = b[i];
		b[i] = kept;
	}
}

/* Moves the element @root down the heap, until neither of its children has a larger key. */
static void sift(hspv_any64 *heap, size_t root, size_t count, size_t words)
{
	for (size_t child; (child = 2 * root + 1) < count; root = child) {
		if (child + 1 < count && heap[(child + 1) * words] > heap[child * words])
			child++;
		if (heap[root * words] >= heap[child * words])
			return;
		swap(heap + root * words, heap + child * words, words);
	}
}

/* Heapsort, which needs no recursion and has no slow case. It does not keep equal keys in order. */
void hspv_sort(void *array, uint32_t count, size_t size)
{
	size_t words = size / sizeof(hspv_any64);
	hspv_any64 *heap = array;

	for (size_t i = count / 2; i-- > 0;)
		sift(heap, i, count, words);
	for (size_t last = count; last-- > 1;) {
		swap(heap, heap + last * words, words);
		sift(heap, 0, last, words);
	}
}
