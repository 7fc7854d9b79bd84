/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Whatever is done to a signed FIT, it loads what was signed or it writes nothing. seeds.sh makes
 * the key, and signs signed.its with it.
 */
#include <libfdt.h>
#include <stdio.h>

#include "features/signatures/signature.h"
#include "fuzz.h"

#define RAM 0x80000000UL
#define REGION 0x90000000UL
#define JUNK 0xa5

const char *const fuzz_goals[] = { "loaded", "refused by RSA", "not covered", "wrong hash", NULL };

static struct hspv_key key = { .name = "test" };
static struct hspv_area area = { .range = { RAM, RAM + 0x100 }, .rights = HSPV_RWX };
static const struct hspv_partition partition = { .areas = &area,
						 .area_count = 1,
						 .entry = RAM,
						 .image = { REGION, REGION + (1 << 20) },
						 .key = &key };
static _Alignas(8) uint8_t ram[0x100];

static void *map(void *image, uint64_t address, uint64_t size)
{
	require(address == REGION || (address >= RAM && address + size <= area.range.end));
	return address == REGION ? image : ram + (address - RAM);
}

static void read_modulus(void)
{
	FILE *file = fopen("seeds/modulus", "rb");

	require(file);
	key.size = (uint32_t)fread(key.modulus, 1, sizeof(key.modulus), file);
	require(!fclose(file) && hspv_key_is_valid(&key));
}

static void check(uint8_t *image, size_t size)
{
	const struct hspv_port port = { .context = image, .map = map };
	uint8_t expected[sizeof(ram)];
	struct hspv_loaded loaded;
	const char *why;

	memset(ram, JUNK, sizeof(ram));
	memset(expected, JUNK, sizeof(ram));
	why = hspv_image_load(&partition, &port, (struct hspv_image){ 0, size, hspv_fit_verify },
			      &loaded);
	if (!why) {
		memcpy(expected, "the kernel", sizeof("the kernel"));
		memcpy(expected + 0x80, "the ramdisk", sizeof("the ramdisk"));
		require(loaded.entry == RAM + 2 && loaded.initrd.base == RAM + 0x80 &&
			hspv_range_size(loaded.initrd) == sizeof("the ramdisk"));
		fuzz_reached("loaded");
	} else if (strstr(why, "another key")) {
		fuzz_reached("refused by RSA");
	} else if (strstr(why, "does not cover")) {
		fuzz_reached("not covered");
	} else if (strstr(why, "wrong hash")) {
		fuzz_reached("wrong hash");
	}
	require(!memcmp(ram, expected, sizeof(ram)));
}

void fuzz_one(struct input *in)
{
	uint8_t *image = fenced_copy(in);
	struct hspv_contents contents = { 0 };
	bool rehashed = false;

	if (!key.size)
		read_modulus();
	check(image, in->size);
	if (hspv_fit_read(image, in->size, &contents))
		return;
	/* Again with the right hashes, as a forger would have them. */
	hspv_for_each(part, contents.parts, contents.count) {
		uint8_t digest[HSPV_SHA256_SIZE];

		hspv_sha256(part->data, part->size, digest);
		rehashed = rehashed || !hspv_sha256_equal(digest, part->digest);
		memcpy((uint8_t *)part->digest, digest, sizeof(digest));
	}
	if (rehashed)
		check(image, in->size);
}
