/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Messages both ways between two partitions, through an `hspv,shared` region. This header needs no
 * other of ours and no C library; it uses GCC's and Clang's atomic built-ins. See docs/channels.md.
 *
 * Each end writes one half of the region and only reads the other. Nothing that it reads there is
 * trusted, and it never takes its own indices back from the region. One thread at a time may use a
 * struct hspv_ring. No call waits.
 *
 * An end takes a new epoch when it opens the ring. Its indices count for a peer only while its
 * greeting names that peer's epoch, so it can reset them unseen. The greeting is one word, so an
 * end that dies at any point leaves either the old session or the new one.
 */
#ifndef HSPV_RING_H
#define HSPV_RING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How a call has ended. */
enum hspv_ring_result {
	HSPV_RING_OK,
	HSPV_RING_AGAIN,     /* Empty, full, or the peer has not answered yet. */
	HSPV_RING_RESTARTED, /* Once per lost session. Messages in flight, both ways, are gone. */
	HSPV_RING_TOO_BIG,   /* For the ring, or for the buffer; in that case the message stays. */
	HSPV_RING_BROKEN     /* The peer wrote nonsense. Either end's next open mends the ring. */
};

/*
 * A half is this header and then a circle of 64-bit words. A message is its size in bytes, then its
 * bytes, padded to a word. Indices count words and never wrap.
 */
enum {
	HSPV_RING_GREETING, /* own epoch << 32 | the peer's epoch; 0 is no epoch */
	HSPV_RING_WRITTEN,  /* into the own half */
	HSPV_RING_READ,	    /* from the peer's half */
	HSPV_RING_RUNG,	    /* count of own doorbells */
	HSPV_RING_HEARD,    /* the peer's count, when this end last woke */
	HSPV_RING_HEADER_WORDS = 8
};

/** Bytes of the smallest region that holds a ring. */
#define HSPV_RING_MIN_SIZE 256

/* Private to one end: keep it outside the region. */
struct hspv_ring {
	uint64_t *own;
	const uint64_t *peer;
	uint64_t capacity; /* of a circle, in words */
	uint64_t written, read, rung;
	uint32_t epoch, peer_epoch;
	bool connected;
	bool greeted; /* since the last doorbell */
	bool moved;   /* an index, since the last doorbell */
};

/* Names that end in an underscore are internal. */

static inline uint64_t hspv_ring_peer_(const struct hspv_ring *ring, uint64_t word)
{
	return __atomic_load_n(&ring->peer[word], __ATOMIC_ACQUIRE);
}

static inline void hspv_ring_publish_(struct hspv_ring *ring, uint64_t word, uint64_t value)
{
	__atomic_store_n(&ring->own[word], value, __ATOMIC_RELEASE);
}

static inline void hspv_ring_greet_(struct hspv_ring *ring)
{
	hspv_ring_publish_(ring, HSPV_RING_GREETING,
			   (uint64_t)ring->epoch << 32 | ring->peer_epoch);
	ring->greeted = true;
}

/* Follows the peer into a new session, if it has begun one. */
static inline enum hspv_ring_result hspv_ring_meet_(struct hspv_ring *ring)
{
	uint64_t greeting = hspv_ring_peer_(ring, HSPV_RING_GREETING);
	uint32_t epoch = (uint32_t)(greeting >> 32);

	if (epoch != ring->peer_epoch) {
		ring->peer_epoch = epoch;
		ring->written = ring->read = 0;
		hspv_ring_publish_(ring, HSPV_RING_WRITTEN, 0);
		hspv_ring_publish_(ring, HSPV_RING_READ, 0);
		hspv_ring_greet_(ring);
		if (ring->connected) {
			ring->connected = false;
			return HSPV_RING_RESTARTED;
		}
	}
	if (!epoch || (uint32_t)greeting != ring->epoch)
		return HSPV_RING_AGAIN;
	ring->connected = true;
	return HSPV_RING_OK;
}

/* What was read from the peer's half counts only if the session has outlasted the reading. */
static inline enum hspv_ring_result hspv_ring_confirm_(struct hspv_ring *ring,
						       enum hspv_ring_result result)
{
	enum hspv_ring_result session;

	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	session = hspv_ring_meet_(ring);
	return session == HSPV_RING_OK ? result : session;
}

static inline uint64_t hspv_ring_words_(uint64_t size)
{
	return 1 + (size + 7) / 8;
}

static inline uint64_t hspv_ring_next_(const struct hspv_ring *ring, uint64_t slot)
{
	return slot + 1 < ring->capacity ? slot + 1 : 0;
}

/* Bytes lie in a word from its low end up, so that the caller's buffer may have any alignment. */
static inline void hspv_ring_copy_in_(struct hspv_ring *ring, const uint8_t *bytes, size_t size)
{
	uint64_t *circle = ring->own + HSPV_RING_HEADER_WORDS;
	uint64_t slot = ring->written % ring->capacity;

	__atomic_store_n(&circle[slot], (uint64_t)size, __ATOMIC_RELAXED);
	for (size_t at = 0; at < size; at += 8) {
		uint64_t word = 0;

		for (size_t i = 0; i < 8 && at + i < size; i++)
			word |= (uint64_t)bytes[at + i] << 8 * i;
		slot = hspv_ring_next_(ring, slot);
		__atomic_store_n(&circle[slot], word, __ATOMIC_RELAXED);
	}
}

