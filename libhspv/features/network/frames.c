/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Moves frames between a driver's queues and the staging rings. Only the frame crosses: the
 * receiver gets a header of the firmware's own, in the size that its driver has negotiated.
 */
#include "features/network/network.h"

#define FRAME_MIN 14U /* An Ethernet header. */

_Static_assert(!(HSPV_STAGED_FRAMES & (HSPV_STAGED_FRAMES - 1)), "the counts wrap around");

/*
 * This and receive() return whether they have dealt with a frame. A full ring keeps frames waiting
 * in the queue, so none is lost. Without a carrier they are checked as ever, and dropped.
 */
static bool transmit(const struct hspv_cpu *cpu, struct hspv_nic *nic, struct hspv_moves *moves)
{
	struct hspv_queue *queue = &nic->driver.queues[HSPV_TRANSMIT];
	struct hspv_nic *peer = nic->peer;
	uint16_t waiting = hspv_queue_waiting(queue);
	uint32_t header = nic->driver.header_size;
	struct hspv_staged_frame *frame;
	struct hspv_transfer transfer;
	bool carrier;

	if (!waiting)
		return false;
	carrier = hspv_nic_is_up(peer);
	if (carrier && hspv_nic_staged(peer) == HSPV_STAGED_FRAMES)
		return false;
	frame = &peer->staged[HSPV_RELAXED(peer->arrived) % HSPV_STAGED_FRAMES];
	transfer = (struct hspv_transfer){ .bytes = frame->bytes + 8,
					   .size = carrier ? header + HSPV_FRAME_MAX : 0 };
	moves->fault = hspv_queue_transfer(cpu, queue, waiting, &transfer);
	if (moves->fault)
		return false;
	/* A raised MTU is no fault of the driver's, so the device goes on working. */
	if (transfer.length < header + FRAME_MIN || transfer.length > header + HSPV_FRAME_MAX) {
		moves->dropped = true;
		moves->bad_size = transfer.length;
	} else if (carrier) {
		frame->start = (uint32_t)(transfer.bytes - frame->bytes) + header;
		frame->size = (uint32_t)transfer.length - header;
		peer->arrived++;
	}
	moves->notify |= hspv_queue_use(queue, transfer.head, 0);
	return true;
}

static bool receive(const struct hspv_cpu *cpu, struct hspv_nic *nic, struct hspv_moves *moves)
{
	struct hspv_queue *queue = &nic->driver.queues[HSPV_RECEIVE];
	uint16_t waiting = hspv_nic_staged(nic) ? hspv_queue_waiting(queue) : 0;
	uint32_t header = nic->driver.header_size;
	struct hspv_staged_frame *frame;
	struct hspv_transfer transfer;

	if (!waiting)
		return false;
	frame = &nic->staged[HSPV_RELAXED(nic->taken) % HSPV_STAGED_FRAMES];
	transfer = (struct hspv_transfer){ .to_guest = true,
					   .bytes = frame->bytes + frame->start - header,
					   .size = header + frame->size };
	/* All of the header is zero but for the longer one's num_buffers, which is 1. */
#pragma GCC unroll 12
	for (uint32_t i = 0; i < HSPV_OLD_HEADER_SIZE; i++)
		((volatile uint8_t *)transfer.bytes)[i] = 0;
	if (header == HSPV_HEADER_SIZE) {
		transfer.bytes[HSPV_OLD_HEADER_SIZE] = 1;
		transfer.bytes[HSPV_OLD_HEADER_SIZE + 1] = 0;
	}
	moves->fault = hspv_queue_transfer(cpu, queue, waiting, &transfer);
	if (moves->fault)
		return false;
	nic->taken++;
	/*
	 * The peer chooses the size, so a frame that does not fit is neither a fault nor logged.
	 * Its buffer comes back with only the header: if it stayed, a flood would never run out of
	 * them.
	 */
	if (transfer.length < transfer.size)
		transfer.size = (uint32_t)HSPV_MIN(transfer.length, header);
	moves->notify |= hspv_queue_use(queue, transfer.head, transfer.size);
	return true;
}

/* A sender that has filled the ring is woken when half is free, and not for each frame. */
static unsigned int slots_to_await(const struct hspv_nic *nic)
{
	if (!hspv_queue_waiting(&nic->driver.queues[HSPV_TRANSMIT]))
		return 0;
	return hspv_nic_staged(nic->peer) == HSPV_STAGED_FRAMES ? HSPV_STAGED_FRAMES / 2 : 1;
}

/* The queues take turns, so that neither a flood nor a backlog keeps the other waiting. */
void hspv_nic_move_frames(const struct hspv_cpu *cpu, struct hspv_nic *nic,
			  struct hspv_moves *moves)
{
	unsigned int budget = nic->end->budget, idle = 0;

	while (budget && idle < HSPV_QUEUES && !moves->fault) {
		bool moved = nic->driver.turn == HSPV_TRANSMIT ? transmit(cpu, nic, moves)
							       : receive(cpu, nic, moves);

		nic->driver.turn ^= 1;
		idle = moved ? 0 : idle + 1;
		budget -= moved;
	}
	moves->any = budget != nic->end->budget;
	nic->starved = hspv_queue_notify_if_empty(&nic->driver.queues[HSPV_RECEIVE]);
	nic->slots_awaited = slots_to_await(nic);
}
