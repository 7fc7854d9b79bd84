/* SPDX-License-Identifier: BSD-2-Clause */
/* Hashes what a tree says, whatever its layout. Sealed plans store this, so it never changes. */
#include <hspv/sealed.h>
#include <libfdt.h>

#include "base/sha256.h"
#include "base/text.h"

/* The next digest is the hash of the last, of the tag, and of the hashes of the name and value. */
static void add(uint8_t digest[HSPV_SHA256_SIZE], uint32_t tag, const char *name, const void *value,
		size_t size)
{
	struct {
		uint8_t last[HSPV_SHA256_SIZE], tag, name[HSPV_SHA256_SIZE],
			value[HSPV_SHA256_SIZE];
	} link = { .tag = (uint8_t)tag };

	__builtin_memcpy(link.last, digest, sizeof(link.last));
	hspv_sha256(name, hspv_length(name), link.name);
	hspv_sha256(value, size, link.value);
	hspv_sha256(&link, sizeof(link), digest);
}

void hspv_tree_digest(const void *tree, uint8_t digest[HSPV_SHA256_SIZE])
{
	uint32_t tag = FDT_NOP;

	__builtin_memset(digest, 0, HSPV_SHA256_SIZE);
	for (int offset = 0, next; tag != FDT_END; offset = next) {
		const char *name = "";
		const void *value = "";
		int size = 0;

		tag = fdt_next_tag(tree, offset, &next);
		if (tag == FDT_BEGIN_NODE)
			name = fdt_get_name(tree, offset, NULL);
		if (tag == FDT_PROP)
			value = fdt_getprop_by_offset(tree, offset, &name, &size);
		if (tag != FDT_NOP &&
		    !(tag == FDT_PROP && hspv_matches(name, "rng-seed " HSPV_SEALED_PROPERTY)))
			add(digest, tag, name, value, (size_t)size);
	}
}
