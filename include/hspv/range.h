/* SPDX-License-Identifier: BSD-2-Clause */
/* Physical address ranges and access rights. */
#ifndef HSPV_RANGE_H
#define HSPV_RANGE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** RISC-V has 56 physical address bits. Ranges end at or below this, so their sums never wrap. */
#define HSPV_ADDRESS_LIMIT (UINT64_C(1) << 56)

/** Rights, in the bit order of a PMP entry. */
enum {
	HSPV_R = 1,
	HSPV_W = 2,
	HSPV_X = 4,
	HSPV_RW = HSPV_R | HSPV_W,
	HSPV_RWX = HSPV_R | HSPV_W | HSPV_X,
};

/** The bytes from @base up to, but without, @end. */
struct hspv_range {
	uint64_t base, end;
};

/** A printf format that shows a range by its first and last byte. */
#define HSPV_RANGE_FORMAT "0x%lx-0x%lx"
/** The arguments for HSPV_RANGE_FORMAT. */
#define HSPV_RANGE_ARGS(r) (unsigned long)(r).base, (unsigned long)((r).end - 1)

/** Makes a range from untrusted numbers. False if it would pass HSPV_ADDRESS_LIMIT. */
static inline bool hspv_range_make(struct hspv_range *range, uint64_t base, uint64_t size)
{
	if (base > HSPV_ADDRESS_LIMIT || size > HSPV_ADDRESS_LIMIT - base)
		return false;
	range->base = base;
	range->end = base + size;
	return true;
}

/** Bytes. @range must not end before its base. */
static inline uint64_t hspv_range_size(struct hspv_range range)
{
	return range.end - range.base;
}

/** Whether @range has no byte. */
static inline bool hspv_range_empty(struct hspv_range range)
{
	return range.base >= range.end;
}

/** Whether @address is in @range. */
static inline bool hspv_range_has(struct hspv_range range, uint64_t address)
{
	return address >= range.base && address < range.end;
}

/** Whether both ends of @inner lie within @outer. */
static inline bool hspv_range_contains(struct hspv_range outer, struct hspv_range inner)
{
	return inner.base >= outer.base && inner.end <= outer.end;
}

/** What @a and @b have in common, which may be empty. */
static inline struct hspv_range hspv_range_common(struct hspv_range a, struct hspv_range b)
{
	struct hspv_range common = { a.base > b.base ? a.base : b.base,
				     a.end < b.end ? a.end : b.end };

	return common;
}

/** Whether @a and @b share a byte. */
static inline bool hspv_range_overlaps(struct hspv_range a, struct hspv_range b)
{
	return !hspv_range_empty(hspv_range_common(a, b));
}

#ifdef __cplusplus
}
#endif

#endif
