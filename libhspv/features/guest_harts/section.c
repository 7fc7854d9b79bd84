/* SPDX-License-Identifier: BSD-2-Clause */
/* The hart IDs and contexts that guests take themselves to have, in a sealed plan. */
#include "sealed/section.h"

#define HSPV_IN struct hspv_hart
static const struct hspv_row hart_rows[] = { HSPV_ANY(guest_id), HSPV_ANY(guest_context), { 0 } };

#undef HSPV_IN
#define HSPV_IN struct hspv_partition
static const struct hspv_row partition_rows[] = { HSPV_BOOL(renumbered), { 0 } };

static const struct hspv_row rows[] = { HSPV_EACH_HART(hart_rows),
					HSPV_EACH_PARTITION(partition_rows),
					{ 0 } };

const struct hspv_section hspv_guest_harts_section = { .name = "guest_harts", .rows = rows };
