/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Builds a plan in the arena from its sealed form (format.h), and bounds every value as its row
 * says. The pool is copied too, as the boot tree may lie in a guest's RAM.
 */
#include "model/packed.h"
#include "sealed/sealed.h"

struct decoder {
	struct hspv_row_walk walk; /* First, so that visit() finds the rest. */
	struct hspv_unsealer *u;
	const uint8_t *at, *end;
	uint8_t *pool;
	uint32_t pool_size;
	const char *missing; /* What the plan names and the firmware lacks. */
};

/* Passes @value on. After one that is not @valid, every value reads as 0 and the walk ends. */
static uint64_t accept(struct decoder *d, uint64_t value, bool valid)
{
	d->walk.failed |= !valid;
	return d->walk.failed ? 0 : value;
}

static uint64_t take(struct decoder *d)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64 && d->at < d->end; shift += 7) {
		value |= (uint64_t)(*d->at & 0x7f) << shift;
		if (*d->at++ < 0x80)
			return value;
	}
	return accept(d, 0, false);
}

static uint32_t take_below(struct decoder *d, uint64_t limit)
{
	uint64_t value = take(d);

	return (uint32_t)accept(d, value, value < limit);
}

/* The pool ends with a 0, so a string at any offset is terminated. */
static const char *take_string(struct decoder *d)
{
	return (const char *)d->pool + take_below(d, d->pool_size);
}

static void take_number(struct decoder *d, const struct hspv_row *row, void *member)
{
	uint64_t value = take(d);
	bool fits = row->size == 8 || !(value >> 8 * row->size);

	if (row->limit || row->of)
		fits &= value < hspv_row_limit(&d->walk, row) ||
			(row->special && value >= row->special);
	value = accept(d, value, fits);
	hspv_row_count(&d->walk, row, value);
	if (row->size == 1)
		*(uint8_t *)member = (uint8_t)value;
	else if (row->size == 2)
		*(uint16_t *)member = (uint16_t)value;
	else if (row->size == 4)
		*(uint32_t *)member = (uint32_t)value;
	else
		*(uint64_t *)member = value;
}

/* Every piece, and all that it copies, must lie in the pool. Together they are the whole tree. */
static const uint8_t *take_tree(struct decoder *d)
{
	uint32_t start = take_below(d, d->pool_size), size = 0;

	for (uint32_t at = start; size < d->walk.counts[HSPV_LAST_NUMBER] && !d->walk.failed;) {
		const uint8_t *piece = d->pool + at;
		uint32_t length = hspv_piece_length(piece);
		bool copy = *piece & HSPV_PIECE_COPY;
		uint32_t next = at + (copy ? HSPV_COPY_SIZE : 1 + length);

		size += length;
		at = (uint32_t)accept(d, next,
				      next < d->pool_size &&
					      (!copy || (hspv_piece_distance(piece) >= length &&
							 hspv_piece_distance(piece) <= at)));
	}
	return d->pool + start;
}

static const struct hspv_soc *find_soc(const struct hspv_soc *const *socs, const char *name)
{
	while (socs && *socs && !hspv_equal((*socs)->name, name))
		socs++;
	return socs ? *socs : NULL;
}

static void miss(struct decoder *d, const char *name)
{
	if (!d->walk.failed)
		d->missing = name;
	d->walk.failed = true;
}

/* The BSP's own tables come first, as they do for the planner. */
static const struct hspv_soc *take_soc(struct decoder *d)
{
	const char *name = take_string(d);
	const struct hspv_soc *soc = find_soc(d->u->input->socs, name);

	soc = soc ? soc : find_soc(d->u->build->socs, name);
	if (*name && !soc)
		miss(d, name);
	return soc;
}

static const struct hspv_dma_driver *take_driver(struct decoder *d)
{
	const struct hspv_soc *soc = d->u->plan->soc;
	const char *name = take_string(d);

	if (!*name && soc && soc->dma_filter)
		return soc->dma_filter->driver;
	hspv_for_each_section(section, d->u->build, dma_driver)
		if (hspv_equal((*section)->dma_driver->compatible, name))
			return (*section)->dma_driver;
	miss(d, *name ? name : "the SoC's DMA filter");
	return NULL;
}

