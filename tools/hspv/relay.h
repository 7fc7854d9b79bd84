/* SPDX-License-Identifier: BSD-2-Clause */
/* The tool's side of --relay. The guest is in tools/relay/. */
#ifndef HSPV_TOOL_RELAY_H
#define HSPV_TOOL_RELAY_H

#include "tool.h"

/*
 * Writes the relay at @relay_path, with the ports of @partition, to a temporary file, and returns
 * that file's path. Exits if the relay cannot run in that partition.
 */
const char *relay_make_image(const struct hspv_plan *plan, const struct hspv_partition *partition,
			     const char *relay_path);

#endif
