/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Usage: ring write >REGION, or ring read <REGION
 * Holds the layout of a ring: "write" queues two messages, of which the first wraps around the end
 * of the circle, and "read" prints the messages in such a region.
 */
#undef NDEBUG
#include <assert.h>
#include <hspv/ring.h>
#include <stdio.h>
#include <string.h>

static uint64_t region[HSPV_RING_MIN_SIZE / 8];
static struct hspv_ring sender, receiver;

static enum hspv_ring_result send(const char *text)
{
	return hspv_ring_send(&sender, text, strlen(text));
}

int main(int argc, char **argv)
{
	char text[64];
	size_t size;

	/* An end keeps its indices outside the region, so both modes start with the same traffic.
	 */
	assert(hspv_ring_open(&sender, region, sizeof(region), 0));
	assert(hspv_ring_open(&receiver, region, sizeof(region), 1));
	assert(hspv_ring_limit(&sender) == 56);
	assert(send("moves the index near the circle's end") == HSPV_RING_OK);
	assert(hspv_ring_must_ring(&sender));
	hspv_ring_woken(&receiver);
	assert(hspv_ring_receive(&receiver, text, sizeof(text), &size) == HSPV_RING_OK);

	if (argc == 2 && strcmp(argv[1], "write") == 0) {
		assert(send("wraps around the end") == HSPV_RING_OK);
		assert(send("follows") == HSPV_RING_OK);
		assert(hspv_ring_must_ring(&sender));
		return fwrite(region, sizeof(region), 1, stdout) != 1;
	}
	assert(fread(region, sizeof(region), 1, stdin) == 1);
	while (hspv_ring_receive(&receiver, text, sizeof(text), &size) == HSPV_RING_OK)
		printf("%.*s\n", (int)size, text);
	return 0;
}
