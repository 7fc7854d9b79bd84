/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A virtio-net driver for a network's end. A frame is answered in place, so each buffer is always
 * in one of the two queues, under the descriptor of its own number.
 */
#include "../lib/virtio.h"
#include "responders.h"

#define NO_NOTIFY 1
#define HEADER_SIZE 12
#define NUM_BUFFERS 10 /* The one byte of a received header that is not 0. */
#define BUFFER_SIZE (HEADER_SIZE + 1514)

static struct virtio_queue queues[VIRTIO_QUEUES];
static uint16_t seen[VIRTIO_QUEUES]; /* Of each used ring. */
static uint8_t buffers[VIRTIO_QUEUE_SIZE][BUFFER_SIZE], mac[6];
static uintptr_t device;

static void offer(uint32_t number, uint32_t buffer, uint32_t length)
{
	struct virtio_queue *queue = &queues[number];

	queue->descriptors[buffer].address = (uintptr_t)buffers[buffer];
	queue->descriptors[buffer].length = length;
	queue->descriptors[buffer].flags = virtio_direction(number);
	queue->available.heads[queue->available.index % VIRTIO_QUEUE_SIZE] = (uint16_t)buffer;
	__sync_synchronize();
	queue->available.index++;
	__sync_synchronize();
	if (!(queue->used.flags & NO_NOTIFY))
		write32(device + VIRTIO_QUEUE_NOTIFY, number);
}

/* Passes on each buffer that the device has used so far in one queue. */
static void take_used(uint32_t number)
{
	struct virtio_queue *queue = &queues[number];
	uint16_t end = queue->used.index;

	__sync_synchronize();
	for (; seen[number] != end; seen[number]++) {
		uint32_t buffer = queue->used.chains[seen[number] % VIRTIO_QUEUE_SIZE].head;
		uint32_t length = queue->used.chains[seen[number] % VIRTIO_QUEUE_SIZE].length;

		buffers[buffer][NUM_BUFFERS] = 0;
		if (number == VIRTIO_RECEIVE &&
		    ping_answer(buffers[buffer] + HEADER_SIZE, length - HEADER_SIZE, mac))
			offer(VIRTIO_TRANSMIT, buffer, length);
		else
			offer(VIRTIO_RECEIVE, buffer, BUFFER_SIZE);
	}
}

void network_serve(void)
{
	write32(device + VIRTIO_INTERRUPT_ACK, read32(device + VIRTIO_INTERRUPT_STATUS));
	take_used(VIRTIO_RECEIVE);
	take_used(VIRTIO_TRANSMIT);
}

uint32_t network_probe(const void *tree)
{
	struct tree_device found;

	if (!tree_find_channel(tree, "hspv,network", &found))
		return 0;
	device = found.base;
	virtio_start(device, queues);
	for (size_t i = 0; i < sizeof(mac); i++)
		mac[i] = *(volatile uint8_t *)(device + VIRTIO_CONFIG_MAC + i);
	for (uint32_t buffer = 0; buffer < VIRTIO_QUEUE_SIZE; buffer++)
		offer(VIRTIO_RECEIVE, buffer, BUFFER_SIZE);
	return found.source;
}
