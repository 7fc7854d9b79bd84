/* SPDX-License-Identifier: BSD-2-Clause */
/* Partitions' keys in a sealed plan. A firmware that cannot verify lacks this, and refuses them. */
#include "sealed/section.h"

#include "features/signatures/signature.h"

#define HSPV_IN struct hspv_key
static const struct hspv_row key_rows[] = {
	HSPV_FIXED(name, HSPV_NUMBERS(uint8_t, .limit = 0)),
	HSPV_ANY(size),
	HSPV_FIXED(modulus, HSPV_NUMBERS(uint8_t, .limit = 0)),
	{ 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_partition
static const struct hspv_row partition_rows[] = { HSPV_ARRAY(OPTIONAL, key, key_rows, .limit = 1),
						  { 0 } };

static const struct hspv_row rows[] = { HSPV_EACH_PARTITION(partition_rows), { 0 } };

/* Only an image is verified, and only where its pages cannot change afterwards. */
static bool check(const struct hspv_plan *plan)
{
	hspv_for_each(partition, plan->partitions, plan->partition_count)
		if (partition->key && (!hspv_key_is_valid(partition->key) ||
				       hspv_range_empty(partition->image) || partition->paging))
			return false;
	return true;
}

const struct hspv_section hspv_signatures_section = { .name = "signatures",
						      .rows = rows,
						      .check = check };
