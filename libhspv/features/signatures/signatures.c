/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Loads images with the verifier. This module comes before `images` in builtin/list.h, so in a
 * system with a key its load_image() is the one that is called. Only this file names the verifier,
 * so a firmware without signatures links none of it.
 */
#include "core/report.h"
#include "features/images/store.h"
#include "features/signatures/signature.h"

static bool load_verified(struct hspv_cpu *cpu, uint64_t *pc)
{
	return hspv_store_load(cpu, pc, hspv_fit_verify);
}

/* There is no state. Any size but 0 says that the plan uses the module. */
static size_t size(const struct hspv_plan *plan)
{
	hspv_for_each(partition, plan->partitions, plan->partition_count)
		if (partition->key)
			return 1;
	return 0;
}

static void report_key(struct hspv_report *report, uint8_t owner)
{
	const struct hspv_key *key = report->plan->partitions[owner].key;

	if (key)
		hspv_report_line(report, "  starts only what the key %s has signed, with %s",
				 key->name, hspv_key_algorithm(key));
}

const struct hspv_module_ops hspv_signatures_module = {
	.size = size,
	.load_image = load_verified,
	.report = report_key,
};
