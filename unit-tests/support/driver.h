/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A guest's virtio-net driver for the fake machine, written from the specification and not from the
 * library's headers. Each frame's bytes follow from its number, which it begins with.
 */
#ifndef SUPPORT_DRIVER_H
#define SUPPORT_DRIVER_H

#include "support/machine.h"

enum {
	VIRTIO_MAGIC = 0x00,
	VIRTIO_VERSION = 0x04,
	VIRTIO_DEVICE_ID = 0x08,
	VIRTIO_VENDOR_ID = 0x0c,
	VIRTIO_OFFERED = 0x10,
	VIRTIO_OFFERED_WORD = 0x14,
	VIRTIO_ACCEPTED = 0x20,
	VIRTIO_ACCEPTED_WORD = 0x24,
	VIRTIO_QUEUE = 0x30,
	VIRTIO_QUEUE_MAX = 0x34,
	VIRTIO_QUEUE_SIZE = 0x38,
	VIRTIO_QUEUE_READY = 0x44,
	VIRTIO_NOTIFY = 0x50,
	VIRTIO_CAUSES = 0x60,
	VIRTIO_ACKNOWLEDGE = 0x64,
	VIRTIO_STATUS = 0x70,
	VIRTIO_DESCRIPTORS = 0x80,
	VIRTIO_AVAILABLE = 0x90,
	VIRTIO_USED = 0xa0,
	VIRTIO_CONFIG = 0x100,
};

enum {
	RX,
	TX
};

#define HAS_DRIVER 0x03U
#define DRIVER_OK 0x04U
#define FEATURES_OK 0x08U
#define NEEDS_RESET 0x40U
#define F_MAC (UINT64_C(1) << 5)
#define F_STATUS (UINT64_C(1) << 16)
#define F_VERSION_1 (UINT64_C(1) << 32)
#define ALL_FEATURES (F_MAC | F_STATUS | F_VERSION_1)
#define CAUSE_USED 1U
#define CAUSE_CONFIG 2U
#define D_NEXT 1U
#define D_WRITE 2U
#define FRAME_MIN 14U
#define FRAME_MAX 1514U
#define DRIVER_BUFFER 1600U /* Bytes from one buffer to the next. */

/* A queue's page. */
struct driver_queue {
	struct driver_descriptor {
		uint64_t address;
		uint32_t length;
		uint16_t flags, next;
	} descriptors[64];
	uint16_t available_flags, available_index, heads[510];
	uint16_t used_flags, used_index;
	struct {
		uint32_t head, length;
	} used[255];
};

struct driver {
	unsigned int hart;
	uint64_t device, ram; /* Its RAM has the two queues' pages, and then their buffers. */
	uint8_t *bytes;	      /* Of that RAM. */
	uint16_t size;	      /* Of each queue. */
	/* Set by driver_prepare(). */
	volatile struct driver_queue *queues[2];
	uint32_t header;
	uint16_t taken; /* From the receive queue. */
};

uint32_t driver_load(const struct driver *driver, uint64_t offset);
void driver_store(const struct driver *driver, uint64_t offset, uint32_t value);

/* Resets the device, and does all that comes before the status DRIVER_OK. */
void driver_prepare(struct driver *driver, uint64_t features);
/* All of it, and fills the receive queue. */
void driver_start(struct driver *driver, uint64_t features);

/* These three only write to RAM. The last two return the descriptor, for a test to spoil. */
void driver_offer(struct driver *driver, unsigned int queue, uint16_t head);
volatile struct driver_descriptor *driver_post(struct driver *driver);
volatile struct driver_descriptor *driver_queue_frame(struct driver *driver, uint32_t number,
						      uint32_t size);

/* Chains that the device has yet to use. */
uint16_t driver_outstanding(const struct driver *driver, unsigned int queue);
/* Queues a frame, and notifies. */
void driver_send(struct driver *driver, uint32_t number, uint32_t size);
/* Loads the causes of an interrupt, acknowledges them, and returns them. */
uint32_t driver_serve(const struct driver *driver);

struct driver_frame {
	uint32_t number, size; /* The size is 0 if nothing has arrived. */
	bool intact;	       /* Its bytes are those of that number. */
};

/* The next frame that has arrived. Its header must be right. Its buffer is not posted again. */
struct driver_frame driver_take(struct driver *driver);

#endif
