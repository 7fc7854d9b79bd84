/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The driver's other harts and devices may rewrite a queue at any moment. So each index and each
 * field of a descriptor is read once, into a variable, and only that is checked and used. Nothing
 * is ever read back from the used ring.
 */
#include "features/network/queue.h"

#include "features/network/memory.h"

#define DESCRIPTOR_NEXT 1U
#define DESCRIPTOR_WRITE 2U
#define DESCRIPTOR_INDIRECT 4U

static void *map_part(const struct hspv_cpu *cpu, const uint32_t halves[2], uint64_t alignment,
		      uint64_t size, unsigned int rights)
{
	uint64_t address = (uint64_t)halves[1] << 32 | halves[0];

	return address % alignment ? NULL : hspv_network_map(cpu, address, size, size, rights);
}

const char *hspv_queue_start(const struct hspv_cpu *cpu, struct hspv_queue *queue)
{
	uint64_t size = queue->asked_size;

	if (!size || size > HSPV_QUEUE_MAX || (size & (size - 1)))
		return "a queue's size is not a power of two up to 64";
	queue->descriptors = map_part(cpu, queue->addresses[0], 16, 16 * size, HSPV_R);
	queue->available = map_part(cpu, queue->addresses[1], 2, 4 + 2 * size, HSPV_R);
	queue->used = map_part(cpu, queue->addresses[2], 4, 4 + 8 * size, HSPV_W);
	if (!queue->descriptors || !queue->available || !queue->used)
		return "a queue is misaligned, or not in its private RAM";
	queue->size = (uint32_t)size;
	queue->next = 0;
	return NULL;
}

/* Copies what fits of one buffer, which is not empty. False if it is not the driver's to offer. */
static bool copy_buffer(const struct hspv_cpu *cpu, struct hspv_transfer *transfer,
			uint64_t address, uint32_t length)
{
	uint64_t done = HSPV_MIN(transfer->length, transfer->size);
	size_t size = HSPV_MIN(length, transfer->size - done);
	void *buffer =
		hspv_network_map(cpu, address, length, size, transfer->to_guest ? HSPV_W : HSPV_R);

	if (!buffer)
		return false;
	if (transfer->to_guest) {
		hspv_network_copy(buffer, transfer->bytes + done, size);
	} else {
		transfer->bytes += done ? 0 : address % 8;
		hspv_network_copy(transfer->bytes + done, buffer, size);
	}
	transfer->length += length;
	return true;
}

const char *hspv_queue_transfer(const struct hspv_cpu *cpu, const struct hspv_queue *queue,
				uint16_t waiting, struct hspv_transfer *transfer)
{
	unsigned int direction = transfer->to_guest ? DESCRIPTOR_WRITE : 0;
	uint16_t index;

	if (waiting > queue->size)
		return "an available index has jumped";
	/* The driver wrote the chain before the index that has been read. */
	atomic_thread_fence(memory_order_acquire);
	index = transfer->head = queue->available->heads[queue->next & (queue->size - 1)];
	transfer->length = 0;
	for (uint32_t left = queue->size; left; left--) {
		const volatile struct hspv_descriptor *descriptor;
		uint32_t length, flags;

		if (index >= queue->size)
			return "a descriptor's number is beyond its queue";
		descriptor = &queue->descriptors[index];
		flags = descriptor->flags;
		length = descriptor->length;
		if ((flags & (DESCRIPTOR_WRITE | DESCRIPTOR_INDIRECT)) != direction)
			return "a descriptor is indirect, or has the wrong direction";
		if (length && !copy_buffer(cpu, transfer, descriptor->address, length))
			return "a buffer is not in its private RAM, or lacks the right";
		if (!(flags & DESCRIPTOR_NEXT))
			return NULL;
		index = descriptor->next;
	}
	return "a chain of descriptors loops";
}

bool hspv_queue_use(struct hspv_queue *queue, uint16_t head, uint32_t written)
{
	uint32_t slot = queue->next++ & (queue->size - 1);

	queue->used->chains[slot].head = head;
	queue->used->chains[slot].length = written;
	atomic_thread_fence(memory_order_release);
	queue->used->index = queue->next;
	/* A driver clears its flag and then reads the index, so one of the two sees the other. */
	atomic_thread_fence(memory_order_seq_cst);
	return !(queue->available->flags & HSPV_QUEUE_QUIET);
}

bool hspv_queue_notify_if_empty(const struct hspv_queue *queue)
{
	if (!queue->size)
		return true;
	if (!hspv_queue_waiting(queue)) {
		queue->used->flags = 0;
		/* A driver writes its index and then reads the flag, as in hspv_queue_use(). */
		atomic_thread_fence(memory_order_seq_cst);
		if (!hspv_queue_waiting(queue))
			return true;
	}
	queue->used->flags = HSPV_QUEUE_QUIET;
	return false;
}
