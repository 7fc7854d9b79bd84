/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes a plan in the format of format.h, by the same rows that decode.c reads it with. */
#include "sealed/plan_encode.h"

#include <libfdt.h>

struct encoder {
	struct hspv_row_walk walk; /* First, so that visit() finds the rest. */
	struct hspv_arena *arena;
	struct hspv_plan plan;
	struct hspv_pool pool;
	hspv_bytes values; /* Of the section at hand. */
	bool used;	   /* One of those is not zero. */
	/* By byte of the plan, and of a partition: a row has stood for it. */
	bool plan_seen[sizeof(struct hspv_plan)], partition_seen[sizeof(struct hspv_partition)];
};

static void put(struct hspv_arena *arena, hspv_bytes *bytes, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*hspv_append(arena, bytes) = (uint8_t)(value | 0x80);
	*hspv_append(arena, bytes) = (uint8_t)value;
}

static void put_value(struct encoder *e, uint64_t value)
{
	e->used |= value != 0;
	put(e->arena, &e->values, value);
}

static void put_string(struct encoder *e, const char *string)
{
	put_value(e, hspv_pool_add_string(&e->pool, string));
}

static uint64_t number_at(const void *member, size_t size)
{
	return size == 1   ? *(const uint8_t *)member
	       : size == 2 ? *(const uint16_t *)member
	       : size == 4 ? *(const uint32_t *)member
			   : *(const uint64_t *)member;
}

static const char *driver_name(const struct hspv_soc *soc, const struct hspv_dma_driver *driver)
{
	return soc && soc->dma_filter && soc->dma_filter->driver == driver ? ""
									   : driver->compatible;
}

/* Writes a member that is a pointer, and returns how many of its elements follow. */
static uint32_t put_pointer(struct encoder *e, const struct hspv_row *row, const void *member)
{
	const void *pointer = *(const hspv_any_pointer *)member;
	const struct hspv_partition *partition;

	switch (row->type) {
	case HSPV_ROW_STRING:
		put_string(e, pointer);
		return 0;
	case HSPV_ROW_SOC:
		put_string(e, pointer ? e->plan.soc->name : "");
		return 0;
	case HSPV_ROW_DRIVER:
		put_string(e, driver_name(e->plan.soc, pointer));
		return 0;
	case HSPV_ROW_DEVICE:
		put_value(e, pointer ? (uint64_t)((const struct hspv_device *)pointer -
						  e->plan.devices + 1)
				     : 0);
		return 0;
	case HSPV_ROW_TREE:
		partition = (const void *)((const char *)member - row->offset);
		put_value(e, hspv_pool_add_tree(&e->pool, partition->tree, partition->tree_size));
		return 0;
	case HSPV_ROW_OPTIONAL:
		put_value(e, pointer != NULL);
		return pointer ? hspv_row_limit(&e->walk, row) : 0;
	default:
		return hspv_row_limit(&e->walk, row);
	}
}

static void mark_seen(struct encoder *e, const struct hspv_row *row, const void *member)
{
	uintptr_t element = (uintptr_t)member - row->offset;
	size_t size = row->type == HSPV_ROW_NUMBER   ? row->size
		      : row->type == HSPV_ROW_RANGE  ? sizeof(struct hspv_range)
		      : row->type == HSPV_ROW_INLINE ? (size_t)row->size * row->limit
						     : sizeof(void *);

	if ((uintptr_t)member - (uintptr_t)&e->plan < sizeof(e->plan))
		__builtin_memset(e->plan_seen + ((uintptr_t)member - (uintptr_t)&e->plan), 1, size);
	else if (element == (uintptr_t)e->plan.partitions)
		__builtin_memset(e->partition_seen + row->offset, 1, size);
}

static uint32_t visit(struct hspv_row_walk *walk, const struct hspv_row *row, void *member)
{
	struct encoder *e = (struct encoder *)walk;
	const struct hspv_range *range = member;
	uint32_t count = 0;

	mark_seen(e, row, member);
	if (row->type == HSPV_ROW_NUMBER) {
		hspv_row_count(walk, row, number_at(member, row->size));
		put_value(e, number_at(member, row->size));
	} else if (row->type == HSPV_ROW_RANGE) {
		put_value(e, range->base);
		put_value(e, hspv_range_size(*range));
	} else {
		count = row->type == HSPV_ROW_INLINE ? row->limit : put_pointer(e, row, member);
	}
	walk->failed = e->arena->exhausted;
	return count;
}

static bool is_all_seen(const void *structure, const bool *seen, size_t from, size_t size)
{
	for (size_t i = from; i < size; i++)
		if (((const uint8_t *)structure)[i] && !seen[i])
			return false;
	return true;
}

/*
 * A feature adds its members at the end of the plan or of a partition. If it has no section,
 * sealing would drop them, and the firmware would run without that feature.
 */
static bool is_complete(const struct encoder *e)
{
	hspv_for_each(partition, e->plan.partitions, e->plan.partition_count)
		if (!is_all_seen(partition, e->partition_seen,
				 offsetof(struct hspv_partition, machine), sizeof(*partition)))
			return false;
	return is_all_seen(&e->plan, e->plan_seen, offsetof(struct hspv_plan, aia),
			   sizeof(e->plan));
}

static void add_bytes(struct hspv_arena *arena, hspv_bytes *to, const hspv_bytes *from)
{
	hspv_for_each(byte, from->at, from->count)
		*hspv_append(arena, to) = *byte;
}

static void put_sections(struct encoder *e, const struct hspv_sealed_build *build,
			 hspv_bytes *sections)
{
	hspv_for_each_section(section, build, rows) {
		e->values.count = 0;
		e->used = false;
		hspv_walk_rows(&e->walk, (*section)->rows, &e->plan);
		if (!e->used || e->arena->exhausted)
			continue;
		put(e->arena, sections, hspv_pool_add_string(&e->pool, (*section)->name));
		add_bytes(e->arena, sections, &e->values);
	}
}

struct hspv_value hspv_encode_plan(const struct hspv_plan *plan,
				   const struct hspv_sealed_build *build, struct hspv_arena *arena)
{
	struct encoder e = { .walk.visit = visit, .arena = arena, .plan = *plan };
	hspv_bytes sections = { 0 }, all = { 0 };

	hspv_pool_init(&e.pool, arena);
	e.walk.failed = arena->exhausted;
	put_sections(&e, build, &sections);
	*hspv_append(arena, &e.pool.bytes) = 0;
	while (all.count < HSPV_SEALED_HEADER && !arena->exhausted)
		*hspv_append(arena, &all) = 0;
	put(arena, &all, e.pool.bytes.count);
	add_bytes(arena, &all, &e.pool.bytes);
	add_bytes(arena, &all, &sections);
	if (arena->exhausted || !is_complete(&e))
		return (struct hspv_value){ 0 };
	fdt32_st(all.at, HSPV_SEALED_VERSION);
	fdt64_st(all.at + HSPV_SEALED_HASH,
		 hspv_sealed_hash(all.at + HSPV_SEALED_HEADER, all.count - HSPV_SEALED_HEADER));
	return (struct hspv_value){ all.at, all.count };
}
