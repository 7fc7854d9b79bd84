/* SPDX-License-Identifier: BSD-2-Clause */
/* A partition's memory as its guest sees it, with the names that `hspv header` gives it. */
#ifndef HSPV_TOOL_LAYOUT_H
#define HSPV_TOOL_LAYOUT_H

#include <hspv/plan.h>

#include "host.h"

#define NOTICE "/* Written by `hspv header` for the partition %s. Do not edit. */\n"

struct name {
	char text[80];
};

/* An area that is not a device's window, less the partition's tree. */
struct piece {
	struct hspv_area area;
	struct name name;
};

struct layout {
	const struct hspv_plan *plan;
	const struct hspv_partition *partition;
	unsigned int owner;
	uint64_t entry;
	struct hspv_range tree; /* With its margin. */
	struct piece *pieces;
	struct name *stems; /* Of every name given so far. */
	size_t piece_count, stem_count;
};

static inline bool is_private_ram(const struct hspv_area *area)
{
	return area->kind == HSPV_AREA_RAM && !area->shared;
}

void layout_make(struct layout *layout, const struct hspv_plan *plan, unsigned int owner);
void layout_free(struct layout *layout);

/* "DEV_" and "/soc/serial@1000" give DEV_SERIAL_0, then DEV_SERIAL_1: no two are alike. */
struct name layout_name(struct layout *layout, const char *prefix, const char *path);

/* Writes the linker script to @path. Exits if code or data have no room. */
void layout_write_script(const struct layout *layout, const char *path);

#endif
