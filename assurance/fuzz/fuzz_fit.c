/* SPDX-License-Identifier: BSD-2-Clause */
/* A refused image leaves only zeros. Any other writes only hashed bytes, to private RAM. */
#include <libfdt.h>

#include "base/sha256.h"
#include "features/images/image.h"
#include "fuzz.h"

#define PAGE 0x1000UL
#define CODE 0x80000000UL
#define DATA (CODE + PAGE)
#define SHARED (CODE + 2 * PAGE)
#define TREE (SHARED - 0x100)
#define REGION 0x90000000UL

const char *const fuzz_goals[] = { "loaded", "refused", NULL };

static struct hspv_area areas[] = {
	{ .range = { CODE, DATA }, .rights = HSPV_RWX },
	{ .range = { DATA, SHARED }, .rights = HSPV_RW },
	{ .range = { SHARED, SHARED + PAGE }, .rights = HSPV_RW, .shared = true },
	{ .range = { CODE + 3 * PAGE, CODE + 4 * PAGE }, .rights = HSPV_R },
	{ .range = { CODE + 4 * PAGE, CODE + 5 * PAGE },
	  .rights = HSPV_RW,
	  .kind = HSPV_AREA_MMIO },
};

static const struct hspv_partition partition = { .areas = areas,
						 .area_count = HSPV_COUNT(areas),
						 .entry = CODE,
						 .image = { REGION, REGION + (1 << 20) },
						 .tree_slot = { TREE, SHARED } };
static _Alignas(8) uint8_t ram[TREE - CODE];

static void *map(void *image, uint64_t address, uint64_t size)
{
	if (address == REGION)
		return image;
	require(address >= CODE && address <= TREE && size <= TREE - address);
	return ram + (address - CODE);
}

/* @contents has no parts if it is no valid FIT. */
static void load(uint8_t *image, size_t size, const struct hspv_contents *contents)
{
	static uint8_t expected[sizeof(ram)];
	const struct hspv_port port = { .context = image, .map = map };
	struct hspv_loaded loaded;

	memset(ram, 0xa5, sizeof(ram));
	memset(expected, 0xa5, sizeof(ram));
	if (hspv_image_load(&partition, &port, (struct hspv_image){ .size = size }, &loaded)) {
		for (size_t i = 0; i < sizeof(ram); i++)
			expected[i] = ram[i] ? expected[i] : 0;
		fuzz_reached("refused");
	} else if (fdt_magic(image) != FDT_MAGIC) {
		memcpy(expected, image, size);
	} else {
		require(loaded.entry >= CODE && loaded.entry < DATA && contents->count);
		require(hspv_range_empty(loaded.initrd) ||
			(loaded.initrd.base >= CODE && loaded.initrd.end <= TREE));
		hspv_for_each(part, contents->parts, contents->count) {
			uint8_t digest[HSPV_SHA256_SIZE];

			/* As it is in RAM now, after all the other parts. */
			hspv_sha256(map(NULL, part->address, part->size), part->size, digest);
			require(!memcmp(digest, part->digest, sizeof(digest)));
			memcpy(expected + (part->address - CODE), part->data, part->size);
		}
		fuzz_reached("loaded");
	}
	require(!memcmp(ram, expected, sizeof(ram)));
}

static struct hspv_contents read_fit(const uint8_t *image, size_t size)
{
	struct hspv_contents contents = { 0 };

	if (hspv_fit_read(image, size, &contents))
		contents.count = 0;
	hspv_for_each(part, contents.parts, contents.count)
		require(part->data >= image && part->size <= size &&
			part->data <= image + size - part->size);
	return contents;
}

void fuzz_one(struct input *in)
{
	uint8_t *image = fenced_copy(in);
	struct hspv_contents contents = read_fit(image, in->size);

	load(image, in->size, &contents);
	if (!contents.count)
		return;
	/* Again with the right hashes, which no fuzzer would guess. */
	hspv_for_each(part, contents.parts, contents.count)
		hspv_sha256(part->data, part->size, (uint8_t *)part->digest);
	contents = read_fit(image, in->size);
	load(image, in->size, &contents);
}
