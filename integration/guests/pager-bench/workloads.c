/* SPDX-License-Identifier: BSD-2-Clause */
#include "workloads.h"

uint64_t sweep(const volatile uint32_t *data, size_t count)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += data[i];
	return sum;
}

uint64_t fill(uint32_t *data, size_t count)
{
	uint64_t state = 1, sum = 0;

	for (size_t i = 0; i < count; i++) {
		state = state * 6364136223846793005U + 1442695040888963407U;
		data[i] = (uint32_t)(state >> 32);
		sum += data[i];
	}
	return sum;
}

/* Hoare's partition. Returns the size of the lower part. */
static size_t split(uint32_t *data, size_t count)
{
	uint32_t pivot = data[(count - 1) / 2];

	for (size_t low = 0, high = count - 1;; low++, high--) {
		uint32_t word;

		while (data[low] < pivot)
			low++;
		while (data[high] > pivot)
			high--;
		if (low >= high)
			return high + 1;
		word = data[low];
		data[low] = data[high];
		data[high] = word;
	}
}

/* Quicksort. The larger part waits, which bounds the number that do. */
void sort(uint32_t *data, size_t count)
{
	struct part {
		uint32_t *data;
		size_t count;
	} parts[64];
	size_t waiting = 0;

	parts[waiting++] = (struct part){ data, count };
	while (waiting) {
		struct part part = parts[--waiting];

		while (part.count > 1) {
			struct part low = { part.data, split(part.data, part.count) };
			struct part high = { part.data + low.count, part.count - low.count };

			parts[waiting++] = low.count < high.count ? high : low;
			part = low.count < high.count ? low : high;
		}
	}
}

bool is_sorted(const uint32_t *data, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (data[i - 1] > data[i])
			return false;
	return true;
}
