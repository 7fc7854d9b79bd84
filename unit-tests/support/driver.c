/* SPDX-License-Identifier: BSD-2-Clause */
#include "support/driver.h"

#define PAGE 0x1000UL

uint32_t driver_load(const struct driver *driver, uint64_t offset)
{
	return machine_load(driver->hart, driver->device + offset);
}

void driver_store(const struct driver *driver, uint64_t offset, uint32_t value)
{
	machine_store(driver->hart, driver->device + offset, value);
}

static void store_address(const struct driver *driver, uint64_t offset, uint64_t address)
{
	driver_store(driver, offset, (uint32_t)address);
	driver_store(driver, offset + 4, (uint32_t)(address >> 32));
}

void driver_prepare(struct driver *driver, uint64_t features)
{
	driver_store(driver, VIRTIO_STATUS, 0);
	driver_store(driver, VIRTIO_STATUS, HAS_DRIVER);
	for (uint32_t word = 0; word < 2; word++) {
		driver_store(driver, VIRTIO_ACCEPTED_WORD, word);
		driver_store(driver, VIRTIO_ACCEPTED, (uint32_t)(features >> 32 * word));
	}
	driver_store(driver, VIRTIO_STATUS, HAS_DRIVER | FEATURES_OK);
	driver->header = features & F_VERSION_1 ? 12 : 10;
	driver->taken = 0;
	for (uint32_t number = RX; number <= TX; number++) {
		volatile struct driver_queue *queue = (void *)(driver->bytes + number * PAGE);
		uint64_t page = driver->ram + number * PAGE;

		driver->queues[number] = queue;
		queue->available_flags = queue->available_index = 0;
		queue->used_flags = queue->used_index = 0;
		driver_store(driver, VIRTIO_QUEUE, number);
		driver_store(driver, VIRTIO_QUEUE_SIZE, driver->size);
		store_address(driver, VIRTIO_DESCRIPTORS, page);
		store_address(driver, VIRTIO_AVAILABLE,
			      page + offsetof(struct driver_queue, available_flags));
		store_address(driver, VIRTIO_USED,
			      page + offsetof(struct driver_queue, used_flags));
		driver_store(driver, VIRTIO_QUEUE_READY, 1);
	}
}

void driver_start(struct driver *driver, uint64_t features)
{
	driver_prepare(driver, features);
	for (uint16_t i = 0; i < driver->size; i++)
		driver_post(driver);
	driver_store(driver, VIRTIO_STATUS, HAS_DRIVER | FEATURES_OK | DRIVER_OK);
}

void driver_offer(struct driver *driver, unsigned int queue, uint16_t head)
{
	volatile struct driver_queue *ring = driver->queues[queue];

	ring->heads[ring->available_index % driver->size] = head;
	ring->available_index++;
}

/* Of a buffer within the driver's RAM. They have every alignment. */
static uint64_t offset_of(const struct driver *driver, unsigned int queue, uint32_t slot)
{
	return 2 * PAGE + (queue * driver->size + slot) * (uint64_t)DRIVER_BUFFER + slot * 3 % 8;
}

static volatile struct driver_descriptor *add(struct driver *driver, unsigned int queue,
					      uint32_t length)
{
	uint16_t slot = driver->queues[queue]->available_index % driver->size;
	volatile struct driver_descriptor *descriptor = &driver->queues[queue]->descriptors[slot];

	descriptor->address = driver->ram + offset_of(driver, queue, slot);
	descriptor->length = length;
	descriptor->flags = queue == RX ? D_WRITE : 0;
	driver_offer(driver, queue, slot);
	return descriptor;
}

volatile struct driver_descriptor *driver_post(struct driver *driver)
{
	return add(driver, RX, driver->header + FRAME_MAX);
}

static uint8_t byte_of(uint32_t number, uint32_t index)
{
	return (uint8_t)(index < 4 ? number >> 8 * index : number + index % 251);
}

/* Its header is junk, which must not reach the peer. */
volatile struct driver_descriptor *driver_queue_frame(struct driver *driver, uint32_t number,
						      uint32_t size)
{
	volatile uint8_t *buffer =
		driver->bytes +
		offset_of(driver, TX, driver->queues[TX]->available_index % driver->size);

	for (uint32_t i = 0; i < driver->header + size; i++)
		buffer[i] = i < driver->header ? 0xee : byte_of(number, i - driver->header);
	return add(driver, TX, driver->header + size);
}

uint16_t driver_outstanding(const struct driver *driver, unsigned int queue)
{
	return (uint16_t)(driver->queues[queue]->available_index -
			  driver->queues[queue]->used_index);
}

void driver_send(struct driver *driver, uint32_t number, uint32_t size)
{
	driver_queue_frame(driver, number, size);
	driver_store(driver, VIRTIO_NOTIFY, TX);
}

uint32_t driver_serve(const struct driver *driver)
{
	uint32_t causes = driver_load(driver, VIRTIO_CAUSES);

	driver_store(driver, VIRTIO_ACKNOWLEDGE, causes);
	return causes;
}

struct driver_frame driver_take(struct driver *driver)
{
	volatile struct driver_queue *queue = driver->queues[RX];
	struct driver_frame frame = { .intact = true };
	uint32_t slot = driver->taken % driver->size;
	const volatile uint8_t *buffer;

	if (queue->used_index == driver->taken)
		return frame;
	driver->taken++;
	assert_in_range(queue->used[slot].head, 0, driver->size - 1);
	buffer = driver->bytes + (queue->descriptors[queue->used[slot].head].address - driver->ram);
	frame.size = queue->used[slot].length - driver->header;
	assert_in_range(frame.size, FRAME_MIN, FRAME_MAX);
	for (uint32_t i = 0; i < driver->header; i++)
		assert_int_equal(*buffer++, i == 10); /* num_buffers */
	for (uint32_t i = 0; i < 4; i++)
		frame.number |= (uint32_t)buffer[i] << 8 * i;
	for (uint32_t i = 0; i < frame.size; i++)
		frame.intact = frame.intact && buffer[i] == byte_of(frame.number, i);
	return frame;
}
