/* SPDX-License-Identifier: BSD-2-Clause */
/* What `hspv run` loads into RAM. */
#ifndef HSPV_TOOL_IMAGE_H
#define HSPV_TOOL_IMAGE_H

#include <hspv/plan.h>

struct segment {
	const char *path;
	const uint8_t *bytes;
	size_t size;
	struct hspv_range range; /* What it takes at run time: @size bytes or more. */
};

struct images {
	struct segment *segments;
	char **files; /* Their contents, into which the segments point. */
	size_t count, file_count;
	struct hspv_range boot_tree[2]; /* Where the emulator may put the system tree. */
};

/* Adds a raw or ELF image that starts at @partition's entry. Exits if it does not fit. */
void images_add(struct images *images, const struct hspv_partition *partition, const char *path);

/* Adds an initrd, in free RAM of @partition that @tree does not reserve, and returns its place. */
struct hspv_range images_add_initrd(struct images *images, const struct hspv_partition *partition,
				    const void *tree, const char *path);

/* Writes an ELF file that loads at @address, and changes nothing that @images put there. */
void images_write_marker(const struct images *images, uint64_t address, const char *path);

void images_free(struct images *images);

#endif
