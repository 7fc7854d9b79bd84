/* SPDX-License-Identifier: BSD-2-Clause */
/* The user's RSA keys, in PEM files. Whatever fails here prints why and exits. */
#ifndef HSPV_TOOL_KEY_H
#define HSPV_TOOL_KEY_H

#include <hspv/plan.h>

/* What `hspv key --help` prints. */
extern const char key_help[];

/* For --sign: exits unless @only or, if that is NULL, some partition has a key. */
void key_require_use(const struct hspv_plan *plan, const struct hspv_partition *only);

/*
 * The absolute path, on the heap, of the private half of @partition's key. @keys is that of --sign:
 * the file, a directory with NAME.key as for `mkimage -k`, or NULL.
 */
char *key_find(const struct hspv_partition *partition, const char *keys);

#endif
