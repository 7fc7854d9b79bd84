/* SPDX-License-Identifier: BSD-2-Clause */
/* FITs that stock mkimage has signed, and what can be done to them without the key. */
#include <stdlib.h>

#include "features/signatures/signature.h"
#include "support/signing.h"

#define RAM 0x80000000UL
#define REGION_BASE 0x90000000UL
#define JUNK 0xa5

#define KERNEL "/images/kernel"
#define CHOSEN "/configurations/config"
#define SIGNATURE CHOSEN "/signature-dev"
#define PARTS                                                                                      \
	FIT_PART("kernel", "the kernel", "0x80000000")                                             \
	FIT_PART("disk", "the ramdisk", "0x80000100") FIT_PART("extra", "the rest", "0x80000200")
#define ROLES "kernel = \"kernel\"; ramdisk = \"disk\"; loadables = \"extra\";"
#define ALL "\"kernel\", \"ramdisk\", \"loadables\""
#define UNSIGNED FIT_SOURCE(PARTS, ROLES) "&kernel { entry = <0x80000002>; };"
#define BY(name, bits) "&config {" FIT_SIGNATURE(name, bits, ALL) "};"
#define SIGNED UNSIGNED BY("dev", "2048")

#define LOADED "loaded"
#define ALTERED "is signed by another key, or has been altered"
#define UNCOVERED "loads what its signature does not cover"
#define NO_SIGNATURE "has no signature of its key's kind on its configuration"
#define MALFORMED "has a malformed signature"

static struct hspv_key key;
static struct hspv_loaded loaded;
static hspv_verifier *verifier;
static _Alignas(8) uint8_t fit[FIT_ROOM], ram[0x1000];
static size_t fit_size;

static void *map(void *image, uint64_t address, uint64_t size)
{
	(void)size;
	return address == REGION_BASE ? image : ram + (address - RAM);
}

/* The image is given exactly, so ASan guards its end. A refused one must not touch the RAM. */
static const char *verdict(void)
{
	struct hspv_area area = { .range = { RAM, RAM + sizeof(ram) }, .rights = HSPV_RWX };
	const struct hspv_partition partition = { .areas = &area,
						  .area_count = 1,
						  .entry = RAM + 0x800,
						  .image = { REGION_BASE, REGION_BASE + FIT_ROOM },
						  .key = &key };
	const struct hspv_port port = { .context = memcpy(malloc(fit_size), fit, fit_size),
					.map = map };
	const char *why;

	memset(ram, JUNK, sizeof(ram));
	why = hspv_image_load(&partition, &port, (struct hspv_image){ 0, fit_size, verifier },
			      &loaded);
	free(port.context);
	assert_true(!why || (ram[0] == JUNK && !memcmp(ram, ram + 1, sizeof(ram) - 1)));
	return why ? why : LOADED;
}

#define assert_verdict(text) assert_string_equal(verdict(), text)

static void assert_genuine(void)
{
	static uint8_t expected[sizeof(ram)];

	memset(expected, JUNK, sizeof(expected));
	memcpy(expected, "the kernel", sizeof("the kernel"));
	memcpy(expected + 0x100, "the ramdisk", sizeof("the ramdisk"));
	memcpy(expected + 0x200, "the rest", sizeof("the rest"));
	assert_memory_equal(ram, expected, sizeof(ram));
	assert_int_equal(loaded.entry, RAM + 2);
	assert_int_equal(loaded.initrd.base, RAM + 0x100);
}

/* Signs @source, with embedded data, and leaves room for changes. */
static void make(const char *source)
{
	signing_make(fit, "", source);
	assert_int_equal(fdt_open_into(fit, fit, sizeof(fit)), 0);
	fit_size = sizeof(fit);
}

static int setup(void **state)
{
	(void)state;
	verifier = hspv_fit_verify;
	key = signing_key("dev", 2048);
	make(SIGNED);
	return 0;
}

static int at(const char *path)
{
	int node = fdt_path_offset(fit, path);

	assert_true(node >= 0);
	return node;
}

#define SET(node, name, text) assert_int_equal(fdt_setprop(fit, node, name, text, sizeof(text)), 0)

