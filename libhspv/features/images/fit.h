/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads a Flat Image Tree, and trusts none of it. */
#ifndef HSPV_FEATURES_IMAGES_FIT_H
#define HSPV_FEATURES_IMAGES_FIT_H

#include "features/images/image.h"

#define HSPV_MAX_PARTS 16

/* Bytes of an image, and where they go. */
struct hspv_part {
	const uint8_t *data;
	const uint8_t *digest; /* SHA-256. NULL only for a raw image. */
	uint64_t address, size;
};

struct hspv_contents {
	struct hspv_part parts[HSPV_MAX_PARTS];
	size_t count;
	struct hspv_loaded loaded;
};

/*
 * Adds the default configuration's parts to @contents, and sets the entry and the initrd if it
 * has them. @fit is 8-byte aligned. Returns NULL, or what is wrong with it.
 */
const char *hspv_fit_read(const uint8_t *fit, uint64_t size, struct hspv_contents *contents);

#endif
