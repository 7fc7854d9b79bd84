/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes a Flat Image Tree with one configuration. */
#ifndef HSPV_TOOL_FIT_H
#define HSPV_TOOL_FIT_H

#include <stdint.h>

#include "host.h"

struct fit_part {
	const char *role;		     /* The configuration's property that names it. */
	const char *type, *os, *description; /* @os may be NULL. */
	const void *bytes;
	size_t size;
	uint64_t load, entry;
	bool has_load, has_entry;
};

struct fit {
	struct fit_part *parts;
	size_t count;
};

/* Has mkimage hash the parts and put them after the tree, at multiples of @alignment. */
struct blob fit_make(const struct fit *fit, const char *description, unsigned int alignment);

#endif
