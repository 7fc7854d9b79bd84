/* SPDX-License-Identifier: BSD-2-Clause */
#include "nest.h"

#include <inttypes.h>

#include "describe.h"
#include "features/signatures/signature.h"
#include "fit.h"
#include "key.h"
#include "tool.h"

/* The firmware then copies 8 bytes at a time. */
#define ALIGNMENT 8

struct blob nest_make(const struct hspv_partition *partition, const struct segment *segments,
		      size_t count, uint64_t entry, struct hspv_range initrd, const char *keys)
{
	struct fit fit = { 0 };
	bool starts = false;
	char *key_file = NULL;
	struct blob result;

	for (const struct segment *segment = segments; segment < segments + count; segment++) {
		struct fit_part part = { .role = "loadables",
					 .type = "firmware",
					 .description = partition->name,
					 .bytes = segment->bytes,
					 .size = segment->size,
					 .load = segment->range.base,
					 .has_load = true };

		if (hspv_range_has(initrd, part.load)) {
			part.role = part.type = "ramdisk";
		} else if (entry - part.load < part.size) {
			part.role = part.type = "kernel";
			part.entry = entry;
			part.has_entry = starts = true;
		}
		if (part.size)
			APPEND(fit.parts, fit.count, part);
	}
	if (!starts)
		refuse("%s: it starts at 0x%" PRIx64 ", where it loads nothing", segments->path,
		       entry);
	if (partition->key) {
		fit.key = partition->key;
		fit.private_key = key_file = key_find(partition, keys);
	}
	result = fit_make(&fit, partition->name, ALIGNMENT);
	free(key_file);
	free(fit.parts);
	return result;
}

/* Stands in for the machine's memory. */
struct rehearsal {
	const struct segment *fit;
	uint64_t region;
	void **buffers;
	size_t count;
};

static void *map(void *context, uint64_t address, uint64_t size)
{
	struct rehearsal *rehearsal = context;

	if (address == rehearsal->region)
		return (void *)rehearsal->fit->bytes;
	APPEND(rehearsal->buffers, rehearsal->count, need(malloc(size)));
	return rehearsal->buffers[rehearsal->count - 1];
}

void nest_check(const struct hspv_partition *partition, const struct segment *fit, bool tell)
{
	struct rehearsal rehearsal = { .fit = fit, .region = partition->image.base };
	const struct hspv_port port = { .context = &rehearsal, .map = map };
	char text[HSPV_DIGEST_TEXT_SIZE];
	struct hspv_loaded loaded;
	const char *why;

	if (fit->size > hspv_range_size(partition->image))
		refuse("%s: its FIT has 0x%zx bytes, and the hspv,image region of %s only %s",
		       fit->path, fit->size, partition->name,
		       size_text(hspv_range_size(partition->image)).text);
	why = hspv_image_load(partition, &port,
			      (struct hspv_image){ 0, fit->size, hspv_fit_verify }, &loaded);
	if (why)
		refuse("%s: %s would stay down: its image %s", fit->path, partition->name, why);
	if (tell || partition->key)
		fprintf(stderr, "hspv: %s will run SHA-256 %s\n", partition->name,
			hspv_digest_text(loaded.digest, text));
	for (size_t i = 0; i < rehearsal.count; i++)
		free(rehearsal.buffers[i]);
	free((void *)rehearsal.buffers);
}