/* Puts @size bytes into the structure at @offset. */
static void insert(int offset, const void *bytes, uint32_t size)
{
	uint8_t *place = fit + fdt_off_dt_struct(fit) + offset;

	memmove(place + size, place, (size_t)(fit + sizeof(fit) - place) - size);
	memcpy(place, bytes, size);
	fdt_set_size_dt_struct(fit, fdt_size_dt_struct(fit) + size);
	fdt_set_off_dt_strings(fit, fdt_off_dt_strings(fit) + size);
}

static void fill_hash(int node, const char *data)
{
	uint8_t digest[HSPV_SHA256_SIZE];

	hspv_sha256(data, strlen(data) + 1, digest);
	SET(node, "algo", "sha256");
	assert_int_equal(fdt_setprop(fit, node, "value", digest, sizeof(digest)), 0);
}

/* Adds a part that is sound but for its signature, as the first child of @parent. */
static void add_forged_part(const char *parent, const char *name)
{
	int node = fdt_add_subnode(fit, at(parent), "new");

	assert_int_equal(fdt_set_name(fit, node, name), 0);
	SET(node, "data", "forged");
	assert_int_equal(fdt_setprop_u32(fit, node, "load", RAM), 0);
	assert_int_equal(fdt_setprop_u32(fit, node, "entry", RAM), 0);
	fill_hash(fdt_add_subnode(fit, node, "hash"), "forged");
}

static void what_mkimage_signs_is_loaded(void **state)
{
	static const char *const layouts[] = { "", "-E", "-E -B 200", "-E -p 0x2000" };
	uint8_t digests[3][HSPV_SHA256_SIZE], digest[HSPV_SHA256_SIZE];

	(void)state;
	hspv_sha256("the kernel", sizeof("the kernel"), digests[0]);
	hspv_sha256("the ramdisk", sizeof("the ramdisk"), digests[1]);
	hspv_sha256("the rest", sizeof("the rest"), digests[2]);
	hspv_sha256(digests, sizeof(digests), digest);
	for (size_t i = 0; i < HSPV_COUNT(layouts); i++) {
		fit_size = signing_make(fit, layouts[i], SIGNED);
		assert_verdict(LOADED);
		assert_genuine();
		assert_memory_equal(loaded.digest, digest, sizeof(digest));
		assert_in_range(fit_size - loaded.extent, 0, 0x1ff);
	}
}

static void a_key_of_4096_bits_takes_only_its_own_signatures(void **state)
{
	(void)state;
	key = signing_key("large", 4096);
	assert_verdict(NO_SIGNATURE);
	make(SIGNED BY("large", "4096"));
	assert_verdict(LOADED);
	assert_genuine();
	SET(at(KERNEL), "arch", "other");
	assert_verdict(ALTERED);
}

static void another_keys_signature_is_refused(void **state)
{
	(void)state;
	key = signing_key("other", 2048);
	assert_verdict(ALTERED);
	SET(at(SIGNATURE), "key-name-hint", "other");
	assert_verdict(ALTERED);
	make(SIGNED BY("other", "2048"));
	assert_verdict(LOADED);
	key = signing_key("dev", 2048);
	assert_verdict(LOADED);
}

/* A byte either counts, or changes nothing of what is loaded. */
static void no_altered_byte_changes_what_is_loaded(void **state)
{
	(void)state;
	for (int external = 0; external <= 1; external++) {
		size_t refused = 0, size = signing_make(fit, external ? "-E" : "", SIGNED);

		fit_size = size;
		for (size_t i = 0; i < size; i++) {
			fit[i] ^= (uint8_t)(1 << i % 8);
			if (strcmp(verdict(), LOADED) == 0)
				assert_genuine();
			else
				refused++;
			fit[i] ^= (uint8_t)(1 << i % 8);
		}
		assert_true(refused > 1000);
	}
}

static void each_signed_property_counts(void **state)
{
	static const char *const nodes[] = { "/", CHOSEN, KERNEL, "/images/disk/hash",
					     "/images/extra" };
	int property, size;

	(void)state;
	hspv_for_each(path, nodes, HSPV_COUNT(nodes)) {
		fdt_for_each_property_offset(property, fit, at(*path))
		{
			uint8_t *value =
				(uint8_t *)fdt_getprop_by_offset(fit, property, NULL, &size);

			for (int i = 0; i < size; i++) {
				value[i] ^= 2;
				assert_string_not_equal(verdict(), LOADED);
				value[i] ^= 2;
			}
		}
	}
	assert_verdict(LOADED);
}

