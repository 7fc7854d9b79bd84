/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Loads a partition's image, raw or a Flat Image Tree (FIT), into its RAM. The tools use this too.
 */
#ifndef HSPV_FEATURES_IMAGES_IMAGE_H
#define HSPV_FEATURES_IMAGES_IMAGE_H

#include <hspv/plan.h>
#include <hspv/port.h>

#include "base/sha256.h"

/* What is known of an image that has been loaded. */
struct hspv_loaded {
	uint64_t entry;		  /* The FIT's, or else the partition's. */
	struct hspv_range initrd; /* Empty for none. */
	uint64_t extent;	  /* The image's own bytes. Any that follow them mean nothing. */
	/*
	 * The SHA-256 of its one part, as that lies in the partition's RAM. With several, that of
	 * their SHA-256s in a row: the kernel or firmware, the ramdisk, and then the loadables.
	 */
	uint8_t digest[HSPV_SHA256_SIZE];
};

#define HSPV_MAX_PARTS 16

/* Bytes of an image, and where they go. */
struct hspv_part {
	const uint8_t *data;
	const uint8_t *digest; /* SHA-256. NULL only for a raw image. */
	uint64_t address, size;
	int node, hash_node; /* In a FIT, the offsets of the two nodes that all this is from. */
};

/* What an image asks to have loaded. Its addresses are not yet checked. */
struct hspv_contents {
	struct hspv_part parts[HSPV_MAX_PARTS];
	size_t count;
	int config; /* The offset of a FIT's node that names them. */
	struct hspv_loaded loaded;
};

/*
 * Adds the default configuration's parts to @contents, and sets the entry and the initrd if it
 * has them. @fit is 8-byte aligned. Returns NULL, or what is wrong with it.
 */
const char *hspv_fit_read(const uint8_t *fit, uint64_t size, struct hspv_contents *contents);

/* Whether the property is just the one string @text. */
bool hspv_fit_has_string(const void *fit, int node, const char *name, const char *text);

/*
 * Returns NULL if @key has signed @contents, which hspv_fit_read() has found in @fit; or why not.
 */
typedef const char *hspv_verifier(const uint8_t *fit, const struct hspv_contents *contents,
				  const struct hspv_key *key);

/* Bytes of a partition's image region. */
struct hspv_image {
	uint64_t offset, size;
	hspv_verifier *verify; /* Needed only if the partition has a key. */
};

/*
 * Returns NULL, or why the partition must stay down. No byte of a refused image stays in its RAM:
 * nothing is written before every other check has passed, and copies that fail their hashes are
 * zeroed. Memory is reached through @port->map. The image must not change meanwhile. A raw image
 * that fills its region may cover the tree's slot, so the caller writes the tree afterwards, and
 * then fences instruction fetches.
 */
const char *hspv_image_load(const struct hspv_partition *partition, const struct hspv_port *port,
			    struct hspv_image image, struct hspv_loaded *loaded);

/* Copies from the first byte to the last, so @to may overlap @from if it lies below. */
void hspv_image_copy(uint8_t *to, const uint8_t *from, uint64_t size);

#define HSPV_DIGEST_TEXT_SIZE (2 * HSPV_SHA256_SIZE + 1)

/* Writes @digest as sha256sum does, and returns @text. */
static inline const char *hspv_digest_text(const uint8_t *digest, char text[HSPV_DIGEST_TEXT_SIZE])
{
	for (size_t i = 0; i < HSPV_DIGEST_TEXT_SIZE - 1; i++)
		text[i] = "0123456789abcdef"[digest[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
	text[HSPV_DIGEST_TEXT_SIZE - 1] = '\0';
	return text;
}

#endif
