/* SPDX-License-Identifier: BSD-2-Clause */
/* Moves a manager's new image to the start of its region. store.h has the layout. */
#include "features/images/store.h"

#include "base/set.h"

static void reverse(hspv_any64 *words, uint64_t count)
{
	for (uint64_t i = 0; i < count / 2; i++) {
		uint64_t word = words[i];

		words[i] = words[count - 1 - i];
		words[count - 1 - i] = word;
	}
}

/* Turns the region, in place, so that an image which has run over its end is in one piece. */
static void unwrap(hspv_any64 *region, uint64_t room, uint64_t offset)
{
	if (offset == room)
		return;
	reverse(region, offset / 8);
	reverse(region + offset / 8, (room - offset) / 8);
	reverse(region, room / 8);
}

const char *hspv_store_try(struct hspv_cpu *cpu, hspv_verifier *verify, struct hspv_loaded *loaded)
{
	struct hspv_store *store = cpu->guest->store;
	uint64_t size = cpu->guest->image_size, room = hspv_range_size(cpu->partition->image);
	void *region = NULL;
	const char *why;

	if (store->offset) {
		region = cpu->port->map(cpu->port->context, cpu->partition->image.base, room);
		if (!region)
			return "cannot be read";
		if (!store->kept) {
			unwrap(region, room, store->offset);
			store->offset = 0;
		}
	}
	why = hspv_image_load(cpu->partition, cpu->port,
			      (struct hspv_image){ store->offset, size, verify }, loaded);
	if (why)
		return why;
	if (region && store->offset)
		hspv_image_copy(region, (uint8_t *)region + store->offset, size);
	store->offset = 0;
	store->kept = hspv_align_up(loaded->extent, 8);
	return NULL;
}