static void signed_parts_do_not_stand_in_for_a_signed_configuration(void **state)
{
	(void)state;
	make(UNSIGNED);
	assert_verdict(NO_SIGNATURE);
	make(UNSIGNED "&kernel {" FIT_SIGNATURE("dev", "2048", ALL) "};");
	assert_verdict(NO_SIGNATURE);
}

/* The new configuration has a copy of the true signature, which still hashes the old one. */
static void a_signature_does_not_move_to_another_configuration(void **state)
{
	static const char *const names[] = { "algo", "value", "hashed-nodes", "hashed-strings" };
	int node = fdt_add_subnode(fit, at("/configurations"), "forged"), size;
	uint8_t value[HSPV_MAX_KEY_SIZE];

	(void)state;
	SET(node, "kernel", "kernel");
	assert_verdict(LOADED);
	SET(at("/configurations"), "default", "forged");
	assert_verdict(NO_SIGNATURE);
	fdt_add_subnode(fit, at("/configurations/forged"), "signature");
	hspv_for_each(name, names, HSPV_COUNT(names)) {
		const void *original = fdt_getprop(fit, at(SIGNATURE), *name, &size);

		memcpy(value, original, (size_t)size);
		fdt_setprop(fit, at("/configurations/forged/signature"), *name, value, size);
	}
	assert_verdict(UNCOVERED);
}

static void a_part_that_the_signer_left_out_is_refused(void **state)
{
	(void)state;
	make(SIGNED "&{" SIGNATURE "} { sign-images = \"kernel\", \"ramdisk\"; };");
	assert_verdict(UNCOVERED);
	fdt_appendprop_string(fit, at(SIGNATURE), "hashed-nodes", "/images/extra");
	fdt_appendprop_string(fit, at(SIGNATURE), "hashed-nodes", "/images/extra/hash");
	assert_verdict(ALTERED);
}

/* The signed nodes move below one that is not hashed, and the list follows them. */
static void a_node_below_an_unsigned_one_is_not_hashed(void **state)
{
	const fdt32_t begin[] = { cpu_to_fdt32(FDT_BEGIN_NODE), cpu_to_fdt32('x' << 24) };
	const fdt32_t end = cpu_to_fdt32(FDT_END_NODE);

	(void)state;
	make(FIT_SOURCE(
		FIT_PART("tree", "unused", "0") PARTS,
		ROLES "fdt = \"tree\";" FIT_SIGNATURE(
			"dev", "2048", ALL ", \"fdt\"")) "&kernel { entry = <0x80000002>; };");
	assert_verdict(LOADED);
	insert(at(KERNEL), &end, sizeof(end));
	insert(fdt_first_subnode(fit, at("/images")), begin, sizeof(begin));
	fdt_appendprop_string(fit, at(SIGNATURE), "hashed-nodes", "/images/x/tree");
	fdt_appendprop_string(fit, at(SIGNATURE), "hashed-nodes", "/images/x/tree/hash");
	assert_verdict(ALTERED);
}

static void a_node_cannot_hide_a_signed_one(void **state)
{
	add_forged_part("/images", "kernel@1");
	assert_verdict("has a node with a unit address");
	setup(state);
	add_forged_part("/images", "kernel");
	assert_verdict(ALTERED);
	setup(state);
	add_forged_part("/images", "unused");
	assert_verdict(LOADED);
	assert_genuine();
	add_forged_part("/", "unused");
	assert_verdict(ALTERED);
}

static void a_second_root_is_refused(void **state)
{
	const fdt32_t root[] = { cpu_to_fdt32(FDT_BEGIN_NODE), 0, cpu_to_fdt32(FDT_END_NODE) };
	struct hspv_contents contents = { 0 };
	uint8_t digest[HSPV_SHA256_SIZE];
	int signature = at(SIGNATURE);

	assert_null(hspv_fit_read(fit, fit_size, &contents));
	insert((int)fdt_size_dt_struct(fit) - 4, root, sizeof(root));
	assert_string_not_equal(verdict(), LOADED);
	/* Not every release of libfdt refuses it first. */
	assert_string_equal(hspv_fit_digest(fit, signature, &contents, digest) ?: "",
			    "has a second root, or one with a name");
	setup(state);
	insert(0, root, sizeof(root));
	assert_string_not_equal(verdict(), LOADED);
}

