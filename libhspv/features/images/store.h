/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What lies in a partition's image region, and what the partition runs.
 *
 * The image that last loaded is at the region's start. A manager's new one goes behind it, and is
 * moved down once it has loaded too. A manager does not say how long its image is, so one that
 * reaches the region's end goes on at the start, and only then is the old one lost. The partition's
 * own boot hart does all the moving, so no trap of the manager's takes long.
 *
 * The partition's lock protects this as it does hspv_guest.image_size: a manager writes only while
 * the partition is halted, and the boot hart only while it is not.
 */
#ifndef HSPV_FEATURES_IMAGES_STORE_H
#define HSPV_FEATURES_IMAGES_STORE_H

#include "core/state.h"
#include "features/images/image.h"

struct hspv_store {
	uint64_t kept;	   /* Bytes of the image that last loaded, or 0. A multiple of 8. */
	uint64_t offset;   /* Of the image that the next start loads. */
	uint32_t refusals; /* New images that have given way to the old one. */
	uint32_t measured; /* HSPV_MEASURED_* */
	uint8_t digest[HSPV_SHA256_SIZE];
};

/* The address for byte @index of a new image. @index is less than the size of @region. */
static inline uint64_t hspv_store_claim(struct hspv_store *store, struct hspv_range region,
					uint64_t index)
{
	uint64_t address = region.base + store->offset + index;

	if (address < region.end)
		return address;
	store->kept = 0;
	return address - hspv_range_size(region);
}

/* Drops the new image for the old one. False if none is kept. */
static inline bool hspv_store_revert(struct hspv_guest *guest)
{
	if (!guest->store->offset || !guest->store->kept)
		return false;
	guest->store->offset = 0;
	guest->image_size = guest->store->kept;
	/* The pager's record is still the old image's, which must not have changed meanwhile. */
	guest->image_sealed = true;
	return true;
}

/*
 * store.c. hspv_image_load(), for the image that is next, on the boot hart. If that loads, it takes
 * the old one's place.
 */
const char *hspv_store_try(struct hspv_cpu *cpu, hspv_verifier *verify, struct hspv_loaded *loaded);

/* images.c. For hspv_module_ops.load_image. Without @verify, no partition with a key starts. */
bool hspv_store_load(struct hspv_cpu *cpu, uint64_t *pc, hspv_verifier *verify);

#endif
