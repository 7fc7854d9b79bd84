/* SPDX-License-Identifier: BSD-2-Clause */
#include <stdio.h>
#include <stdlib.h>

#include "base/sha256.h"
#include "features/images/image.h"
#include "support/trees.h"

/* A page each of: code, data with the tree at its top, shared RAM, read-only RAM and MMIO. */
#define PAGE 0x1000UL
#define CODE 0x180000000UL
#define DATA (CODE + PAGE)
#define SHARED (CODE + 2 * PAGE)
#define TREE (SHARED - 0x100)
#define READ_ONLY (CODE + 3 * PAGE)
#define MMIO (CODE + 4 * PAGE)
#define REGION_BASE 0x90000000UL

#define KERNEL "/images/kernel"
#define EXTRA "/images/extra"
#define CHOSEN "/configurations/chosen"
#define OUTSIDE "loads outside the partition's private, writable RAM"
#define DAMAGED "is a damaged FIT"
#define PART_SIZE 61

static struct hspv_area areas[] = {
	{ .range = { CODE, DATA }, .rights = HSPV_RWX },
	{ .range = { DATA, SHARED }, .rights = HSPV_RW },
	{ .range = { SHARED, READ_ONLY }, .rights = HSPV_RW, .shared = true },
	{ .range = { READ_ONLY, MMIO }, .rights = HSPV_R },
	{ .range = { MMIO, MMIO + PAGE }, .rights = HSPV_RW, .kind = HSPV_AREA_MMIO },
};

static struct hspv_partition partition;
static struct hspv_loaded loaded;
static _Alignas(8) uint8_t fit[0x10000], ram[2 * PAGE], content[2 * PAGE + 8];
static uint8_t *region;
static uint64_t unbacked;

static void *map(void *context, uint64_t address, uint64_t size)
{
	(void)context;
	if (address == unbacked)
		return NULL;
	if (address == REGION_BASE)
		return region;
	assert_in_range(address, CODE, SHARED);
	assert_true(size <= SHARED - address);
	return ram + (address - CODE);
}

/* The image is given exactly, so ASan guards its end. A refused one must leave RAM alone. */
static const char *load(const void *image, size_t size)
{
	static const struct hspv_port port = { .map = map };
	static const uint8_t blank[sizeof(ram)];
	const char *why;

	region = malloc(size + !size);
	memcpy(region, image, size);
	memset(ram, 0, sizeof(ram));
	why = hspv_image_load(&partition, &port, (struct hspv_image){ .size = size }, &loaded);
	free(region);
	if (why)
		assert_int_equal(memcmp(ram, blank, sizeof(ram)), 0);
	return why ? why : "loaded";
}

static int at(const char *path)
{
	return fdt_path_offset(fit, path);
}

static void set(const char *path, const char *name, const void *value, size_t size)
{
	assert_int_equal(fdt_setprop(fit, at(path), name, value, (int)size), 0);
}

#define SET_TEXT(path, name, text) set(path, name, text, sizeof(text))

static void set_number(const char *path, const char *name, uint64_t value)
{
	assert_int_equal(value >> 32 ? fdt_setprop_u64(fit, at(path), name, value)
				     : fdt_setprop_u32(fit, at(path), name, (uint32_t)value),
			 0);
}

static void drop(const char *path, const char *name)
{
	assert_int_equal(fdt_delprop(fit, at(path), name), 0);
}

static void add_part(const char *name, uint64_t address, const uint8_t *data)
{
	int node = fdt_add_subnode(fit, at("/images"), name);
	uint8_t digest[HSPV_SHA256_SIZE];

	hspv_sha256(data, PART_SIZE, digest);
	assert_int_equal(fdt_setprop(fit, node, "data", data, PART_SIZE), 0);
	assert_int_equal(fdt_setprop_u64(fit, node, "load", address), 0);
	node = fdt_add_subnode(fit, node, "hash");
	assert_int_equal(fdt_setprop(fit, node, "algo", "sha256", sizeof("sha256")), 0);
	assert_int_equal(fdt_setprop(fit, node, "value", digest, sizeof(digest)), 0);
}

