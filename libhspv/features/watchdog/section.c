/* SPDX-License-Identifier: BSD-2-Clause */
/* Watchdogs in a sealed plan. */
#include "sealed/section.h"

#define HSPV_IN struct hspv_partition
static const struct hspv_row partition_rows[] = { HSPV_ANY(watchdog), HSPV_ANY(warning), { 0 } };

static const struct hspv_row rows[] = { HSPV_EACH_PARTITION(partition_rows), { 0 } };

const struct hspv_section hspv_watchdog_section = { .name = "watchdog", .rows = rows };
