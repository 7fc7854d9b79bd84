/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * M-mode ignores the PMP, so the check here is all that keeps a driver's addresses inside its
 * partition. It is made on the physical address, which is the one that is then used.
 */
#include "features/network/memory.h"

#include "core/state.h"

#define WORD 8U
#define ROUND 4U /* Words in each round of a copy's loop. */

/* Another hart may write a buffer during a copy. That spoils only the frame. */
typedef volatile hspv_any64 word;

void *hspv_network_map(const struct hspv_cpu *cpu, uint64_t address, uint64_t size, uint64_t used,
		       unsigned int rights)
{
	const struct hspv_partition *partition = cpu->partition;
	uint64_t physical = hspv_physical_address(partition, address), next = physical;

	/* The second test finds a buffer that crosses an end of an `hspv,guest-base` region. */
	if (physical + size <= physical ||
	    hspv_physical_address(partition, address + size - 1) != physical + size - 1)
		return NULL;
	while (next < physical + size) {
		const struct hspv_area *area = hspv_partition_area(partition, next);

		if (!area || !hspv_holds_frames(partition, area) ||
		    (area->rights & rights) != rights)
			return NULL;
		next = area->range.end;
	}
	return cpu->port->map(cpu->port->context, physical, used);
}

static void copy_words(word *to, const word *from, size_t count)
{
	const word *end = from + count;

	for (const word *rounds_end = end - count % ROUND; from != rounds_end;
	     from += ROUND, to += ROUND)
#pragma GCC unroll 4
		for (size_t i = 0; i < ROUND; i++)
			to[i] = from[i];
	while (from != end)
		*to++ = *from++;
}

/* As copy_words(), but each word that is written begins with @held, which has @bits of data. */
static void shift_words(word *to, const word *from, size_t count, uint64_t held, unsigned int bits)
{
	const word *end = from + count;

	for (const word *rounds_end = end - count % ROUND; from != rounds_end;
	     from += ROUND, to += ROUND) {
#pragma GCC unroll 4
		for (size_t i = 0; i < ROUND; i++) {
			uint64_t next = from[i];

			to[i] = held | next << bits;
			held = next >> (64 - bits);
		}
	}
	while (from != end) {
		uint64_t next = *from++;

		*to++ = held | next << bits;
		held = next >> (64 - bits);
	}
}

/* A misaligned access traps on some harts, and OpenSBI's memcpy() moves single bytes. */
void hspv_network_copy(void *to, const void *from, size_t size)
{
	volatile uint8_t *out = to;
	const volatile uint8_t *in = from, *end = in + size;

	if (size >= 2 * WORD) {
		size_t lead, count;
		uint64_t held = 0;

		while ((uintptr_t)out % WORD)
			*out++ = *in++;
		lead = -(uintptr_t)in % WORD;
		count = ((size_t)(end - in) - lead) / WORD;
		for (size_t i = 0; i < lead; i++)
			held |= (uint64_t)in[i] << 8 * i;
		if (lead)
			shift_words((word *)out, (const word *)(in + lead), count, held,
				    8 * (unsigned int)lead);
		else
			copy_words((word *)out, (const word *)in, count);
		in += count * WORD;
		out += count * WORD;
	}
	while (in != end)
		*out++ = *in++;
}
