/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The device's side of a split virtqueue: section 2.7 of the virtio specification, version 1.2. A
 * function that returns text returns NULL, or what the driver has done wrong.
 */
#ifndef HSPV_FEATURES_NETWORK_QUEUE_H
#define HSPV_FEATURES_NETWORK_QUEUE_H

#include "core/state.h"

#define HSPV_QUEUE_MAX 64U
#define HSPV_QUEUE_QUIET 1U /* In either ring's flags: its writer wants no notification. */

/* The three parts of a queue, which lie in the guest's RAM. */
struct hspv_descriptor {
	uint64_t address;
	uint32_t length;
	uint16_t flags, next;
};

struct hspv_available {
	uint16_t flags, index, heads[];
};

struct hspv_used {
	uint16_t flags, index;
	struct {
		uint32_t head, length;
	} chains[];
};

struct hspv_queue {
	/* As the driver has written them. They count only at hspv_queue_start(). */
	uint32_t asked_size, addresses[3][2];

	uint32_t size; /* 0 while the queue is not ready. */
	const volatile struct hspv_descriptor *descriptors;
	const volatile struct hspv_available *available;
	volatile struct hspv_used *used;
	uint16_t next; /* Chains are used in order, so this is the index of both rings. */
};

/* A copy between the firmware's memory and the queue's next chain. */
struct hspv_transfer {
	bool to_guest;
	/*
	 * The firmware's side. A copy from the guest first moves @bytes on by up to 7, to the
	 * alignment of its source, which saves shifting each word.
	 */
	uint8_t *bytes;
	uint32_t size; /* At most this many are copied. */
	/* Results: the chain's first descriptor, and the bytes that all of it describes. */
	uint16_t head;
	uint64_t length;
};

const char *hspv_queue_start(const struct hspv_cpu *cpu, struct hspv_queue *queue);

/* How many chains the driver claims to have added. hspv_queue_transfer() checks that. */
static inline uint16_t hspv_queue_waiting(const struct hspv_queue *queue)
{
	return queue->size ? (uint16_t)(queue->available->index - queue->next) : 0;
}

/* After hspv_queue_waiting() has given @waiting, which is not 0. The chain stays in the queue. */
const char *hspv_queue_transfer(const struct hspv_cpu *cpu, const struct hspv_queue *queue,
				uint16_t waiting, struct hspv_transfer *transfer);

/* Hands that chain back, with @written bytes in it. Returns whether the driver wants to be told. */
bool hspv_queue_use(struct hspv_queue *queue, uint16_t head, uint32_t written);

/* Asks the driver to notify only while the queue is empty. Returns whether it is. */
bool hspv_queue_notify_if_empty(const struct hspv_queue *queue);

#endif
