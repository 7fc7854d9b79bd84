/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * One end of a ring, whose peer rewrites any word of the region at any time, even within a call.
 * The end writes only its own half and the caller's buffer, each call is bounded, and once the peer
 * opens the ring again messages pass both ways.
 */
#include <stdlib.h>

#include "fuzz.h"

static uint64_t load(const uint64_t *word);
static void store(uint64_t *word, uint64_t value);

#define __atomic_load_n(word, order) load(word)
#define __atomic_store_n(word, value, order) store(word, value)
#include <hspv/ring.h>

const char *const fuzz_goals[] = { "sent", "received", "broken", "restarted", NULL };

static struct input *script;
static struct hspv_ring ring;
static uint64_t *region;
static size_t half, accesses, meddlings; /* The last: before how many more loads. */
static unsigned int side;
static bool honest;

static void meddle(void)
{
	uint64_t place = take(script, 1), *peer = region + !side * half;
	const uint64_t values[] = { ring.read,
				    ring.read + 1,
				    ring.read + ring.capacity,
				    ring.written,
				    ring.written - ring.capacity,
				    8 * ring.capacity,
				    0,
				    UINT64_MAX,
				    (uint64_t)1 << 32 | ring.epoch,
				    (uint64_t)(ring.peer_epoch + 1) << 32 | ring.epoch };
	uint64_t value = take_near(script, values, HSPV_COUNT(values));

	if (place < 0x80)
		peer[place % 5] = value;
	else if (place < 0xc0)
		peer[HSPV_RING_HEADER_WORDS + ring.read % (half - HSPV_RING_HEADER_WORDS)] = value;
	else
		region[take(script, 1) % (2 * half)] = value;
}

static uint64_t load(const uint64_t *word)
{
	require(word >= region && word < region + 2 * half && (honest || ++accesses < half + 16));
	if (meddlings) {
		meddlings--;
		meddle();
	}
	return *word;
}

static void store(uint64_t *word, uint64_t value)
{
	require(honest || ((size_t)(word - region) / half == side && ++accesses < half + 16));
	*word = value;
}

/* The buffer is given exactly, so ASan guards its ends. */
static void transfer(bool sends, size_t room)
{
	uint8_t *buffer = calloc(room + !room, 1);
	enum hspv_ring_result result;
	size_t size = 0;

	result = sends ? hspv_ring_send(&ring, buffer + !room, room)
		       : hspv_ring_receive(&ring, buffer + !room, room, &size);
	free(buffer);
	require(size <= hspv_ring_limit(&ring));
	if (result == HSPV_RING_OK) {
		require(size <= room);
		fuzz_reached(sends ? "sent" : "received");
	} else if (result == HSPV_RING_TOO_BIG) {
		require(sends ? room > hspv_ring_limit(&ring) : size > room);
	} else {
		require(!size);
		if (result != HSPV_RING_AGAIN)
			fuzz_reached(result == HSPV_RING_BROKEN ? "broken" : "restarted");
	}
}

static void pass(struct hspv_ring *from, struct hspv_ring *to)
{
	char text[16];
	size_t size;

	require(hspv_ring_send(from, "mended ring", 12) == HSPV_RING_OK);
	require(hspv_ring_receive(to, text, sizeof(text), &size) == HSPV_RING_OK);
	require(size == 12 && !memcmp(text, "mended ring", size));
}

static void mend(size_t size)
{
	struct hspv_ring peer;
	size_t got;

	honest = true;
	meddlings = 0;
	/* It has written over this end's half too, which only this end's open restores. */
	if (region[side * half] != ((uint64_t)ring.epoch << 32 | ring.peer_epoch))
		require(hspv_ring_open(&ring, region, size, side));
	require(hspv_ring_open(&peer, region, size, !side));
	for (int round = 0; round < 2; round++) {
		require(hspv_ring_receive(&ring, NULL, 0, &got) != HSPV_RING_OK);
		require(hspv_ring_receive(&peer, NULL, 0, &got) != HSPV_RING_OK);
	}
	pass(&ring, &peer);
	pass(&peer, &ring);
}

void fuzz_one(struct input *in)
{
	size_t size = HSPV_RING_MIN_SIZE + take(in, 1) / 2 * 4;

	script = in;
	side = take(in, 1) & 1;
	half = size / 128 * 8;
	region = calloc(size, 1);
	honest = false;
	accesses = 0;
	require(hspv_ring_open(&ring, region, size, side));
	while (in->size) {
		uint64_t choice = take(in, 1), action = choice % 8;

		accesses = 0;
		meddlings = choice < 0xc0 ? 0 : choice / 8 % 8;
		if (action < 3)
			meddle();
		else if (action < 6)
			transfer(action == 3, 2 * take(in, 1) + choice / 8 % 2);
		else if (action == 6)
			require(hspv_ring_open(&ring, region, size, side));
		else if (!hspv_ring_must_ring(&ring))
			hspv_ring_woken(&ring);
	}
	mend(size);
	free(region);
}
