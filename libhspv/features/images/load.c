/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Checks an image against its partition, copies it, and measures it. The copy is made with M-mode's
 * rights, so these checks are all that keeps an image within its partition.
 */
#include <libfdt.h>

#include "base/list.h"
#include "features/images/image.h"

#define ELF_MAGIC 0x7f454c46
#define WRONG_HASH "has a wrong hash"

typedef uint32_t __attribute__((may_alias)) any32;

/* OpenSBI's memcpy() moves bytes. Data in a FIT is aligned to 4, and only by luck to 8. */
void hspv_image_copy(uint8_t *to, const uint8_t *from, uint64_t size)
{
	uintptr_t both = (uintptr_t)to | (uintptr_t)from;
	uint64_t done = 0;

	if (both % 8 == 0) {
#pragma GCC unroll 4
		for (; done < size / 8 * 8; done += 8)
			*(hspv_any64 *)(to + done) = *(const hspv_any64 *)(from + done);
	} else if (both % 4 == 0) {
#pragma GCC unroll 4
		for (; done < size / 4 * 4; done += 4)
			*(any32 *)(to + done) = *(const any32 *)(from + done);
	}
	for (; done < size; done++)
		to[done] = from[done];
}

/* Shared memory does not count, as a neighbour may be using it, or could change what is loaded. */
static bool is_private_ram(const struct hspv_partition *partition, struct hspv_range range)
{
	if (!hspv_partition_has_ram(partition, range.base, hspv_range_size(range), HSPV_W))
		return false;
	hspv_for_each(area, partition->areas, partition->area_count)
		if (area->shared && hspv_range_overlaps(area->range, range))
			return false;
	return true;
}

static const char *check_places(const struct hspv_partition *partition,
				const struct hspv_contents *contents)
{
	const struct hspv_area *code = hspv_partition_area(partition, contents->loaded.entry);

	for (size_t i = 0; i < contents->count; i++) {
		const struct hspv_part *part = &contents->parts[i];
		/*
		 * A raw image that fills its region does not say where its program ends. It may
		 * cover the tree's slot, as the tree is written afterwards.
		 */
		bool padded = !part->digest && part->size == hspv_range_size(partition->image);
		struct hspv_range range;

		if (!hspv_range_make(&range, part->address, part->size) ||
		    !is_private_ram(partition, range))
			return "loads outside the partition's private, writable RAM";
		if (!padded && hspv_range_overlaps(range, partition->tree_slot))
			return "loads over the partition's device tree";
		for (const struct hspv_part *other = contents->parts; other < part; other++)
			if (other->address < range.end && range.base < other->address + other->size)
				return "has parts that overlap";
	}
	if (!code || !(code->rights & HSPV_X) || contents->loaded.entry % 2)
		return "has an entry that the partition cannot execute";
	return NULL;
}

static bool is_intact(const struct hspv_part *part)
{
	uint8_t digest[HSPV_SHA256_SIZE];

	hspv_sha256(part->data, part->size, digest);
	return hspv_sha256_equal(digest, part->digest);
}

static const char *read_contents(const uint8_t *image, uint64_t size,
				 struct hspv_contents *contents)
{
	uint32_t magic = size < sizeof(magic) ? 0 : fdt_magic(image);

	if (magic == FDT_MAGIC)
		return hspv_fit_read(image, size, contents);
	/* No program starts with zeros, an illegal instruction: nothing was put here. */
	if (!magic)
		return "is empty";
	if (magic == ELF_MAGIC)
		return "is an ELF file, which needs `hspv pack`";
	contents->parts[contents->count++] = (struct hspv_part){ .data = image,
								 .address = contents->loaded.entry,
								 .size = size };
	return NULL;
}

/*
 * A signature covers the parts' hashes, but neither their data nor their sizes. So the hashes are
 * checked before the copy too: a forged part could otherwise wipe RAM that the old image relies on.
 */
static const char *check_signed(const uint8_t *image, const struct hspv_contents *contents,
				const struct hspv_key *key, hspv_verifier *verify)
{
	const char *why;

	if (!verify)
		return "cannot be verified, as this firmware is built without signatures";
	if (!contents->parts[0].digest)
		return "is not a signed FIT";
	why = verify(image, contents, key);
	for (size_t i = 0; !why && i < contents->count; i++)
		if (!is_intact(&contents->parts[i]))
			why = WRONG_HASH;
	return why;
}

/* Hashes the parts at their @places, once all are there. False if one is not what the FIT says. */
static bool measure(struct hspv_contents *contents, uint8_t *const *places)
{
	uint8_t digests[HSPV_MAX_PARTS][HSPV_SHA256_SIZE];

	for (size_t i = 0; i < contents->count; i++) {
		const struct hspv_part *part = &contents->parts[i];

		hspv_sha256(places[i], part->size, digests[i]);
		if (part->digest && !hspv_sha256_equal(digests[i], part->digest))
			return false;
	}
	if (contents->count == 1)
		__builtin_memcpy(contents->loaded.digest, digests[0], HSPV_SHA256_SIZE);
	else
		hspv_sha256(digests, contents->count * HSPV_SHA256_SIZE, contents->loaded.digest);
	return true;
}

static const char *place_parts(const struct hspv_port *port, struct hspv_contents *contents)
{
	uint8_t *places[HSPV_MAX_PARTS];

	for (size_t i = 0; i < contents->count; i++) {
		const struct hspv_part *part = &contents->parts[i];

		places[i] = port->map(port->context, part->address, part->size);
		if (!places[i])
			return "loads where no RAM answers";
	}
	for (size_t i = 0; i < contents->count; i++)
		hspv_image_copy(places[i], contents->parts[i].data, contents->parts[i].size);
	if (measure(contents, places))
		return NULL;
	for (size_t i = 0; i < contents->count; i++)
		__builtin_memset(places[i], 0, contents->parts[i].size);
	return WRONG_HASH;
}

static uint64_t extent_of(const uint8_t *image, const struct hspv_contents *contents)
{
	uint64_t extent = contents->parts[0].digest ? fdt_totalsize(image) : 0;

	hspv_for_each(part, contents->parts, contents->count)
		extent = HSPV_MAX(extent, (uint64_t)(part->data - image) + part->size);
	return extent;
}

const char *hspv_image_load(const struct hspv_partition *partition, const struct hspv_port *port,
			    struct hspv_image image, struct hspv_loaded *loaded)
{
	struct hspv_contents contents = { .loaded.entry = partition->entry };
	uint64_t size = image.offset + image.size;
	const uint8_t *bytes;
	const char *why;

	if (!image.size)
		return "is empty";
	if (size > hspv_range_size(partition->image))
		return "is larger than its region";
	bytes = port->map(port->context, partition->image.base, size);
	if (!bytes || (uintptr_t)bytes % 8)
		return "cannot be read";
	bytes += image.offset;
	why = read_contents(bytes, image.size, &contents);
	if (!why)
		why = check_places(partition, &contents);
	if (!why && partition->key)
		why = check_signed(bytes, &contents, partition->key, image.verify);
	if (!why)
		why = place_parts(port, &contents);
	if (why)
		return why;
	*loaded = contents.loaded;
	loaded->extent = extent_of(bytes, &contents);
	return NULL;
}
