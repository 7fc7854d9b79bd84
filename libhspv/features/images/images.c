/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Loads a partition's image at each start, on its boot hart, says what it runs, and tells the
 * guest where the initrd went.
 */
#include <libfdt.h>

#include "core/console.h"
#include "core/partition.h"
#include "core/report.h"
#include "features/images/store.h"

/*
 * Sets the value of a 64-bit property, at @offset in the guest's copy of its tree. It is big-endian
 * and only aligned to 4, so it is written in bytes.
 */
static void set_value(const struct hspv_cpu *cpu, uint64_t offset, uint64_t value)
{
	for (unsigned int i = 0; i < 8; i++)
		(void)hspv_write(cpu, cpu->partition->tree_slot.base + offset + i, 1,
				 value >> (56 - 8 * i) & 0xff);
}

/* The log has the measurement only when it changes, so that a restart adds no line. */
static void record_measurement(struct hspv_cpu *cpu, const uint8_t *digest)
{
	struct hspv_store *store = cpu->guest->store;
	bool known = store->measured && hspv_sha256_equal(store->digest, digest);
	char text[HSPV_DIGEST_TEXT_SIZE];

	if (known)
		return;
	hspv_lock(&cpu->guest->lock);
	store->measured = cpu->partition->key ? HSPV_MEASURED_SIGNED : HSPV_MEASURED_UNSIGNED;
	__builtin_memcpy(store->digest, digest, sizeof(store->digest));
	hspv_unlock(&cpu->guest->lock);
	hspv_log(cpu, "runs SHA-256 %s, %s", hspv_digest_text(digest, text),
		 cpu->partition->key ? "signed" : "signature not checked");
}

/*
 * After a load has failed. Returns whether the old image is to start now. A partition with no key
 * halts first, as managers that know nothing of old images would take a start for a success.
 */
static bool fall_back(struct hspv_cpu *cpu)
{
	struct hspv_guest *guest = cpu->guest;
	bool reverted, starts;

	hspv_lock(&guest->lock);
	guest->store->measured = HSPV_MEASURED_NOTHING;
	reverted = hspv_store_revert(guest);
	starts = reverted && cpu->partition->key;
	if (reverted)
		guest->store->refusals++;
	else
		guest->store->kept = 0;
	if (starts) {
		guest->faults++;
		guest->last_fault = HSPV_FAULT_START;
		guest->fault_address = 0;
	}
	hspv_unlock(&guest->lock);
	return starts;
}

bool hspv_store_load(struct hspv_cpu *cpu, uint64_t *pc, hspv_verifier *verify)
{
	struct hspv_loaded loaded;
	const char *problem;

	/* At most twice: once it has fallen back, no older image is left. */
	while ((problem = hspv_store_try(cpu, verify, &loaded)) && fall_back(cpu))
		hspv_log(cpu, "starting the old image, as the new one %s", problem);
	if (problem)
		return hspv_partition_fail(cpu, "its image ", problem);
	record_measurement(cpu, loaded.digest);
	*pc = loaded.entry;
	if (!hspv_partition_load_tree(cpu))
		return false;
	if (!hspv_range_empty(cpu->partition->tree_slot) && !hspv_range_empty(loaded.initrd) &&
	    cpu->partition->initrd_offset) {
		uint64_t start = hspv_guest_address(cpu->partition, loaded.initrd.base);

		/* `linux,initrd-end` is the next property. */
		set_value(cpu, cpu->partition->initrd_offset, start);
		set_value(cpu, cpu->partition->initrd_offset + 8 + sizeof(struct fdt_property),
			  start + hspv_range_size(loaded.initrd));
	}
	return true;
}

static bool load(struct hspv_cpu *cpu, uint64_t *pc)
{
	return hspv_store_load(cpu, pc, NULL);
}

static size_t size(const struct hspv_plan *plan)
{
	size_t count = 0;

	hspv_for_each(partition, plan->partitions, plan->partition_count)
		count += !hspv_range_empty(partition->image);
	return count * sizeof(struct hspv_store);
}

static void init(struct hspv_runtime *runtime, void *state)
{
	struct hspv_store *store = state;

	for (uint8_t owner = 0; owner < runtime->plan->partition_count; owner++)
		if (!hspv_range_empty(runtime->plan->partitions[owner].image))
			runtime->guests[owner].store = store++;
}

/* The report comes before any load, so the boot hart adds the measurement itself. */
static void report_image(struct hspv_report *report, uint8_t owner)
{
	if (hspv_range_empty(report->plan->partitions[owner].image))
		hspv_report_line(report, "  not measured: it has no hspv,image");
}

const struct hspv_module_ops hspv_images_module = {
	.size = size, .init = init, .load_image = load, .report = report_image
};
