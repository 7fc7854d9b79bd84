/* SPDX-License-Identifier: BSD-2-Clause */
/* What `hspv run` and `hspv pack` put into RAM. */
#ifndef HSPV_TOOL_IMAGE_H
#define HSPV_TOOL_IMAGE_H

#include <hspv/plan.h>

/* Room behind the system tree for what SPL and OpenSBI add to it. */
#define BOOT_TREE_GROWTH 0x10000

struct segment {
	const char *path;
	const uint8_t *bytes;
	size_t size;
	struct hspv_range range; /* What it takes at run time: @size bytes or more. */
	bool nested;		 /* The firmware copies it there, from its partition's FIT. */
};

/* Whether the emulator or the boot loader has bytes to put in place. */
static inline bool segment_is_preloaded(const struct segment *segment)
{
	return segment->size && !segment->nested;
}

/* Exits if the bytes of @segment would be loaded into @used, which the message calls @name. */
void segment_keep_clear(const struct segment *segment, const char *name, struct hspv_range used);

struct images {
	struct segment *segments;
	char **files; /* Their contents, into which the segments point. */
	size_t count, file_count;
	struct hspv_range boot_tree[2]; /* Where the emulator may put the system tree. */
	struct hspv_range loader[2];	/* The boot loader's RAM, where no room is looked for. */
	/* By partition: those that no FIT holds, to which the system tree must point. */
	struct hspv_range initrds[HSPV_MAX_PARTITIONS];
	const char *keys; /* Of --sign, or NULL. */
	bool verbose;
};

/*
 * Adds @partition's raw, ELF or FIT image, and @initrd unless that is NULL. If it has an image
 * region, the last segment is then its FIT. Exits if they do not fit. Returns the place of an
 * initrd that no FIT holds, which is empty for none.
 */
struct hspv_range images_add(struct images *images, const struct hspv_partition *partition,
			     const void *tree, const char *path, const char *initrd);

/*
 * Keeps @room, the `hspv,initrd` of @partition, free of all else, and loads @initrd there unless
 * that is NULL. Returns what the file takes.
 */
struct hspv_range images_add_stated_initrd(struct images *images,
					   const struct hspv_partition *partition,
					   struct hspv_range room, const char *initrd);

/* Finds @size free bytes of @partition's RAM, above its entry, that @tree does not reserve. */
bool images_find_room(const struct images *images, const struct hspv_partition *partition,
		      const void *tree, uint64_t size, struct hspv_range *room);

/* By rising address, so that what a loader copies past the end of one spoils no other. */
void images_sort(struct images *images);

void images_free(struct images *images);

#endif
