/* SPDX-License-Identifier: BSD-2-Clause */
#include "virtio.h"

#define STATUS_HAS_DRIVER 0x03
#define STATUS_FEATURES_OK 0x08
#define FEATURE_MAC (1U << 5)
#define FEATURE_VERSION_1 1U /* In the second word. */

static void write_address(uintptr_t low_half, const volatile void *pointer)
{
	write32(low_half, (uint32_t)(uintptr_t)pointer);
	write32(low_half + 4, (uint32_t)((uintptr_t)pointer >> 32));
}

void virtio_start(uintptr_t device, struct virtio_queue queues[VIRTIO_QUEUES])
{
	write32(device + VIRTIO_STATUS, 0);
	write32(device + VIRTIO_STATUS, STATUS_HAS_DRIVER);
	for (uint32_t word = 0; word < 2; word++) {
		write32(device + VIRTIO_DRIVER_FEATURES_SEL, word);
		write32(device + VIRTIO_DRIVER_FEATURES, word ? FEATURE_VERSION_1 : FEATURE_MAC);
	}
	write32(device + VIRTIO_STATUS, STATUS_HAS_DRIVER | STATUS_FEATURES_OK);
	for (uint32_t number = 0; number < VIRTIO_QUEUES; number++) {
		struct virtio_queue *queue = &queues[number];

		queue->available.flags = queue->available.index = 0;
		queue->used.flags = queue->used.index = 0;
		__sync_synchronize();
		write32(device + VIRTIO_QUEUE_SEL, number);
		write32(device + VIRTIO_QUEUE_NUM, VIRTIO_QUEUE_SIZE);
		write_address(device + VIRTIO_QUEUE_DESC, queue->descriptors);
		write_address(device + VIRTIO_QUEUE_DRIVER, &queue->available);
		write_address(device + VIRTIO_QUEUE_DEVICE, &queue->used);
		write32(device + VIRTIO_QUEUE_READY, 1);
	}
	write32(device + VIRTIO_STATUS, VIRTIO_RUNNING);
}
