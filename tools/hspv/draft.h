/* SPDX-License-Identifier: BSD-2-Clause */
/* The configuration that `hspv init` writes: init.c chooses it, and draft.c words it. */
#ifndef HSPV_TOOL_DRAFT_H
#define HSPV_TOOL_DRAFT_H

#include <stdio.h>

#include "board.h"

#define CONFIG_PATH "/chosen/opensbi-domains"
#define CONFIG_START "/ { chosen { opensbi-domains {\n\tcompatible = \"" CONFIG_COMPATIBLE "\";\n\n"
#define MAX_POOLS 4

struct draft {
	const void *tree;
	const struct hspv_plan *board;	    /* Of the tree without a configuration. */
	uint64_t firmware_size;		    /* 0 for the default. */
	struct hspv_range ram;		    /* Of rt. */
	int cpu;			    /* The node of rt's hart. */
	const char *device;		    /* Of rt, or NULL. */
	bool device_traps;		    /* It may be mediated. */
	uint64_t linux_entry;		    /* 0 for the previous stage's address. */
	const char *why_ram, *why_entry;    /* Comments, or NULL. */
	struct hspv_range pools[MAX_POOLS]; /* RAM that Linux must not give up. */
	size_t pool_count;
	struct hspv_range rt_image, linux_image; /* Both are empty unless the two can reboot. */
	bool add_clint, name_direct;
};

/* Whether the name of @device starts with @name. */
bool draft_is_named(const struct hspv_device *device, const char *name);
bool draft_is_enabled(const struct draft *draft, const struct hspv_device *device);

void draft_write(FILE *out, const struct draft *draft);

#endif
