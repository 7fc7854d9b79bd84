/* SPDX-License-Identifier: BSD-2-Clause */
/* Mutates flattened trees by node, property and cell, so that most of them are still trees. */
#include <libfdt.h>
#include <stdlib.h>

#include "fuzz.h"

#define MAX_TOKENS 16384
#define MAX_PIECE 0x4000
#define PROPERTY_HEAD 12

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
				 size_t second_size, uint8_t *out, size_t room, unsigned int seed);

struct tree {
	uint8_t *bytes;
	size_t size, room, count;
	size_t at[MAX_TOKENS + 1]; /* Of each tag in @bytes. An edit makes the later ones stale. */
};

static struct tree tree, donor;
static _Alignas(8) uint8_t piece[MAX_PIECE + PROPERTY_HEAD + 4];
static unsigned int state;

static size_t below(size_t bound)
{
	require(bound);
	return (size_t)rand_r(&state) % bound;
}

static size_t padded(size_t size)
{
	return (size + 3) / 4 * 4;
}

static uint32_t get(const uint8_t *bytes)
{
	return fdt32_ld((const fdt32_t *)bytes);
}

static void put(uint8_t *bytes, size_t value)
{
	fdt32_st(bytes, (uint32_t)value);
}

static uint32_t tag(const struct tree *t, size_t token)
{
	return get(t->bytes + t->at[token]);
}

static char *strings(const struct tree *t)
{
	return (char *)t->bytes + fdt_off_dt_strings(t->bytes);
}

/* False unless it is laid out as dtc does it. libfdt is not safe to edit damaged trees with. */
static bool scan(struct tree *t, const uint8_t *bytes, size_t size, size_t room)
{
	size_t at, end, names;

	t->bytes = (uint8_t *)bytes;
	t->size = size;
	t->room = room;
	if (size < sizeof(struct fdt_header))
		return false;
	at = fdt_off_dt_struct(bytes);
	end = at + fdt_size_dt_struct(bytes);
	names = fdt_size_dt_strings(bytes);
	if (at < sizeof(struct fdt_header) || (at | end) % 4 || end != fdt_off_dt_strings(bytes) ||
	    end + names > size || bytes[end + names - 1])
		return false;
	for (t->count = 0; at < end && t->count < MAX_TOKENS; t->count++, at += 4) {
		t->at[t->count] = at;
		if (get(bytes + at) == FDT_BEGIN_NODE) {
			at += padded(strnlen((const char *)bytes + at + 4, end - at - 4) + 1);
		} else if (get(bytes + at) == FDT_PROP) {
			if (end - at < PROPERTY_HEAD || get(bytes + at + 8) >= names)
				return false;
			at += 8 + padded(get(bytes + at + 4));
		}
	}
	t->at[t->count] = at;
	return at == end && t->count && tag(t, 0) == FDT_BEGIN_NODE;
}

/* A token of @kind, or else the root. The configuration tends to lie near one of the ends. */
static size_t pick(const struct tree *t, uint32_t kind)
{
	for (int tries = 0; tries < 64; tries++) {
		size_t token = below(below(2) ? t->count : HSPV_MIN(t->count, (size_t)64));

		if (below(3) == 0)
			token = t->count - 1 - token;
		if (tag(t, token) == kind)
			return token;
	}
	return 0;
}

/* The token that follows a property, or all of a node. */
static size_t after(const struct tree *t, size_t token)
{
	int depth = 0;

	do
		depth += (tag(t, token) == FDT_BEGIN_NODE) - (tag(t, token) == FDT_END_NODE);
	while (++token < t->count && depth > 0);
	return token;
}

static bool splice(size_t at, size_t cut, const void *bytes, size_t size)
{
	if (tree.size - cut + size > tree.room)
		return false;
	memmove(tree.bytes + at + size, tree.bytes + at + cut, tree.size - at - cut);
	memcpy(tree.bytes + at, bytes, size);
	tree.size += size - cut;
	fdt_set_totalsize(tree.bytes, (uint32_t)(fdt_totalsize(tree.bytes) + size - cut));
	return true;
}

/* Puts @size bytes of the piece in place of the tokens from @first up to @end. */
static void replace(size_t first, size_t end, size_t size)
{
	size_t cut = tree.at[end] - tree.at[first];
	uint32_t growth = (uint32_t)(size - cut);

	if (!splice(tree.at[first], cut, piece, size))
		return;
	fdt_set_size_dt_struct(tree.bytes, fdt_size_dt_struct(tree.bytes) + growth);
	fdt_set_off_dt_strings(tree.bytes, fdt_off_dt_strings(tree.bytes) + growth);
}

