/* SPDX-License-Identifier: BSD-2-Clause */
/* Images and restarts in a sealed plan. */
#include "sealed/section.h"

#define HSPV_IN struct hspv_partition
static const struct hspv_row partition_rows[] = { HSPV_RANGE(image),
						  HSPV_ANY(restart_limit),
						  { 0 } };

static const struct hspv_row rows[] = { HSPV_EACH_PARTITION(partition_rows), { 0 } };

const struct hspv_section hspv_images_section = { .name = "images", .rows = rows };
