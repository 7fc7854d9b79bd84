/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * One end of a network: a virtio-net device. registers.c is its virtio-mmio transport, and
 * frames.c moves its frames.
 *
 * A hart touches only its own partition's RAM. A sender copies each frame into the peer's staging
 * ring, in the firmware's RAM, and raises the peer's interrupt; the peer copies it on from there
 * when it next traps. The two ends share no lock, so neither waits for the other, and either may
 * restart during the other's copy.
 */
#ifndef HSPV_FEATURES_NETWORK_NETWORK_H
#define HSPV_FEATURES_NETWORK_NETWORK_H

#include "features/channels/end.h"
#include "features/network/queue.h"

#define HSPV_FRAME_MAX 1514U
#define HSPV_STAGED_FRAMES 16U
/* What precedes each frame in a queue, with VIRTIO_F_VERSION_1 and without. */
#define HSPV_HEADER_SIZE 12U
#define HSPV_OLD_HEADER_SIZE 10U

/* The queues, by their numbers. */
enum {
	HSPV_RECEIVE,
	HSPV_TRANSMIT,
	HSPV_QUEUES
};

/* Bits of InterruptStatus. */
#define HSPV_CAUSE_USED 1U
#define HSPV_CAUSE_CONFIG 2U

struct hspv_staged_frame {
	uint32_t start,
		size; /* Of the frame within @bytes, which has room for a header before it. */
	_Alignas(8) uint8_t bytes[8 + 7 + HSPV_HEADER_SIZE + HSPV_FRAME_MAX];
};

struct hspv_nic {
	struct hspv_mmio mmio;
	struct hspv_nic *peer;
	const struct hspv_link_end *end;
	struct hspv_virq virq; /* Both ends raise this line; only this end lowers it. */

	struct hspv_lock lock; /* Held by a hart of its owner for one access. */
	/* Only under that lock. A reset of the device clears it. */
	struct hspv_nic_driver {
		uint32_t status, offered_word, accepted_word, queue_number;
		uint32_t accepted[3]; /* Features. The last word stands for all further ones. */
		struct hspv_queue queues[HSPV_QUEUES];
		uint8_t header_size;
		uint8_t turn; /* The queue that is tried first. */
	} driver;
	/* Written under that lock, and read by the peer to judge this end's line. */
	atomic_uint causes;	   /* HSPV_CAUSE_*, until they are acknowledged. */
	atomic_uint driven;	   /* The driver is ready, and has done nothing wrong. */
	atomic_uint watches_link;  /* It has accepted VIRTIO_NET_F_STATUS. */
	atomic_uint changes_seen;  /* The peer's @changes, when the driver was last told. */
	atomic_uint starved;	   /* The receive queue is empty, and the driver will notify. */
	atomic_uint slots_awaited; /* In the peer's ring, by frames that wait. 0 if none waits. */
	atomic_uint taken;	   /* Frames that have ever left @staged. */
	/* Also written without the lock: by a load of the link's status, or a start or stop. */
	atomic_uint told;      /* The driver has heard of a change, and not yet read the status. */
	atomic_uint connected; /* Its owner runs. */
	atomic_uint changes;   /* Counts the changes of hspv_nic_is_up(). */

	/* Written by the peer, which advances @arrived once a frame is whole. */
	atomic_uint arrived;
	struct hspv_staged_frame staged[HSPV_STAGED_FRAMES];
};

/* Whether the peer of @nic has a carrier. */
HSPV_INLINE bool hspv_nic_is_up(const struct hspv_nic *nic)
{
	return nic->driven && nic->connected;
}

HSPV_INLINE unsigned int hspv_nic_staged(const struct hspv_nic *nic)
{
	return nic->arrived - nic->taken;
}

/* What a call of hspv_nic_move_frames() has done. */
struct hspv_moves {
	const char *fault; /* What the driver has done wrong, or NULL. */
	uint64_t bad_size; /* Bytes of a chain that was dropped, as it held no Ethernet frame. */
	bool dropped;	   /* Whether there was such a chain. */
	bool any;	   /* A frame has been sent, received or dropped. */
	bool notify;	   /* A buffer has been used, and the driver wants to be told. */
};

/* frames.c. Sends and receives frames, up to the end's budget. The caller holds its lock. */
void hspv_nic_move_frames(const struct hspv_cpu *cpu, struct hspv_nic *nic,
			  struct hspv_moves *moves);

/* Whether that would move a frame now. Either end may ask, without the lock. */
HSPV_INLINE bool hspv_nic_has_work(const struct hspv_nic *nic)
{
	unsigned int awaited = nic->slots_awaited;

	return (!nic->starved && hspv_nic_staged(nic)) ||
	       (awaited && (HSPV_STAGED_FRAMES - hspv_nic_staged(nic->peer) >= awaited ||
			    !hspv_nic_is_up(nic->peer)));
}

#endif