static int reset(void **state)
{
	(void)state;
	partition = (struct hspv_partition){ .areas = areas,
					     .area_count = sizeof(areas) / sizeof(*areas),
					     .entry = CODE,
					     .image = { REGION_BASE, REGION_BASE + sizeof(fit) },
					     .tree_slot = { TREE, SHARED } };
	unbacked = 1;
	for (size_t i = 0; i < sizeof(content); i++)
		content[i] = (uint8_t)(i % 251 + 1);
	fdt_create_empty_tree(fit, sizeof(fit));
	fdt_add_subnode(fit, 0, "images");
	fdt_add_subnode(fit, fdt_add_subnode(fit, 0, "configurations"), "chosen");
	fdt_add_subnode(fit, at("/configurations"), "other");
	add_part("kernel", CODE, content);
	add_part("initrd", DATA, content + 1);
	add_part("extra", CODE + PART_SIZE, content + 2);
	SET_TEXT("/configurations", "default", "chosen");
	SET_TEXT(CHOSEN, "kernel", "kernel");
	SET_TEXT(CHOSEN, "ramdisk", "initrd");
	SET_TEXT(CHOSEN, "loadables", "extra");
	SET_TEXT(KERNEL, "compression", "none");
	set_number(KERNEL, "entry", CODE + 2);
	return 0;
}

static size_t pack(void)
{
	assert_int_equal(fdt_pack(fit), 0);
	return fdt_totalsize(fit);
}

/* Makes @change to the good FIT, and loads it. */
#define EXPECT(change, outcome)                                                                    \
	do {                                                                                       \
		reset(NULL);                                                                       \
		change;                                                                            \
		assert_string_equal(load(fit, pack()), outcome);                                   \
	} while (0)

static void assert_parts_arrived(void)
{
	uint8_t expected[sizeof(ram)] = { 0 };

	memcpy(expected, content, PART_SIZE);
	memcpy(expected + PAGE, content + 1, PART_SIZE);
	memcpy(expected + PART_SIZE, content + 2, PART_SIZE);
	assert_memory_equal(ram, expected, sizeof(ram));
}

/* Moves the kernel's data after the tree, and returns the size of it all. */
static size_t make_external(const char *property, size_t gap)
{
	size_t start;
	bool absolute = !strcmp(property, "data-position");

	drop(KERNEL, "data");
	set_number(KERNEL, "data-size", PART_SIZE);
	set_number(KERNEL, property, gap);
	start = (pack() + 3) / 4 * 4 + gap;
	if (absolute)
		fdt_setprop_inplace_u32(fit, at(KERNEL), property, (uint32_t)start);
	memcpy(fit + start, content, PART_SIZE);
	return start + PART_SIZE;
}

static void a_raw_image_is_copied_to_the_entry(void **state)
{
	(void)state;
	for (size_t shift = 0; shift < 8; shift += 2) {
		partition.entry = CODE + shift;
		for (size_t size = 4; size < 80; size++) {
			assert_string_equal(load(content, size), "loaded");
			assert_memory_equal(ram + shift, content, size);
			assert_int_equal(ram[shift + size], 0);
			assert_int_equal(loaded.entry, partition.entry);
			assert_true(hspv_range_empty(loaded.initrd));
		}
	}
}

static void only_a_whole_raw_region_may_cover_the_tree(void **state)
{
	(void)state;
	partition.image.end = REGION_BASE + 2 * PAGE;
	assert_string_equal(load(content, TREE - CODE), "loaded");
	assert_string_equal(load(content, TREE - CODE + 1),
			    "loads over the partition's device tree");
	assert_string_equal(load(content, 2 * PAGE), "loaded");
	assert_string_equal(load(content, 2 * PAGE + 1), "is larger than its region");
	partition.image.end++;
	assert_string_equal(load(content, 2 * PAGE + 1), OUTSIDE);
}

