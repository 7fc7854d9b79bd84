/* SPDX-License-Identifier: BSD-2-Clause */
#include "base/list.h"

/* Elements are moved a word at a time, whatever their type: OpenSBI's memcpy() moves bytes. */
typedef uint64_t __attribute__((may_alias)) word;

void *hspv_list_grow(struct hspv_arena *arena, void *at, uint32_t count, uint32_t *room,
		     size_t size)
{
	uint32_t more = count ? 2 * count : 1;
	word *moved;

	if (count < *room)
		return at;
	moved = hspv_arena_alloc(arena, more, size);
	if (!moved)
		return at;
	for (size_t i = 0; i < (count * size + 7) / 8; i++)
		moved[i] = ((word *)at)[i];
	*room = more;
	return moved;
}

static void swap(word *a, word *b, size_t words)
{
	for (size_t i = 0; i < words; i++) {
		word kept = a[i];

		a[i] = b[i];
		b[i] = kept;
	}
}

static void sift(word *heap, size_t root, size_t count, size_t words)
{
	for (size_t child; (child = 2 * root + 1) < count; root = child) {
		if (child + 1 < count && heap[(child + 1) * words] > heap[child * words])
			child++;
		if (heap[root * words] >= heap[child * words])
			return;
		swap(heap + root * words, heap + child * words, words);
	}
}

/* Heapsort: it needs no stack and has no bad case. */
void hspv_sort(void *array, uint32_t count, size_t size)
{
	size_t words = size / sizeof(word);
	word *heap = array;

	for (size_t i = count / 2; i-- > 0;)
		sift(heap, i, count, words);
	for (size_t last = count; last-- > 1;) {
		swap(heap, heap + last * words, words);
		sift(heap, 0, last, words);
	}
}
