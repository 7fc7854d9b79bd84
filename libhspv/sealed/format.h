/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The format of a sealed plan, version 1. It has no pointers, and does not depend on how a compiler
 * lays out the plan's structures.
 *
 *   4 bytes   the version, big-endian like a cell
 *   8 bytes   the hash of all that follows, big-endian too: FNV-1a, of 64 bits
 *   a number  the size of the pool
 *   the pool  strings and packed trees (model/packed.h); its last byte is 0
 *   sections  to the end: each is a string, its name, and then the values of its rows
 *
 * A number has 7 bits in each byte, the lowest first, and bit 7 set in every byte but its last. A
 * string is a number, its offset in the pool.
 *
 * The hash is there to find damage. Whoever can change the plan could compute any hash again, so a
 * slower one would add nothing: a boot loader that verifies the tree is what makes it trustworthy.
 *
 * A section holds one module's part of the plan, and is left out if all of that is zero. So a
 * firmware that lacks a module refuses just the plans that need it. Sections come in the order of
 * builtin/list.h. The format is released: a section's rows never change, and a new member of the
 * plan goes into a new section.
 */
#ifndef HSPV_SEALED_FORMAT_H
#define HSPV_SEALED_FORMAT_H

#include <hspv/sealed.h>

#include "base/list.h"

#define HSPV_SEALED_HASH 4U /* Its offset. */
#define HSPV_SEALED_HEADER 12U

/* Of the @size bytes that follow the header. */
static inline uint64_t hspv_sealed_hash(const uint8_t *bytes, size_t size)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	hspv_for_each(byte, bytes, size)
		hash = (hash ^ *byte) * UINT64_C(0x100000001b3);
	return hash;
}

/* What a row stands for in the plan, and so what it takes in the format. */
enum hspv_row_type {
	HSPV_ROW_END,
	HSPV_ROW_NUMBER,
	HSPV_ROW_RANGE, /* Two numbers: the base and the size. */
	HSPV_ROW_STRING,
	HSPV_ROW_SOC,	 /* A string: the table's name, or "" for none. */
	HSPV_ROW_DRIVER, /* A string: a DMA driver's `compatible`, or "" for the one of the SoC. */
	HSPV_ROW_DEVICE, /* A number: its index in hspv_plan.devices plus one, or 0 for none. */
	HSPV_ROW_TREE,	 /* A number: a packed tree's offset. The last number was its full size. */
	/* The rest have hspv_row_limit() elements, and each element takes the values of @rows. */
	HSPV_ROW_INLINE,   /* An array inside the structure. */
	HSPV_ROW_LIST,	   /* A pointer to an array, which is NULL for no elements. */
	HSPV_ROW_OPTIONAL, /* The same, after a number: 1, or 0 for a NULL pointer. */
	HSPV_ROW_EACH,	   /* More members of an array that an earlier section has made. */
};

/* Numbers on which later rows depend. */
enum hspv_count {
	HSPV_NO_COUNT,
	HSPV_LAST_NUMBER, /* That of the last HSPV_ROW_NUMBER that is none of the others. */
	HSPV_HARTS,
	HSPV_PARTITIONS,
	HSPV_DEVICES,
	HSPV_SOURCES,
	HSPV_ENDS,
	HSPV_COUNTS
};

/* One member of a structure of the plan. */
struct hspv_row {
	uint8_t type;	 /* enum hspv_row_type */
	uint8_t of;	 /* enum hspv_count: it is added to @limit. */
	uint8_t defines; /* enum hspv_count: the number is that one. */
	uint16_t offset;
	uint16_t size; /* Of the number, or of an element. */
	/* With @of, what a number is below, or the count of elements. Neither: any number. */
	uint32_t limit;
	uint32_t special; /* If not 0, numbers from this one up pass too, as HSPV_NOBODY may. */
	const struct hspv_row *rows;
};

/* Each macro names a member of the structure that HSPV_IN is defined as at that point. */
#define HSPV_MEMBER(member) (((HSPV_IN *)NULL)->member)
#define HSPV_ROW(kind, member, ...)                                                                \
	{                                                                                          \
		.type = HSPV_ROW_##kind, .offset = offsetof(HSPV_IN, member), __VA_ARGS__          \
	}
