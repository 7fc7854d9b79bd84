/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes a Flat Image Tree with one configuration. */
#ifndef HSPV_TOOL_FIT_H
#define HSPV_TOOL_FIT_H

#include <hspv/plan.h>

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
	const struct hspv_key *key; /* NULL for a FIT that is not signed. */
	const char *private_key;    /* An absolute path, or NULL with no key. */
};

/*
 * Has mkimage hash the parts, sign, and put the parts after the tree, at multiples of @alignment.
 */
struct blob fit_make(const struct fit *fit, const char *description, unsigned int alignment);

#endif
