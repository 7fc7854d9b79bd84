/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads a FIT, and trusts none of it: a manager may have written it, and it is parsed in M-mode. A
 * function that returns a string returns NULL, or what is wrong, to follow "its image ".
 */
#include "features/images/image.h"

#include <libfdt.h>

/* Every look-up walks the tree, so these bound the time. */
#define MAX_TAGS 2048
#define MAX_NAME 256
#define MAX_STRINGS 4096

#define DAMAGED "is a damaged FIT"
#define TRUNCATED "is truncated"
#define TOO_COMPLEX "is too complex a FIT"

struct reader {
	const uint8_t *fit;
	uint64_t size;
	int images, config;
	struct hspv_contents *contents;
};

/*
 * Bounds the tree's complexity, and checks what fdt_check_full() leaves open in one release of
 * libfdt or another, before calling it.
 */
static const char *check_structure(const void *fit, uint64_t size)
{
	int offset = 0, next;

	if (size < sizeof(struct fdt_header) || size < fdt_totalsize(fit))
		return TRUNCATED;
	if (fdt_version(fit) < 17 || fdt_off_dt_struct(fit) % 4 || fdt_off_mem_rsvmap(fit) % 8 ||
	    fdt_check_header(fit))
		return DAMAGED;
	if (fdt_size_dt_strings(fit) > MAX_STRINGS)
		return TOO_COMPLEX;
	for (unsigned int count = 0; count < MAX_TAGS; count++, offset = next) {
		const struct fdt_property *property =
			fdt_offset_ptr(fit, offset, sizeof(*property));
		uint32_t tag;

		if (property && fdt32_to_cpu(property->tag) == FDT_PROP &&
		    fdt32_to_cpu(property->len) > fdt_size_dt_struct(fit) - (uint32_t)offset)
			return DAMAGED;
		tag = fdt_next_tag(fit, offset, &next);
		if (next <= offset || (!offset && tag != FDT_BEGIN_NODE))
			return DAMAGED;
		if (tag == FDT_BEGIN_NODE && next - offset > MAX_NAME)
			return TOO_COMPLEX;
		if (tag == FDT_END)
			return fdt_check_full(fit, size) ? DAMAGED : NULL;
	}
	return TOO_COMPLEX;
}

static bool has(const void *fit, int node, const char *name)
{
	return fdt_getprop(fit, node, name, NULL);
}

bool hspv_fit_has_string(const void *fit, int node, const char *name, const char *text)
{
	int length;
	const char *value = fdt_getprop(fit, node, name, &length);

	return value && length <= MAX_NAME && fdt_stringlist_count(fit, node, name) == 1 &&
	       fdt_stringlist_contains(value, length, text);
}

/* False, with @value unchanged, unless the property is one or two cells. */
static bool read_number(const void *fit, int node, const char *name, uint64_t *value)
{
	int length;
	const fdt32_t *cells = fdt_getprop(fit, node, name, &length);

	if (!cells || (length != 4 && length != 8))
		return false;
	*value = fdt32_to_cpu(cells[0]);
	if (length == 8)
		*value = *value << 32 | fdt32_to_cpu(cells[1]);
	return true;
}

/* The number of strings in a property: 0 if it is absent, negative if it is no short list. */
static int count_names(const void *fit, int node, const char *name)
{
	int length;

	if (!fdt_getprop(fit, node, name, &length))
		return 0;
	return length <= MAX_STRINGS ? fdt_stringlist_count(fit, node, name) : -1;
}

/* The child of @parent that string @index of a property of @node names, or a libfdt error. */
static int follow(const void *fit, int node, const char *property, int index, int parent)
{
	const char *name = fdt_stringlist_get(fit, node, property, index, NULL);

	return name && parent >= 0 ? fdt_subnode_offset(fit, parent, name) : -FDT_ERR_NOTFOUND;
}

/*
 * A part's bytes are at data-position from the start of the FIT, or at data-offset from the end of
 * its tree, or else in the property data.
 */