static void what_cannot_be_a_program_is_refused(void **state)
{
	(void)state;
	assert_string_equal(load(content, 0), "is empty");
	assert_string_equal(load("\0\0\0\0", 4), "is empty");
	assert_string_equal(load("\177ELF", 4), "is an ELF file, which needs `hspv pack`");
	EXPECT(unbacked = REGION_BASE, "cannot be read");
	EXPECT(unbacked = DATA, "loads where no RAM answers");
}

static void a_fit_gives_its_parts_entry_and_initrd(void **state)
{
	(void)state;
	assert_string_equal(load(fit, pack()), "loaded");
	assert_parts_arrived();
	assert_int_equal(loaded.entry, CODE + 2);
	assert_int_equal(loaded.initrd.base, DATA);
	assert_int_equal(loaded.initrd.end, DATA + PART_SIZE);
	EXPECT((drop(KERNEL, "entry"), drop(CHOSEN, "ramdisk")), "loaded");
	assert_int_equal(loaded.entry, CODE);
	assert_true(hspv_range_empty(loaded.initrd));
	EXPECT((drop(CHOSEN, "kernel"), SET_TEXT(CHOSEN, "firmware", "kernel")), "loaded");
	assert_parts_arrived();
	for (size_t gap = 0; gap < 16; gap++) {
		reset(NULL);
		assert_string_equal(
			load(fit, make_external(gap < 8 ? "data-offset" : "data-position", gap)),
			"loaded");
		assert_parts_arrived();
	}
}

static void each_part_stays_in_private_ram(void **state)
{
	static const uint64_t outside[] = { 0,	       CODE - 1, SHARED - PART_SIZE + 1, SHARED,
					    READ_ONLY, MMIO,	 UINT64_MAX - 8 };
	static const uint64_t no_code[] = { 0, CODE + 1, DATA, UINT64_MAX - 1 };

	(void)state;
	hspv_for_each(address, outside, sizeof(outside) / sizeof(*outside))
		EXPECT(set_number(EXTRA, "load", *address), OUTSIDE);
	hspv_for_each(address, no_code, sizeof(no_code) / sizeof(*no_code))
		EXPECT(set_number(KERNEL, "entry", *address),
		       "has an entry that the partition cannot execute");
	EXPECT(set_number(EXTRA, "load", TREE - PART_SIZE), "loaded");
	EXPECT(set_number(EXTRA, "load", TREE - PART_SIZE + 1),
	       "loads over the partition's device tree");
	EXPECT(set_number(EXTRA, "load", CODE + PART_SIZE - 1), "has parts that overlap");
	EXPECT(set_number(EXTRA, "load", DATA - PART_SIZE), "loaded");
	EXPECT(set_number(EXTRA, "load", DATA - PART_SIZE + 1), "has parts that overlap");
}

static void each_part_needs_its_hash(void **state)
{
	static const char none[] = "has a part with no SHA-256 hash";

	(void)state;
	EXPECT(set(KERNEL, "data", content + 1, PART_SIZE), "has a wrong hash");
	EXPECT(set("/images/initrd", "data", content, PART_SIZE), "has a wrong hash");
	EXPECT(set(EXTRA "/hash", "value", content, HSPV_SHA256_SIZE), "has a wrong hash");
	EXPECT(set(EXTRA "/hash", "value", content, HSPV_SHA256_SIZE - 1), none);
	EXPECT(SET_TEXT(EXTRA "/hash", "algo", "crc32"), none);
	EXPECT(fdt_del_node(fit, at(EXTRA "/hash")), none);
	EXPECT(fdt_add_subnode(fit, at(EXTRA), "hash-2"), "loaded");
}

static void name_extra(int times)
{
	while (--times)
		fdt_appendprop(fit, at(CHOSEN), "loadables", "extra", sizeof("extra"));
}