#define HSPV_VALUE(member, ...)                                                                    \
	HSPV_ROW(NUMBER, member, .size = sizeof(HSPV_MEMBER(member)), __VA_ARGS__)
#define HSPV_ANY(member) HSPV_VALUE(member, .limit = 0)
#define HSPV_UP_TO(member, most) HSPV_VALUE(member, .limit = (most) + 1)
#define HSPV_BOOL(member) HSPV_UP_TO(member, 1)
/* A partition's index, or an owner from @lowest up. */
#define HSPV_OWNER(member, lowest) HSPV_VALUE(member, .of = HSPV_PARTITIONS, .special = (lowest))
#define HSPV_RANGE(member) HSPV_ROW(RANGE, member, .size = 0)
#define HSPV_STRING(member) HSPV_ROW(STRING, member, .size = 0)
#define HSPV_ARRAY(kind, member, each, ...)                                                        \
	HSPV_ROW(kind, member, .size = sizeof(*HSPV_MEMBER(member)), .rows = (each), __VA_ARGS__)
/* Two rows: the member @count, which is at most @most, and that many elements. */
#define HSPV_COUNTED(member, count, most, each)                                                    \
	HSPV_UP_TO(count, most), HSPV_ARRAY(LIST, member, each, .of = HSPV_LAST_NUMBER)
#define HSPV_FIXED(member, each)                                                                   \
	HSPV_ARRAY(INLINE, member, each, .limit = HSPV_COUNT(HSPV_MEMBER(member)))

/* A list of rows with its end, and one for elements that are numbers of @integer type. */
#define HSPV_ROWS(...) ((const struct hspv_row[]){ __VA_ARGS__, { 0 } })
#define HSPV_NUMBERS(integer, ...)                                                                 \
	HSPV_ROWS({ .type = HSPV_ROW_NUMBER, .size = sizeof(integer), __VA_ARGS__ })

/* For a section that adds the rows @each to every hart, or to every partition. */
#define HSPV_EACH(member, element, count, each)                                                    \
	{                                                                                          \
		.type = HSPV_ROW_EACH, .of = (count),                                              \
		.offset = offsetof(struct hspv_plan, member), .size = sizeof(element),             \
		.rows = (each)                                                                     \
	}
#define HSPV_EACH_HART(each) HSPV_EACH(harts, struct hspv_hart, HSPV_HARTS, each)
#define HSPV_EACH_PARTITION(each)                                                                  \
	HSPV_EACH(partitions, struct hspv_partition, HSPV_PARTITIONS, each)

/* For a list that only the size of the firmware's RAM limits. */
#define HSPV_MANY 0xffffffU

/* rows.c. For elements that are ranges. */
extern const struct hspv_row hspv_range_rows[];

/* A member of the plan that is a pointer, of whichever type. */
typedef const void *__attribute__((may_alias)) hspv_any_pointer;

/* What the encoder and the decoder both keep as they go through the rows. */
struct hspv_row_walk {
	uint32_t counts[HSPV_COUNTS];
	bool failed; /* Ends the walk. */
	/* Encodes or decodes @member. Returns how many of its elements are to be visited next. */
	uint32_t (*visit)(struct hspv_row_walk *walk, const struct hspv_row *row, void *member);
};

/* walk.c. Visits @rows of @plan, and all of their elements, in the order of the format. */
void hspv_walk_rows(struct hspv_row_walk *walk, const struct hspv_row *rows,
		    struct hspv_plan *plan);

static inline uint32_t hspv_row_limit(const struct hspv_row_walk *walk, const struct hspv_row *row)
{
	return row->limit + walk->counts[row->of];
}

/* Keeps the @value of a HSPV_ROW_NUMBER for the rows that depend on it. */
static inline void hspv_row_count(struct hspv_row_walk *walk, const struct hspv_row *row,
				  uint64_t value)
{
	walk->counts[row->defines ? row->defines : HSPV_LAST_NUMBER] = (uint32_t)value;
}

#endif
