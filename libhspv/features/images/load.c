/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Checks an image against its partition, and then copies it. The copy is made with M-mode's rights,
 * so these checks are all that keeps an image within its partition.
 */
#include <libfdt.h>

#include "base/list.h"
#include "base/sha256.h"
#include "features/images/image.h"

#define ELF_MAGIC 0x7f454c46

typedef uint32_t __attribute__((may_alias)) any32;

/* OpenSBI's memcpy() moves bytes. Data in a FIT is aligned to 4, and only by luck to 8. */
static void copy(uint8_t *to, const uint8_t *from, uint64_t size)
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

const char *hspv_image_load(const struct hspv_partition *partition, const struct hspv_port *port,
			    uint64_t size, struct hspv_loaded *loaded)
{
	struct hspv_contents contents = { .loaded.entry = partition->entry };
	uint8_t *places[HSPV_MAX_PARTS];
	const uint8_t *image;
	const char *why;

	if (!size)
		return "is empty";
	if (size > hspv_range_size(partition->image))
		return "is larger than its region";
	image = port->map(port->context, partition->image.base, size);
	if (!image || (uintptr_t)image % 8)
		return "cannot be read";
	why = read_contents(image, size, &contents);
	if (!why)
		why = check_places(partition, &contents);
	if (why)
		return why;
	/* Every part is checked before any is written. */
	for (size_t i = 0; i < contents.count; i++) {
		const struct hspv_part *part = &contents.parts[i];

		if (part->digest && !is_intact(part))
			return "has a wrong hash";
		places[i] = port->map(port->context, part->address, part->size);
		if (!places[i])
			return "loads where no RAM answers";
	}
	for (size_t i = 0; i < contents.count; i++)
		copy(places[i], contents.parts[i].data, contents.parts[i].size);
	*loaded = contents.loaded;
	return NULL;
}