static inline enum hspv_ring_result hspv_ring_copy_out_(const struct hspv_ring *ring,
							uint8_t *bytes, size_t room, uint64_t *size)
{
	const uint64_t *circle = ring->peer + HSPV_RING_HEADER_WORDS;
	uint64_t filled = hspv_ring_peer_(ring, HSPV_RING_WRITTEN) - ring->read;
	uint64_t slot = ring->read % ring->capacity;

	if (!filled)
		return HSPV_RING_AGAIN;
	*size = __atomic_load_n(&circle[slot], __ATOMIC_RELAXED);
	if (filled > ring->capacity || *size > 8 * (filled - 1))
		return HSPV_RING_BROKEN;
	if (*size > room)
		return HSPV_RING_TOO_BIG;
	for (size_t at = 0; at < *size; at += 8) {
		uint64_t word;

		slot = hspv_ring_next_(ring, slot);
		word = __atomic_load_n(&circle[slot], __ATOMIC_RELAXED);
		for (size_t i = 0; i < 8 && at + i < *size; i++)
			bytes[at + i] = (uint8_t)(word >> 8 * i);
	}
	return HSPV_RING_OK;
}

/*
 * Begins a session, whatever the region holds. Both ends give the same size; one is `side` 0 and
 * the other 1. Fails, and writes nothing, if the region is too small or not aligned to 8 bytes.
 */
static inline bool hspv_ring_open(struct hspv_ring *ring, void *region, size_t size,
				  unsigned int side)
{
	size_t half = size / 128 * 8; /* in words; whole cache lines */
	uint32_t known;

	if (!region || (uintptr_t)region % 8 || size < HSPV_RING_MIN_SIZE || side > 1)
		return false;
	ring->own = (uint64_t *)region + side * half;
	ring->peer = (uint64_t *)region + (1 - side) * half;
	ring->capacity = half - HSPV_RING_HEADER_WORDS;
	ring->written = ring->read = ring->rung = 0;
	ring->peer_epoch = 0;
	ring->connected = ring->moved = false;

	/* Any epoch will do that the peer cannot take for an earlier one. */
	known = (uint32_t)hspv_ring_peer_(ring, HSPV_RING_GREETING);
	ring->epoch =
		(uint32_t)(__atomic_load_n(&ring->own[HSPV_RING_GREETING], __ATOMIC_RELAXED) >> 32);
	do
		ring->epoch++;
	while (!ring->epoch || ring->epoch == known);
	hspv_ring_greet_(ring);
	/* The peer must see the old session end before it sees any of it overwritten. */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	hspv_ring_meet_(ring);
	return true;
}

/* The size of the largest message. */
static inline size_t hspv_ring_limit(const struct hspv_ring *ring)
{
	return (size_t)(8 * (ring->capacity - 1));
}

/* Queues the whole message, or on any other result than HSPV_RING_OK none of it. */
static inline enum hspv_ring_result hspv_ring_send(struct hspv_ring *ring, const void *message,
						   size_t size)
{
	enum hspv_ring_result result;
	uint64_t filled;

	if (size > hspv_ring_limit(ring))
		return HSPV_RING_TOO_BIG;
	result = hspv_ring_meet_(ring);
	if (result != HSPV_RING_OK)
		return result;
	filled = ring->written - hspv_ring_peer_(ring, HSPV_RING_READ);
	if (filled > ring->capacity)
		result = HSPV_RING_BROKEN;
	else if (hspv_ring_words_(size) > ring->capacity - filled)
		result = HSPV_RING_AGAIN;
	result = hspv_ring_confirm_(ring, result);
	if (result != HSPV_RING_OK)
		return result;

	hspv_ring_copy_in_(ring, (const uint8_t *)message, size);
	ring->written += hspv_ring_words_(size);
	hspv_ring_publish_(ring, HSPV_RING_WRITTEN, ring->written);
	ring->moved = true;
	return HSPV_RING_OK;
}

/*
 * Copies the next message out. `*size` is its size on HSPV_RING_OK and HSPV_RING_TOO_BIG, else 0.
 * Up to `room` bytes of the buffer may change on any result.
 */
static inline enum hspv_ring_result hspv_ring_receive(struct hspv_ring *ring, void *buffer,
						      size_t room, size_t *size)
{
	enum hspv_ring_result result = hspv_ring_meet_(ring);
	uint64_t found = 0;

	if (result == HSPV_RING_OK)
		result = hspv_ring_confirm_(
			ring, hspv_ring_copy_out_(ring, (uint8_t *)buffer, room, &found));
	*size = result == HSPV_RING_OK || result == HSPV_RING_TOO_BIG ? (size_t)found : 0;
	if (result == HSPV_RING_OK) {
		ring->read += hspv_ring_words_(found);
		hspv_ring_publish_(ring, HSPV_RING_READ, ring->read);
		ring->moved = true;
	}
	return result;
}

/*
 * Call this before going to sleep, and if it returns true, ring a doorbell or send a byte over a
 * link. It does so if the peer has news, unless an earlier doorbell is still to wake it.
 */
static inline bool hspv_ring_must_ring(struct hspv_ring *ring)
{
	bool due;

	/* Pairs with hspv_ring_woken(): the peer sees our indices, or we see that it has woken. */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	due = ring->greeted ||
	      (ring->moved && hspv_ring_peer_(ring, HSPV_RING_HEARD) == ring->rung);
	ring->greeted = ring->moved = false;
	if (due) {
		hspv_ring_publish_(ring, HSPV_RING_RUNG, ++ring->rung);
		__atomic_thread_fence(__ATOMIC_SEQ_CST);
	}
	return due;
}

/* Call this after taking the doorbell's interrupt or bytes, and before looking at the ring. */
static inline void hspv_ring_woken(struct hspv_ring *ring)
{
	hspv_ring_publish_(ring, HSPV_RING_HEARD, hspv_ring_peer_(ring, HSPV_RING_RUNG));
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
}

#ifdef __cplusplus
}
#endif

#endif
