/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The layout is that of version 1 in HSS's include/hss_types.h, little-endian.
 *
 * All four U54s enter the firmware in M-mode with skip-opensbi, so HSS's own OpenSBI does not run.
 * The first owns every chunk, so none starts before all are loaded. Outside the tests,
 * `hss-payload-generator -d` has read such a payload, and the tests' loader has booted one of the
 * generator's.
 */
#include "hss_image.h"

#include <endian.h>
#include <string.h>

#define MAGIC 0xb007c0deU
#define VERSION 1
#define U54_COUNT 4
#define NAME_SIZE 256
#define MACHINE_MODE 3
#define SKIP_OPENSBI 0x40
#define ANCILLARY_DATA 0x80 /* Also in the owner of the chunk whose address goes in a1. */
#define ALIGNMENT 8

/*
 * Only the first U54 owns chunks. HSS starts the others with it, and with its a1, because they have
 * the same entry. A hart with chunks of its own would start as soon as those were loaded.
 */
#define OWNER 1

struct hart {
	uint64_t entry;
	uint8_t mode, flags, padding[6];
	uint64_t chunk_count, first_chunk, last_chunk;
	char name[NAME_SIZE];
};

struct header {
	uint32_t magic, version;
	uint64_t data_offset;
	uint32_t crc, padding;
	uint64_t chunks_offset, zero_chunks_offset;
	struct hart harts[U54_COUNT];
	char name[NAME_SIZE];
	uint64_t size;
	uint8_t signature[144];
};

/* Each of the two tables ends with an entry of size 0. */
struct chunk {
	uint32_t owner, padding;
	uint64_t offset, address, size;
	uint32_t crc, end_padding;
};

struct zero_chunk {
	uint32_t owner, padding;
	uint64_t address, size;
};

_Static_assert(sizeof(struct header) == 1632 && sizeof(struct chunk) == 40, "HSS's layout");

/* That of Ethernet and zlib. */
static uint32_t crc32(const void *data, size_t size)
{
	const uint8_t *bytes = data;
	uint32_t crc = UINT32_MAX;

	for (size_t i = 0; i < size; i++) {
		crc ^= bytes[i];
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xedb88320U : 0);
	}
	return ~crc;
}

static size_t padded(size_t size)
{
	return size + -size % ALIGNMENT;
}

static void describe_harts(struct header *header, uint64_t entry, size_t chunk_count)
{
	struct hart *owner = &header->harts[OWNER - 1];

	for (size_t i = 0; i < U54_COUNT; i++)
		header->harts[i] = (struct hart){ .entry = htole64(entry),
						  .mode = MACHINE_MODE,
						  .flags = SKIP_OPENSBI | ANCILLARY_DATA };
	owner->chunk_count = htole64(chunk_count);
	owner->last_chunk = htole64(chunk_count - 1);
	snprintf(owner->name, sizeof(owner->name), "OpenSBI with libhspv");
}

/* Fills in the table of chunks, and the data from @offset on. */
static void write_chunks(char *image, size_t offset, const struct images *images, uint64_t tree)
{
	char *next = image + sizeof(struct header);

	for (size_t i = 0; i < images->count; i++) {
		const struct segment *segment = &images->segments[i];
		uint32_t owner = OWNER | (segment->range.base == tree ? ANCILLARY_DATA : 0);
		struct chunk chunk = { .owner = htole32(owner),
				       .offset = htole64(offset),
				       .address = htole64(segment->range.base),
				       .size = htole64(segment->size) };

		if (!segment_is_preloaded(segment))
			continue;
		chunk.crc = htole32(crc32(segment->bytes, segment->size));
		next = mempcpy(next, &chunk, sizeof(chunk));
		memcpy(image + offset, segment->bytes, segment->size);
		offset += padded(segment->size);
	}
}

struct blob hss_image_make(const struct images *images, uint64_t entry, uint64_t tree,
			   const char *name)
{
	struct header header = { .magic = htole32(MAGIC), .version = htole32(VERSION) };
	size_t count = 0, data_size = 0, zero_chunks, data;
	struct blob image;

	for (size_t i = 0; i < images->count; i++) {
		if (segment_is_preloaded(&images->segments[i])) {
			count++;
			data_size += padded(images->segments[i].size);
		}
	}
	zero_chunks = sizeof(header) + (count + 1) * sizeof(struct chunk);
	data = zero_chunks + sizeof(struct zero_chunk);
	image.size = data + data_size;
	image.data = need(calloc(1, image.size + 1));
	write_chunks(image.data, data, images, tree);

	header.chunks_offset = htole64(sizeof(header));
	header.zero_chunks_offset = htole64(zero_chunks);
	header.data_offset = htole64(data);
	header.size = htole64(image.size);
	describe_harts(&header, entry, count);
	snprintf(header.name, sizeof(header.name), "%s", name);
	header.crc = htole32(crc32(&header, sizeof(header)));
	memcpy(image.data, &header, sizeof(header));
	return image;
}
