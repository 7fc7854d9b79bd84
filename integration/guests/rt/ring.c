/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Answers each message in the shared region "ring" with the same in capitals, and is woken by a
 * doorbell. It is side 1; examples/ring-client.c is the other.
 */
#include "../../../include/hspv/ring.h"
#include "responders.h"

#define MESSAGES_PER_INTERRUPT 16

static struct hspv_ring ring;
static uintptr_t doorbell;
static char message[4096];
static size_t length;
static bool holding; /* The message is an answer, for which the ring has had no room yet. */

/* Receives one message, or sends one answer. */
static enum hspv_ring_result step(void)
{
	enum hspv_ring_result result;

	if (holding) {
		result = hspv_ring_send(&ring, message, length);
		holding = result == HSPV_RING_AGAIN;
		return result;
	}
	result = hspv_ring_receive(&ring, message, sizeof(message), &length);
	holding = result == HSPV_RING_OK;
	for (size_t i = 0; holding && i < length; i++)
		if (message[i] >= 'a' && message[i] <= 'z')
			message[i] -= 'a' - 'A';
	return result;
}

/* A client that sends more at once than is served here has to ring again. */
void ring_serve(void)
{
	hspv_ring_woken(&ring);
	for (int i = 0; i < 2 * MESSAGES_PER_INTERRUPT; i++) {
		enum hspv_ring_result result = step();

		if (result != HSPV_RING_OK && result != HSPV_RING_RESTARTED)
			break;
	}
	if (hspv_ring_must_ring(&ring))
		write32(doorbell, 1);
}

uint32_t ring_probe(const void *tree)
{
	struct tree_device found;
	size_t size = 0;
	void *region = tree_find_region(tree, "ring", &size);

	if (!tree_find_channel(tree, "hspv,doorbell", &found) ||
	    !hspv_ring_open(&ring, region, size, 1))
		return 0;
	doorbell = found.base;
	ring_serve();
	return found.source;
}
