/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A virtio-net driver for a network's end. A frame is answered in place, so each buffer is always
 * in one of the two queues, under the descriptor of its own number.
 */
#include "responders.h"

enum {
	DRIVER_FEATURES = 0x20,
	DRIVER_FEATURES_SEL = 0x24,
	QUEUE_SEL = 0x30,
	QUEUE_NUM = 0x38,
	QUEUE_READY = 0x44,
	QUEUE_NOTIFY = 0x50,
	INTERRUPT_STATUS = 0x60,
	INTERRUPT_ACK = 0x64,
	STATUS = 0x70,
	QUEUE_DESC = 0x80,
	QUEUE_DRIVER = 0x90,
	QUEUE_DEVICE = 0xa0,
	CONFIG_MAC = 0x100,
};

enum {
	RECEIVE,
	TRANSMIT,
	QUEUES
};

#define STATUS_HAS_DRIVER 0x03
#define STATUS_DRIVER_OK 0x04
#define STATUS_FEATURES_OK 0x08
#define FEATURE_MAC (1U << 5)
#define FEATURE_VERSION_1 1U /* In the second word. */
#define DESCRIPTOR_WRITE 2
#define NO_NOTIFY 1

#define BUFFERS 8
#define HEADER_SIZE 12
#define BUFFER_SIZE (HEADER_SIZE + 1514)

static struct queue {
	_Alignas(16) volatile struct {
		uint64_t address;
		uint32_t length;
		uint16_t flags, next;
	} descriptors[BUFFERS];
	volatile struct {
		uint16_t flags, index, heads[BUFFERS], event;
	} available;
	volatile struct {
		uint16_t flags, index;
		struct {
			uint32_t head, length;
		} chains[BUFFERS];
		uint16_t event;
	} used;
	uint16_t seen; /* Of the used ring. */
} queues[QUEUES];

static uint8_t buffers[BUFFERS][BUFFER_SIZE], mac[6];
static uintptr_t device;

static void offer(uint32_t number, uint32_t buffer, uint32_t length)
{
	struct queue *queue = &queues[number];

	queue->descriptors[buffer].address = (uintptr_t)buffers[buffer];
	queue->descriptors[buffer].length = length;
	queue->descriptors[buffer].flags = number == RECEIVE ? DESCRIPTOR_WRITE : 0;
	queue->available.heads[queue->available.index % BUFFERS] = (uint16_t)buffer;
	__sync_synchronize();
	queue->available.index++;
}

static void notify(uint32_t number)
{
	__sync_synchronize();
	if (!(queues[number].used.flags & NO_NOTIFY))
		write32(device + QUEUE_NOTIFY, number);
}

/* Passes on each buffer that the device has used so far in one queue. */
static void take_used(uint32_t number)
{
	struct queue *queue = &queues[number];
	uint16_t end = queue->used.index;

	__sync_synchronize();
	for (; queue->seen != end; queue->seen++) {
		uint32_t buffer = queue->used.chains[queue->seen % BUFFERS].head;
		uint32_t length = queue->used.chains[queue->seen % BUFFERS].length;
		bool answered = number == RECEIVE && ping_answer(buffers[buffer] + HEADER_SIZE,
								 length - HEADER_SIZE, mac);

		buffers[buffer][HEADER_SIZE - 2] =
			0; /* num_buffers, the header's only other byte. */
		offer(answered ? TRANSMIT : RECEIVE, buffer, answered ? length : BUFFER_SIZE);
		notify(answered ? TRANSMIT : RECEIVE);
	}
}

void network_serve(void)
{
	write32(device + INTERRUPT_ACK, read32(device + INTERRUPT_STATUS));
	take_used(RECEIVE);
	take_used(TRANSMIT);
}

static void write_address(uintptr_t offset, const volatile void *pointer)
{
	write32(device + offset, (uint32_t)(uintptr_t)pointer);
	write32(device + offset + 4, (uint32_t)((uintptr_t)pointer >> 32));
}

uint32_t network_probe(const void *tree)
{
	struct tree_device found;

	if (!tree_find_channel(tree, "hspv,network", &found))
		return 0;
	device = found.base;
	write32(device + STATUS, 0);
	write32(device + STATUS, STATUS_HAS_DRIVER);
	for (uint32_t word = 0; word < 2; word++) {
		write32(device + DRIVER_FEATURES_SEL, word);
		write32(device + DRIVER_FEATURES, word ? FEATURE_VERSION_1 : FEATURE_MAC);
	}
	write32(device + STATUS, STATUS_HAS_DRIVER | STATUS_FEATURES_OK);
	for (size_t i = 0; i < sizeof(mac); i++)
		mac[i] = *(volatile uint8_t *)(device + CONFIG_MAC + i);
	for (uint32_t number = 0; number < QUEUES; number++) {
		write32(device + QUEUE_SEL, number);
		write32(device + QUEUE_NUM, BUFFERS);
		write_address(QUEUE_DESC, queues[number].descriptors);
		write_address(QUEUE_DRIVER, &queues[number].available);
		write_address(QUEUE_DEVICE, &queues[number].used);
		write32(device + QUEUE_READY, 1);
	}
	for (uint32_t buffer = 0; buffer < BUFFERS; buffer++)
		offer(RECEIVE, buffer, BUFFER_SIZE);
	write32(device + STATUS, STATUS_HAS_DRIVER | STATUS_FEATURES_OK | STATUS_DRIVER_OK);
	return found.source;
}