static const char *find_data(const struct reader *r, int node, struct hspv_part *part)
{
	uint64_t start;
	int length;

	if (!read_number(r->fit, node, "data-position", &start)) {
		if (!read_number(r->fit, node, "data-offset", &start)) {
			part->data = fdt_getprop(r->fit, node, "data", &length);
			part->size = part->data ? (uint64_t)length : 0;
			return NULL;
		}
		if (start > r->size)
			return TRUNCATED;
		start += (fdt_totalsize(r->fit) + UINT64_C(3)) / 4 * 4;
	}
	(void)read_number(r->fit, node, "data-size", &part->size);
	if (start > r->size || part->size > r->size - start)
		return TRUNCATED;
	part->data = r->fit + start;
	return NULL;
}

/* The SHA-256 digest in one of @image's subnodes, which is @found; or NULL. */
static const uint8_t *find_digest(const void *fit, int image, int *found)
{
	int node, length;

	fdt_for_each_subnode(node, fit, image)
	{
		const uint8_t *digest = fdt_getprop(fit, node, "value", &length);

		*found = node;
		if (digest && length == HSPV_SHA256_SIZE &&
		    hspv_fit_has_string(fit, node, "algo", "sha256"))
			return digest;
	}
	return NULL;
}

static const char *add_part(const struct reader *r, int node)
{
	struct hspv_part part = { .node = node };
	const char *why;

	if (node < 0)
		return "names a part that it does not have";
	if (r->contents->count == HSPV_MAX_PARTS)
		return "has too many parts";
	if (has(r->fit, node, "compression") &&
	    !hspv_fit_has_string(r->fit, node, "compression", "none"))
		return "is compressed";
	if (!read_number(r->fit, node, "load", &part.address))
		return "has a part with no load address";
	why = find_data(r, node, &part);
	if (why)
		return why;
	if (!part.size)
		return "has a part with no data";
	part.digest = find_digest(r->fit, node, &part.hash_node);
	if (!part.digest)
		return "has a part with no SHA-256 hash";
	r->contents->parts[r->contents->count++] = part;
	return NULL;
}

/* Adds the parts that a property of the configuration names. */
static const char *add_parts(const struct reader *r, const char *property, bool many)
{
	int count = count_names(r->fit, r->config, property);
	const char *why = NULL;

	if (count < 0 || (count > 1 && !many))
		return DAMAGED;
	for (int i = 0; i < count && !why; i++)
		why = add_part(r, follow(r->fit, r->config, property, i, r->images));
	return why;
}

/* Adds the kernel or firmware, which is part 0, and takes its entry. */
static const char *add_program(const struct reader *r)
{
	const char *property = has(r->fit, r->config, "kernel") ? "kernel" : "firmware";
	const char *why = add_parts(r, property, false);
	int node;

	if (why)
		return why;
	if (!r->contents->count)
		return "has no kernel or firmware";
	if (has(r->fit, r->config, "kernel") && has(r->fit, r->config, "firmware"))
		return "has both a kernel and firmware";
	node = follow(r->fit, r->config, property, 0, r->images);
	if (has(r->fit, node, "entry") &&
	    !read_number(r->fit, node, "entry", &r->contents->loaded.entry))
		return DAMAGED;
	return NULL;
}

const char *hspv_fit_read(const uint8_t *fit, uint64_t size, struct hspv_contents *contents)
{
	struct reader r = { .fit = fit, .size = size, .contents = contents };
	const char *why = check_structure(fit, size);
	const struct hspv_part *ramdisk = &contents->parts[1];
	int configs;

	if (why)
		return why;
	r.images = fdt_subnode_offset(fit, 0, "images");
	configs = fdt_subnode_offset(fit, 0, "configurations");
	r.config = follow(fit, configs, "default", 0, configs);
	if (r.config < 0)
		return "has no default configuration";
	contents->config = r.config;
	why = add_program(&r);
	if (!why)
		why = add_parts(&r, "ramdisk", false);
	if (why)
		return why;
	if (contents->count > 1)
		(void)hspv_range_make(&contents->loaded.initrd, ramdisk->address, ramdisk->size);
	return add_parts(&r, "loadables", true);
}