static void nothing_is_added_to_or_taken_from_a_signed_node(void **state)
{
	const fdt32_t nop = cpu_to_fdt32(FDT_NOP);
	const struct fdt_property *load = fdt_get_property(fit, at(KERNEL), "load", NULL);
	const fdt32_t twin[] = { load->tag, load->len, load->nameoff, cpu_to_fdt32(RAM + 0x400) };

	insert(fdt_first_property_offset(fit, at("/images/extra")), twin, sizeof(twin));
	assert_verdict(ALTERED);
	setup(state);
	insert(fdt_first_property_offset(fit, at(KERNEL)), &nop, sizeof(nop));
	assert_verdict(ALTERED);
	setup(state);
	assert_int_equal(fdt_nop_property(fit, at(CHOSEN), "loadables"), 0);
	assert_verdict(ALTERED);
	setup(state);
	fill_hash(fdt_add_subnode(fit, at(KERNEL), "hash-0"), "the kernel");
	assert_verdict(UNCOVERED);
}

/* Only the name of a part's other subnode is signed, so anyone can give it a hash. */
static void a_hash_counts_only_in_a_signed_node(void **state)
{
	(void)state;
	make("/ { images { kernel { note { }; }; }; };" SIGNED);
	assert_verdict(LOADED);
	SET(at(KERNEL), "data", "forged");
	fill_hash(at(KERNEL "/note"), "forged");
	assert_verdict(UNCOVERED);
}

static void weak_hashes_and_other_schemes_are_refused(void **state)
{
	(void)state;
	make(SIGNED "&{" KERNEL "/hash} { algo = \"sha1\"; };");
	assert_verdict("has a part with no SHA-256 hash");
	make(SIGNED "&{" KERNEL "/hash} { algo = \"crc32\"; };");
	assert_verdict("has a part with no SHA-256 hash");
	make(SIGNED "&{" SIGNATURE "} { algo = \"sha1,rsa2048\"; };");
	assert_verdict(NO_SIGNATURE);
	SET(at(SIGNATURE), "algo", "sha256,rsa2048");
	assert_verdict(ALTERED);
	make(SIGNED "&{" SIGNATURE "} { padding = \"pss\"; };");
	assert_verdict(NO_SIGNATURE);
}

static void a_value_that_is_no_signature_is_refused(void **state)
{
	uint8_t value[HSPV_MAX_KEY_SIZE / 2] = { 0 };

	(void)state;
	for (uint8_t last = 0; last <= 1; last++) {
		value[sizeof(value) - 1] = last;
		fdt_setprop(fit, at(SIGNATURE), "value", value, sizeof(value));
		assert_verdict(ALTERED);
	}
	fdt_setprop(fit, at(SIGNATURE), "value", key.modulus, sizeof(value));
	assert_verdict(ALTERED);
	fdt_setprop(fit, at(SIGNATURE), "value", value, sizeof(value) - 4);
	assert_verdict(NO_SIGNATURE);
}

/* No signature covers where a part's data is, or how long. */
static void moved_data_must_still_have_the_signed_hash(void **state)
{
	static const char *const places[] = { "data-offset", "data-position" };

	hspv_for_each(name, places, HSPV_COUNT(places)) {
		setup(state);
		fdt_setprop_u32(fit, at("/images/extra"), "data-size", 0x800);
		fdt_setprop_u32(fit, at("/images/extra"), *name, 0);
		fdt_pack(fit);
		assert_verdict("has a wrong hash");
		fdt_setprop_inplace_u32(fit, at("/images/extra"), *name, UINT32_MAX);
		assert_verdict("is truncated");
	}
	setup(state);
	SET(at(KERNEL), "data", "forged");
	assert_verdict("has a wrong hash");
}

static void set_hashed_strings(uint32_t start, uint32_t size)
{
	const fdt32_t cells[] = { cpu_to_fdt32(start), cpu_to_fdt32(size) };

	assert_int_equal(fdt_setprop(fit, at(SIGNATURE), "hashed-strings", cells, sizeof(cells)),
			 0);
}

