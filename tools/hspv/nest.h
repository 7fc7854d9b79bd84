/* SPDX-License-Identifier: BSD-2-Clause */
/* The FIT in a partition's hspv,image region. */
#ifndef HSPV_TOOL_NEST_H
#define HSPV_TOOL_NEST_H

#include "host.h"
#include "image.h"

/* The segment at @initrd, which may be empty, is the RAM disk. @keys is that of --sign. */
struct blob nest_make(const struct hspv_partition *partition, const struct segment *segments,
		      size_t count, uint64_t entry, struct hspv_range initrd, const char *keys);

/* Exits unless the firmware's loader takes @fit. With @tell or a key, prints its measurement. */
void nest_check(const struct hspv_partition *partition, const struct segment *fit, bool tell);

#endif