static uint32_t visit(struct hspv_row_walk *walk, const struct hspv_row *row, void *member)
{
	struct decoder *d = (struct decoder *)walk;
	uint32_t count = hspv_row_limit(walk, row);
	hspv_any_pointer *pointer = member;
	uint64_t first;

	switch (row->type) {
	case HSPV_ROW_NUMBER:
		take_number(d, row, member);
		return 0;
	case HSPV_ROW_RANGE:
		first = take(d);
		return (uint32_t)accept(d, 0, hspv_range_make(member, first, take(d)));
	case HSPV_ROW_STRING:
		*pointer = take_string(d);
		return 0;
	case HSPV_ROW_SOC:
		*pointer = take_soc(d);
		return 0;
	case HSPV_ROW_DRIVER:
		*pointer = take_driver(d);
		return 0;
	case HSPV_ROW_DEVICE:
		first = take_below(d, count);
		*pointer = first ? &d->u->plan->devices[first - 1] : NULL;
		return 0;
	case HSPV_ROW_TREE:
		*pointer = take_tree(d);
		return 0;
	case HSPV_ROW_OPTIONAL:
		count *= take_below(d, 2);
		__attribute__((fallthrough));
	case HSPV_ROW_LIST:
		*pointer = count ? hspv_arena_alloc(d->u->arena, count, row->size) : NULL;
		return (uint32_t)accept(d, count, !d->u->arena->exhausted);
	default:
		return count;
	}
}

static void take_pool(struct decoder *d)
{
	d->pool_size = take_below(d, HSPV_MAX_TREE_SIZE);
	d->pool = hspv_arena_alloc(d->u->arena, d->pool_size, 1);
	if (!accept(d, d->pool_size,
		    d->pool && d->pool_size && d->pool_size < (size_t)(d->end - d->at) &&
			    !d->at[d->pool_size - 1]))
		return;
	__builtin_memcpy(d->pool, d->at, d->pool_size);
	d->at += d->pool_size;
}

/* The search only goes forward, so no section comes twice, or before one whose counts it uses. */
static void take_sections(struct decoder *d)
{
	const struct hspv_sealed_build *build = d->u->build;
	const char *name = take_string(d);

	hspv_for_each_section(section, build, rows) {
		if (!hspv_equal((*section)->name, name))
			continue;
		hspv_walk_rows(&d->walk, (*section)->rows, d->u->plan);
		if (d->at == d->end)
			return;
		name = take_string(d);
	}
	miss(d, name);
}

bool hspv_decode_plan(struct hspv_unsealer *u, struct hspv_value sealed)
{
	struct decoder d = { .walk.visit = visit, .u = u, .end = sealed.data + sealed.size };
	const uint8_t *start = sealed.data;
	uint64_t version, hash;

	if (sealed.size < HSPV_SEALED_HEADER)
		return hspv_refuse(u->input, HSPV_BAD_PLAN, "the sealed plan is cut short");
	version = hspv_take_cells(&sealed, 1);
	hash = hspv_take_cells(&sealed, 2);
	if (version != HSPV_SEALED_VERSION)
		return hspv_refuse(
			u->input, HSPV_BAD_PLAN,
			"the sealed plan has version %lu, and this release knows only %u", version,
			HSPV_SEALED_VERSION);
	if (hash != hspv_sealed_hash(sealed.data, sealed.size))
		return hspv_refuse(u->input, HSPV_BAD_PLAN, "the sealed plan fails its hash");
	d.at = sealed.data;
	take_pool(&d);
	if (!d.walk.failed)
		take_sections(&d);
	if (d.missing)
		return hspv_refuse_left_out(u, d.missing);
	/* The caller reports an arena that is too small. */
	return !d.walk.failed ||
	       (!u->arena->exhausted &&
		hspv_refuse(u->input, HSPV_BAD_PLAN,
			    "the sealed plan has a value out of bounds, before its byte %lu",
			    (unsigned long)(d.at - start)));
}