static void the_names_of_properties_are_signed(void **state)
{
	char *name = memmem(fit + fdt_off_dt_strings(fit), fdt_size_dt_strings(fit), "ramdisk", 7);

	(void)state;
	*name = 'x';
	assert_verdict(ALTERED);
	set_hashed_strings(0, 0);
	assert_verdict("has a property whose name is not signed");
}

static void a_signatures_own_properties_are_not_trusted(void **state)
{
	set_hashed_strings(0, fdt_size_dt_strings(fit) + 1);
	assert_verdict(MALFORMED);
	set_hashed_strings(4, 4);
	assert_verdict(MALFORMED);
	fdt_setprop_u32(fit, at(SIGNATURE), "hashed-strings", 0);
	assert_verdict(MALFORMED);
	fdt_delprop(fit, at(SIGNATURE), "hashed-strings");
	assert_verdict(MALFORMED);
	setup(state);
	SET(at(SIGNATURE), "hashed-nodes", "/");
	assert_verdict(UNCOVERED);
	fdt_setprop(fit, at(SIGNATURE), "hashed-nodes", "/abc", 4);
	assert_verdict(MALFORMED);
	fdt_delprop(fit, at(SIGNATURE), "hashed-nodes");
	assert_verdict(MALFORMED);
}

static void deep_or_long_paths_are_refused(void **state)
{
	char name[200] = { 0 };
	int node = at("/images");

	for (int depth = 3; depth <= 9; depth++) {
		assert_verdict(LOADED);
		node = fdt_add_subnode(fit, node, "deep");
	}
	assert_verdict("is too complex a FIT");
	setup(state);
	memset(name, 'x', sizeof(name) - 1);
	fdt_add_subnode(fit, fdt_add_subnode(fit, at("/images"), name), name);
	assert_verdict("is too complex a FIT");
}

static void the_entry_is_in_a_signed_part(void **state)
{
	(void)state;
	make(FIT_SOURCE(PARTS, ROLES) BY("dev", "2048"));
	assert_verdict("starts in none of its signed parts");
}

static void a_damaged_key_or_no_verifier_starts_nothing(void **state)
{
	const struct hspv_key sound = key;
	const char *damaged = "cannot be verified, as the plan's key is damaged";

	(void)state;
	for (key.size = 0; key.size < 0x1000; key.size += key.size == 128 ? 640 : 128)
		assert_verdict(damaged);
	key = sound;
	key.name[HSPV_MAX_NAME] = 'x';
	assert_verdict(damaged);
	key = sound;
	verifier = NULL;
	assert_verdict("cannot be verified, as this firmware is built without signatures");
}

#define signed_test(test) cmocka_unit_test_setup(test, setup)

int main(void)
{
	const struct CMUnitTest tests[] = {
		signed_test(what_mkimage_signs_is_loaded),
		signed_test(a_key_of_4096_bits_takes_only_its_own_signatures),
		signed_test(another_keys_signature_is_refused),
		signed_test(no_altered_byte_changes_what_is_loaded),
		signed_test(each_signed_property_counts),
		signed_test(signed_parts_do_not_stand_in_for_a_signed_configuration),
		signed_test(a_signature_does_not_move_to_another_configuration),
		signed_test(a_part_that_the_signer_left_out_is_refused),
		signed_test(a_node_below_an_unsigned_one_is_not_hashed),
		signed_test(a_node_cannot_hide_a_signed_one),
		signed_test(a_second_root_is_refused),
		signed_test(nothing_is_added_to_or_taken_from_a_signed_node),
		signed_test(a_hash_counts_only_in_a_signed_node),
		signed_test(weak_hashes_and_other_schemes_are_refused),
		signed_test(a_value_that_is_no_signature_is_refused),
		signed_test(moved_data_must_still_have_the_signed_hash),
		signed_test(the_names_of_properties_are_signed),
		signed_test(a_signatures_own_properties_are_not_trusted),
		signed_test(deep_or_long_paths_are_refused),
		signed_test(the_entry_is_in_a_signed_part),
		signed_test(a_damaged_key_or_no_verifier_starts_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
