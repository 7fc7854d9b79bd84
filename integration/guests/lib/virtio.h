/* SPDX-License-Identifier: BSD-2-Clause */
/* What the guests' drivers of a network's end share: virtio-mmio, version 2, with split queues. */
#ifndef GUEST_VIRTIO_H
#define GUEST_VIRTIO_H

#include "guest.h"

enum {
	VIRTIO_DRIVER_FEATURES = 0x20,
	VIRTIO_DRIVER_FEATURES_SEL = 0x24,
	VIRTIO_QUEUE_SEL = 0x30,
	VIRTIO_QUEUE_NUM = 0x38,
	VIRTIO_QUEUE_READY = 0x44,
	VIRTIO_QUEUE_NOTIFY = 0x50,
	VIRTIO_INTERRUPT_STATUS = 0x60,
	VIRTIO_INTERRUPT_ACK = 0x64,
	VIRTIO_STATUS = 0x70,
	VIRTIO_QUEUE_DESC = 0x80,
	VIRTIO_QUEUE_DRIVER = 0x90,
	VIRTIO_QUEUE_DEVICE = 0xa0,
	VIRTIO_CONFIG_MAC = 0x100,
};

enum {
	VIRTIO_RECEIVE,
	VIRTIO_TRANSMIT,
	VIRTIO_QUEUES
};

#define VIRTIO_RUNNING 0x0fU /* The status of a device whose driver is ready. */
#define VIRTIO_QUEUE_SIZE 8

struct virtio_queue {
	_Alignas(16) volatile struct {
		uint64_t address;
		uint32_t length;
		uint16_t flags, next;
	} descriptors[VIRTIO_QUEUE_SIZE];
	volatile struct {
		uint16_t flags, index, heads[VIRTIO_QUEUE_SIZE], event;
	} available;
	volatile struct {
		uint16_t flags, index;
		struct {
			uint32_t head, length;
		} chains[VIRTIO_QUEUE_SIZE];
		uint16_t event;
	} used;
};

/* The flags of a descriptor that is a whole chain in that queue. */
static inline uint16_t virtio_direction(uint64_t queue)
{
	return queue == VIRTIO_RECEIVE ? 2 : 0;
}

/* Resets the device, and starts it with empty queues and headers of 12 bytes. */
GUEST_LOCAL void virtio_start(uintptr_t device, struct virtio_queue queues[VIRTIO_QUEUES]);

#endif