/* The offset of @name among the strings, to which it is added if need be. */
static size_t intern(const char *name)
{
	size_t size = fdt_size_dt_strings(tree.bytes), length = strlen(name) + 1;
	const char *found = memmem(strings(&tree), size, name, length);

	if (found)
		return (size_t)(found - strings(&tree));
	if (!splice(fdt_off_dt_strings(tree.bytes) + size, 0, name, length))
		return 0;
	fdt_set_size_dt_strings(tree.bytes, (uint32_t)(size + length));
	return size;
}

/* Changes a property's value or a node's name, and its length. */
static void change_bytes(size_t token)
{
	size_t head = tag(&tree, token) == FDT_PROP ? PROPERTY_HEAD : 4;
	size_t size = tree.at[token + 1] - tree.at[token];
	char *value = (char *)piece + head;

	if (size > MAX_PIECE / 2)
		return;
	memcpy(piece, tree.bytes + tree.at[token], size);
	size = head == PROPERTY_HEAD ? get(piece + 4) : strlen(value);
	size = LLVMFuzzerMutate(piece + head, size, 2 * size + 16);
	memset(value + size, 0, 4);
	if (head == PROPERTY_HEAD)
		put(piece + 4, size = below(2) ? size : padded(size));
	else
		size = strlen(value) + 1;
	memset(value + size, 0, 4);
	replace(token, token + 1, head + padded(size));
}

/* A cell of a value or, now and then, a property's length or a word of the header. */
static uint8_t *pick_cell(void)
{
	size_t token = pick(&tree, FDT_PROP);
	uint8_t *property = tree.bytes + tree.at[token];
	size_t cells = token ? get(property + 4) / 4 : 0;

	if (!below(16))
		return below(4) ? property + 4 : tree.bytes + 4 * below(10);
	return cells ? property + PROPERTY_HEAD + 4 * below(cells) : piece;
}

static void change_cell(void)
{
	uint8_t *cell = pick_cell();
	size_t old = get(cell), bit = (size_t)1 << below(32);
	const size_t values[] = { old + 1, old - 1,   old + bit,  old - bit,	   bit,
				  -bit,	   below(64), -below(16), get(pick_cell()) };

	put(cell, values[below(HSPV_COUNT(values))]);
}

/* Where @token of the donor fits best: in a node that is named like the one it was in. */
static size_t pick_home(size_t token)
{
	int depth = 0;

	while (token && depth >= 0) {
		token--;
		depth += (tag(&donor, token) == FDT_END_NODE) -
			 (tag(&donor, token) == FDT_BEGIN_NODE);
	}
	for (size_t i = below(4) ? 0 : tree.count; i < tree.count; i++)
		if (tag(&tree, i) == FDT_BEGIN_NODE &&
		    !strcmp((char *)tree.bytes + tree.at[i] + 4,
			    (char *)donor.bytes + donor.at[token] + 4))
			return i;
	return pick(&tree, FDT_BEGIN_NODE);
}

/* Adds a property or a node of the donor, now and then many times, to meet the limits. */
static void graft(void)
{
	size_t first = pick(&donor, below(3) ? FDT_PROP : FDT_BEGIN_NODE),
	       end = after(&donor, first);
	size_t size = donor.at[end] - donor.at[first], place = pick_home(first) + 1;

	if (size > MAX_PIECE)
		return;
	memcpy(piece, donor.bytes + donor.at[first], size);
	for (size_t i = first; i < end; i++) {
		uint8_t *property = piece + (donor.at[i] - donor.at[first]);
		const char *name;

		if (tag(&donor, i) != FDT_PROP)
			continue;
		name = strings(&donor) + get(property + 8);
		put(property + 8, intern(strcmp(name, "phandle") != 0 || below(2) ? name : "none"));
	}
	while (tag(&donor, first) != FDT_PROP && place < tree.count &&
	       tag(&tree, place) == FDT_PROP)
		place++;
	for (size_t copies = below(256) ? 1 : below(300); copies; copies--)
		replace(place, place, size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed)
{
	size_t choice, token;

	state = seed;
	choice = below(16);
	if (choice < 2 || !scan(&tree, data, size, room))
		return LLVMFuzzerMutate(data, size, room);
	token = pick(&tree, below(4) ? FDT_PROP : FDT_BEGIN_NODE);
	if (choice < 4)
		replace(token, after(&tree, token), 0);
	else if (choice < 8)
		change_bytes(token);
	else
		change_cell();
	return tree.size;
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
				 size_t second_size, uint8_t *out, size_t room, unsigned int seed)
{
	state = seed;
	if (first_size > room || !scan(&donor, second, second_size, 0) ||
	    !scan(&tree, memcpy(out, first, first_size), first_size, room))
		return 0;
	graft();
	return tree.size;
}
