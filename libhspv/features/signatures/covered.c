/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What a configuration's signature covers. mkimage hashes these bytes of the FIT, in their order:
 *
 * - of each node that `hashed-nodes` lists, its two tags, its NOPs and its properties, but for
 *   those that hold a part's data or say where it is;
 * - of each child of such a node, its two tags, the first of which has its name;
 * - the tag that ends the tree, and as much of the table of names as `hashed-strings` says.
 *
 * Nothing signs those two properties, so here they only say what to hash. What counts is that each
 * node from which we load has gone into the hash whole, and that is decided by the node's offset,
 * not by a name that another node could share. Its parents are in the hash too, so it has the place
 * in the tree that its signer gave it.
 */
#include <libfdt.h>

#include "base/text.h"
#include "features/signatures/signature.h"

#define MAX_DEPTH 8
#define MAX_PATH 256
#define MAX_LIST 4096

#define MALFORMED "has a malformed signature"

/* How much of a node is hashed. */
enum cover {
	NOTHING,
	NAME,
	WHOLE,
};

struct walk {
	const uint8_t *fit;
	const struct hspv_contents *contents;
	const char *listed; /* hashed-nodes */
	int listed_size;
	uint32_t names_size; /* From hashed-strings. */
	size_t found;	     /* Nodes of @contents that are hashed whole. */

	/* The open nodes. The root is at depth 1. */
	unsigned int depth;
	uint8_t covers[MAX_DEPTH + 1];
	size_t path_lengths[MAX_DEPTH + 1];
	char path[MAX_PATH];

	uint32_t state[HSPV_SHA256_WORDS];
	uint8_t block[HSPV_SHA256_BLOCK];
	size_t hashed;
};

static void hash_bytes(struct walk *w, const uint8_t *bytes, size_t size)
{
	while (size--) {
		w->block[w->hashed++ % HSPV_SHA256_BLOCK] = *bytes++;
		if (w->hashed % HSPV_SHA256_BLOCK == 0)
			hspv_sha256_block(w->state, w->block);
	}
}

/* How often the loader has read from the node at @offset. */
static size_t uses(const struct hspv_contents *contents, int offset)
{
	size_t count = offset == contents->config;

	for (size_t i = 0; i < contents->count; i++)
		count += (size_t)(offset == contents->parts[i].node) +
			 (offset == contents->parts[i].hash_node);
	return count;
}

static const char *enter_node(struct walk *w, int offset)
{
	const struct fdt_node_header *node = fdt_offset_ptr(w->fit, offset, sizeof(*node));
	struct hspv_text path = { w->path, sizeof(w->path), w->path_lengths[w->depth] };
	enum cover parent = w->covers[w->depth], cover = parent == WHOLE ? NAME : NOTHING;

	if (!w->depth && (offset || *node->name))
		return "has a second root, or one with a name";
	/* libfdt takes "kernel@1" for "kernel", and other readers of the FIT do not. */
	for (const char *at = node->name; *at; at++)
		if (*at == '@')
			return "has a node with a unit address";
	if (w->depth)
		hspv_text_add(&path, "/%s", node->name);
	if (w->depth == MAX_DEPTH || path.length == sizeof(w->path) - 1)
		return "is too complex a FIT";
	/* A node below one that is not hashed would pass for a child of its grandparent. */
	if (!w->depth ||
	    (parent != NOTHING && fdt_stringlist_contains(w->listed, w->listed_size, w->path))) {
		cover = WHOLE;
		w->found += uses(w->contents, offset);
	}
	w->depth++;
	w->covers[w->depth] = (uint8_t)cover;
	w->path_lengths[w->depth] = path.length;
	return NULL;
}

/* Of a property of a node that is hashed whole. The part's own hash stands in for its data. */
static const char *sort_property(const struct walk *w, int offset, bool *hashed)
{
	const struct fdt_property *property = fdt_offset_ptr(w->fit, offset, sizeof(*property));
	uint32_t start = fdt32_to_cpu(property->nameoff);
	const char *name = fdt_string(w->fit, (int)start);

	*hashed = !hspv_matches(name, "data data-size data-offset data-position");
	/* A property has only its name's offset, so an unsigned name could be changed. */
	if (*hashed && start + hspv_length(name) >= w->names_size)
		return "has a property whose name is not signed";
	return NULL;
}

/* hspv_fit_read() has checked that every tag and name is whole, and that the nodes nest. */
static const char *hash_structure(struct walk *w)
{
	const uint8_t *structure = w->fit + fdt_off_dt_struct(w->fit);
	const char *why = NULL;
	uint32_t tag = FDT_NOP;

	for (int offset = 0, next; !why && tag != FDT_END; offset = next) {
		bool hashed = w->covers[w->depth] == WHOLE;

		tag = fdt_next_tag(w->fit, offset, &next);
		if (tag == FDT_BEGIN_NODE) {
			why = enter_node(w, offset);
			hashed = w->covers[w->depth] != NOTHING;
		} else if (tag == FDT_END_NODE && w->depth) {
			hashed = w->covers[w->depth--] != NOTHING;
		} else if (tag == FDT_PROP && hashed) {
			why = sort_property(w, offset, &hashed);
		}
		if (hashed || tag == FDT_END)
			hash_bytes(w, structure + offset, (size_t)(next - offset));
	}
	return why;
}

const char *hspv_fit_digest(const uint8_t *fit, int signature, const struct hspv_contents *contents,
			    uint8_t digest[HSPV_SHA256_SIZE])
{
	struct walk w = { .fit = fit, .contents = contents };
	int size;
	const fdt32_t *names = fdt_getprop(fit, signature, "hashed-strings", &size);
	const char *why;

	w.listed = fdt_getprop(fit, signature, "hashed-nodes", &w.listed_size);
	if (!w.listed || !w.listed_size || w.listed_size > MAX_LIST || w.listed[w.listed_size - 1])
		return MALFORMED;
	/* Its two cells are an offset, which is always 0, and a size. */
	if (!names || size != 8 || names[0] || fdt32_to_cpu(names[1]) > fdt_size_dt_strings(fit))
		return MALFORMED;
	w.names_size = fdt32_to_cpu(names[1]);
	hspv_sha256_begin(w.state);
	why = hash_structure(&w);
	if (why)
		return why;
	if (w.found != 1 + 2 * contents->count)
		return "loads what its signature does not cover";
	hash_bytes(&w, fit + fdt_off_dt_strings(fit), w.names_size);
	hspv_sha256_end(w.state, w.block, w.hashed, digest);
	return NULL;
}
