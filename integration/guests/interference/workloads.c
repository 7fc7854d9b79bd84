/* SPDX-License-Identifier: BSD-2-Clause */
#include "workloads.h"

#define KEY_COUNT 49152L
#define SIDE 384L
#define SWEEPS 8

static uint64_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005UL + 1442695040888963407UL;
	return *state >> 32;
}

/* Recurses into the smaller part only, which bounds the stack. */
static void quicksort(uint64_t *keys, long first, long last)
{
	while (first < last) {
		uint64_t pivot = keys[first + (last - first) / 2];
		long low = first, high = last;

		while (low <= high) {
			while (keys[low] < pivot)
				low++;
			while (keys[high] > pivot)
				high--;
			if (low <= high) {
				uint64_t key = keys[low];

				keys[low++] = keys[high];
				keys[high--] = key;
			}
		}
		if (high - first < last - low) {
			quicksort(keys, first, high);
			first = low;
		} else {
			quicksort(keys, low, last);
			last = high;
		}
	}
}

unsigned long sort_keys(void *memory)
{
	uint64_t *keys = memory, state = 1, sum = 0;

	for (long i = 0; i < KEY_COUNT; i++)
		keys[i] = next_random(&state);
	quicksort(keys, 0, KEY_COUNT - 1);
	for (long i = 0; i < KEY_COUNT; i++)
		sum = sum * 31 + keys[i];
	return sum;
}

static int smooth(const uint8_t *pixel)
{
	return (4 * pixel[0] + pixel[-1] + pixel[1] + pixel[-SIDE] + pixel[SIDE]) / 8;
}

static int gradient(const uint8_t *pixel)
{
	return (__builtin_abs(pixel[1] - pixel[-1]) + __builtin_abs(pixel[SIDE] - pixel[-SIDE])) /
	       2;
}

/* Finds the edges of a noisy chequerboard. Each stage loses one pixel at every border. */
unsigned long filter_image(void *memory)
{
	uint8_t *image = memory, *smoothed = image + SIDE * SIDE, *edges = smoothed + SIDE * SIDE;
	uint64_t state = 1, sum = 0;

	for (long y = 0; y < SIDE; y++)
		for (long x = 0; x < SIDE; x++)
			image[y * SIDE + x] = ((x ^ y) & 32) * 6 + next_random(&state) % 32;
	for (long y = 1; y < SIDE - 1; y++)
		for (long x = 1; x < SIDE - 1; x++)
			smoothed[y * SIDE + x] = smooth(&image[y * SIDE + x]);
	for (long y = 2; y < SIDE - 2; y++)
		for (long x = 2; x < SIDE - 2; x++)
			edges[y * SIDE + x] = gradient(&smoothed[y * SIDE + x]);
	for (long y = 2; y < SIDE - 2; y++)
		for (long x = 2; x < SIDE - 2; x++)
			sum = sum * 31 + edges[y * SIDE + x];
	return sum;
}

/* Writes a word of each line, then reads them, in turns. */
unsigned long sweep(void *memory, size_t size)
{
	volatile uint64_t *words = memory;
	const size_t stride = CACHE_LINE / sizeof(*words), count = size / sizeof(*words);
	uint64_t sum = 0;

	for (int pass = 0; pass < SWEEPS; pass += 2) {
		for (size_t i = 0; i < count; i += stride)
			words[i] = i;
		for (size_t i = 0; i < count; i += stride)
			sum += words[i];
	}
	return sum;
}
