/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The random guest's one operation of several accesses. Single ones would hardly ever set a
 * network's end up, and so would never get as far as a copy.
 */
#include "../lib/virtio.h"

/* Chains that the device has used, by queue. */
static uint64_t frames[VIRTIO_QUEUES] GUEST_STATUS;

GUEST_LOCAL void drive_network(uintptr_t device, struct virtio_queue *queues, uint64_t number,
			       uint64_t address, uint64_t length, uint64_t wrong_flags,
			       uint64_t next, uint64_t advance);

/* Offers one chain, after a new set-up if the device is not running. */
void drive_network(uintptr_t device, struct virtio_queue *queues, uint64_t number, uint64_t address,
		   uint64_t length, uint64_t wrong_flags, uint64_t next, uint64_t advance)
{
	struct virtio_queue *queue = &queues[number];
	uint16_t used, head;

	if (read32(device + VIRTIO_STATUS) != VIRTIO_RUNNING)
		virtio_start(device, queues);
	used = queue->used.index;
	head = used % VIRTIO_QUEUE_SIZE;
	queue->descriptors[head].address = address;
	queue->descriptors[head].length = (uint32_t)length;
	queue->descriptors[head].flags = (uint16_t)(virtio_direction(number) ^ wrong_flags);
	queue->descriptors[head].next = (uint16_t)next;
	queue->available.heads[head] = head;
	queue->available.index = (uint16_t)(used + advance);
	write32(device + VIRTIO_QUEUE_NOTIFY, (uint32_t)number);
	if (queue->used.index == (uint16_t)(used + 1))
		__atomic_fetch_add(&frames[number], 1, __ATOMIC_RELAXED);
}
