/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Loads a partition's image, raw or a Flat Image Tree (FIT), into its RAM. The tools use this too.
 */
#ifndef HSPV_FEATURES_IMAGES_IMAGE_H
#define HSPV_FEATURES_IMAGES_IMAGE_H

#include <hspv/plan.h>
#include <hspv/port.h>

/* What the guest has to be told of an image that has been loaded. */
struct hspv_loaded {
	uint64_t entry;		  /* The FIT's, or else the partition's. */
	struct hspv_range initrd; /* Empty for none. */
};

#define HSPV_MAX_PARTS 16

/* Bytes of an image, and where they go. */
struct hspv_part {
	const uint8_t *data;
	const uint8_t *digest; /* SHA-256. NULL only for a raw image. */
	uint64_t address, size;
};

/* What an image asks to have loaded. Its addresses are not yet checked. */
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

/*
 * Takes the first @size bytes of @partition->image. Returns NULL, or why the partition must stay
 * down; nothing is written before every check has passed. Memory is reached through @port->map.
 * The image must not change meanwhile. A raw image that fills its region may cover the tree's
 * slot, so the caller writes the tree afterwards, and then fences instruction fetches.
 */
const char *hspv_image_load(const struct hspv_partition *partition, const struct hspv_port *port,
			    uint64_t size, struct hspv_loaded *loaded);

#endif