static void add_nodes(int count, int width)
{
	char name[512];

	while (count--) {
		(void)snprintf(name, sizeof(name), "%0*d", width, count);
		assert_true(fdt_add_subnode(fit, 0, name) > 0);
	}
}

static void an_incomplete_fit_is_refused(void **state)
{
	(void)state;
	EXPECT(drop("/configurations", "default"), "has no default configuration");
	EXPECT(fdt_del_node(fit, at("/configurations")), "has no default configuration");
	EXPECT(SET_TEXT("/configurations", "default", "other"), "has no kernel or firmware");
	EXPECT(SET_TEXT(CHOSEN, "firmware", "extra"), "has both a kernel and firmware");
	EXPECT(fdt_del_node(fit, at("/images")), "names a part that it does not have");
	EXPECT(SET_TEXT(CHOSEN, "loadables", "extra\0lost"), "names a part that it does not have");
	EXPECT(SET_TEXT(CHOSEN, "ramdisk", "initrd\0extra"), DAMAGED);
	EXPECT(set(CHOSEN, "loadables", "extra", 5), DAMAGED);
	EXPECT(set(KERNEL, "entry", content, 3), DAMAGED);
	EXPECT(SET_TEXT(KERNEL, "compression", "gzip"), "is compressed");
	EXPECT(drop(EXTRA, "load"), "has a part with no load address");
	EXPECT(drop(EXTRA, "data"), "has a part with no data");
	EXPECT(set_number(EXTRA, "data-offset", UINT64_MAX), "is truncated");
	EXPECT((set_number(EXTRA, "data-position", 8), set_number(EXTRA, "data-size", UINT64_MAX)),
	       "is truncated");
	EXPECT(name_extra(14), "has parts that overlap");
	EXPECT(name_extra(15), "has too many parts");
	EXPECT(add_nodes(1024, 1), "is too complex a FIT");
	EXPECT(add_nodes(1, 300), "is too complex a FIT");
}

static void a_fit_cut_at_any_length_is_refused(void **state)
{
	size_t size = make_external("data-offset", 0);

	(void)state;
	while (size--)
		assert_string_equal(load(fit, size), size < 4 ? "is empty" : "is truncated");
}

/* As a property's length, -12 would lead a walk back to the same property. */
static void a_damaged_word_is_harmless(void **state)
{
	static const uint32_t values[] = { 0, 1, 2, 3, 4, 9, 15, 41, INT32_MAX, -12U, -4U, -1U };
	size_t size = pack(), refused = 0;

	(void)state;
	for (size_t offset = 4; offset + 4 <= size; offset += 4) {
		uint32_t before = fdt32_ld((fdt32_t *)(fit + offset));

		hspv_for_each(value, values, sizeof(values) / sizeof(*values)) {
			fdt32_st(fit + offset, *value);
			if (strcmp(load(fit, size), "loaded") != 0)
				refused++;
			else
				assert_non_null(memmem(ram, sizeof(ram), content, PART_SIZE));
		}
		fdt32_st(fit + offset, before);
	}
	assert_true(refused > size);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_raw_image_is_copied_to_the_entry, reset),
		cmocka_unit_test_setup(only_a_whole_raw_region_may_cover_the_tree, reset),
		cmocka_unit_test_setup(what_cannot_be_a_program_is_refused, reset),
		cmocka_unit_test_setup(a_fit_gives_its_parts_entry_and_initrd, reset),
		cmocka_unit_test_setup(each_part_stays_in_private_ram, reset),
		cmocka_unit_test_setup(each_part_needs_its_hash, reset),
		cmocka_unit_test_setup(an_incomplete_fit_is_refused, reset),
		cmocka_unit_test_setup(a_fit_cut_at_any_length_is_refused, reset),
		cmocka_unit_test_setup(a_damaged_word_is_harmless, reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
