/* SPDX-License-Identifier: BSD-2-Clause */
/* Each end of a link is a 16550 UART, wired to the other with flow control and carrier detect. */
#include "runtime/access.h"

enum {
	DATA,
	ENABLE,
	IDENTITY,
	LINE_CONTROL,
	MODEM_CONTROL,
	LINE_STATUS,
	MODEM_STATUS,
	SCRATCH
};

#define ENABLE_RECEIVED 0x01U
#define ENABLE_ROOM 0x02U
#define ENABLE_MODEM 0x08U
#define ENABLE_BITS 0x0fU
#define IDENTITY_MODEM 0x00U
#define IDENTITY_NONE 0x01U
#define IDENTITY_ROOM 0x02U
#define IDENTITY_RECEIVED 0x04U
#define IDENTITY_FIFOS 0xc0U
#define FIFO_CLEAR_RECEIVER 0x02U /* Written at IDENTITY. */
#define DIVISOR_LATCH 0x80U
#define CONTROL_DTR 0x01U
#define CONTROL_RTS 0x02U
#define STATUS_RECEIVED 0x01U
#define STATUS_ROOM 0x60U
#define MODEM_CHANGED 0x0bU
#define MODEM_CARRIER 0xb0U /* CTS, DSR and DCD. */

/* A driver that is told of room writes a whole transmit FIFO without asking again. */
#define BURST 16U

static bool has_room(const struct hspv_link_port *peer)
{
	return !peer->up || peer->count <= HSPV_LINK_FIFO - BURST;
}

/*
 * A driver whose own buffers are full drops RTS, but goes on reading whatever the UART shows it.
 * One that never raises DTR does not use these lines.
 */
static bool has_data(const struct hspv_link_port *port)
{
	return port->count && (port->modem_control & (CONTROL_DTR | CONTROL_RTS)) != CONTROL_DTR;
}

static uint8_t identity(const struct hspv_link_port *port, const struct hspv_link_port *peer)
{
	if ((port->enabled & ENABLE_RECEIVED) && has_data(port))
		return IDENTITY_RECEIVED;
	if ((port->enabled & ENABLE_ROOM) && port->room_to_tell && has_room(peer))
		return IDENTITY_ROOM;
	if ((port->enabled & ENABLE_MODEM) && port->carrier_changed)
		return IDENTITY_MODEM;
	return IDENTITY_NONE;
}

static uint8_t take_byte(struct hspv_link_port *port)
{
	uint8_t byte = port->received[port->first];

	if (!port->count)
		return 0;
	port->first = (port->first + 1U) % HSPV_LINK_FIFO;
	port->count--;
	return byte;
}

/* Drivers act on the level, so a loss shows once even if the peer is already back. */
static uint8_t take_modem_status(struct hspv_link_port *port, const struct hspv_link_port *peer)
{
	uint8_t value = (uint8_t)((peer->up && !port->carrier_lost ? MODEM_CARRIER : 0) |
				  (port->carrier_changed ? MODEM_CHANGED : 0));

	port->carrier_changed = port->carrier_lost && peer->up;
	port->carrier_lost = false;
	return value;
}

static uint8_t load(struct hspv_link_port *port, const struct hspv_link_port *peer, uint64_t offset)
{
	uint8_t value;

	switch (offset) {
	case DATA:
		return take_byte(port);
	case ENABLE:
		return port->enabled;
	case IDENTITY:
		value = identity(port, peer);
		port->room_to_tell = port->room_to_tell && value != IDENTITY_ROOM;
		return value | IDENTITY_FIFOS;
	case LINE_CONTROL:
		return port->line_control;
	case MODEM_CONTROL:
		return port->modem_control;
	case LINE_STATUS:
		return (uint8_t)((has_data(port) ? STATUS_RECEIVED : 0) |
				 (has_room(peer) ? STATUS_ROOM : 0));
	case MODEM_STATUS:
		return take_modem_status(port, peer);
	default:
		return offset == SCRATCH ? port->scratch : 0;
	}
}

static void store(struct hspv_link_port *port, struct hspv_link_port *peer, uint64_t offset,
		  uint8_t value)
{
	if (offset == DATA) {
		if (port->up && peer->up && peer->count < HSPV_LINK_FIFO)
			peer->received[(peer->first + peer->count++) % HSPV_LINK_FIFO] = value;
		port->room_to_tell = true;
	} else if (offset == ENABLE) {
		port->room_to_tell = port->room_to_tell || (value & ~port->enabled & ENABLE_ROOM);
		port->enabled = value & ENABLE_BITS;
	} else if (offset == IDENTITY && (value & FIFO_CLEAR_RECEIVER)) {
		port->count = 0;
	} else if (offset == LINE_CONTROL) {
		port->line_control = value;
	} else if (offset == MODEM_CONTROL) {
		port->modem_control = value;
	} else if (offset == SCRATCH) {
		port->scratch = value;
	}
}

/* Only a line that rises costs its owner anything, so any number of bytes ring once. */
static void unlock_and_signal(struct hspv_cpu *cpu, uint32_t number)
{
	struct hspv_link *link = &cpu->runtime->links[number];
	bool changed[2];

	for (uint32_t side = 0; side < 2; side++) {
		bool line = identity(&link->ports[side], &link->ports[!side]) != IDENTITY_NONE;

		changed[side] = line != atomic_load(&link->ports[side].line);
		atomic_store(&link->ports[side].line, line);
	}
	hspv_unlock(&link->lock);
	for (uint32_t side = 0; side < 2; side++)
		if (changed[side])
			hspv_virtual_signal(cpu, 2 * number + side);
}

enum hspv_access_result hspv_link_access(struct hspv_cpu *cpu, uint32_t end,
					 struct hspv_access *access)
{
	struct hspv_link *link = &cpu->runtime->links[end / 2];
	struct hspv_link_port *port = &link->ports[end % 2], *peer = &link->ports[!(end % 2)];

	if (access->width != 1)
		return HSPV_ACCESS_DENIED;
	hspv_lock(&link->lock);
	if (access->offset <= ENABLE && (port->line_control & DIVISOR_LATCH)) {
		if (access->store)
			port->divisor[access->offset] = (uint8_t)access->value;
		access->value = port->divisor[access->offset];
	} else if (access->store) {
		store(port, peer, access->offset, (uint8_t)access->value);
	} else {
		access->value = load(port, peer, access->offset);
	}
	unlock_and_signal(cpu, end / 2);
	return HSPV_ACCESS_DONE;
}

/* What it sent before it went down can still be read; what it had not read is dropped. */
void hspv_links_set_up(struct hspv_cpu *cpu, uint8_t owner, bool up)
{
	for (uint32_t end = 0; end < cpu->plan->link_end_count; end++) {
		struct hspv_link *link = &cpu->runtime->links[end / 2];
		struct hspv_link_port *port = &link->ports[end % 2],
				      *peer = &link->ports[!(end % 2)];

		if (cpu->plan->link_ends[end].owner != owner)
			continue;
		hspv_lock(&link->lock);
		if (port->up != up) {
			peer->carrier_changed = true;
			peer->carrier_lost = peer->carrier_lost || !up;
		}
		port->up = up;
		port->room_to_tell = port->carrier_changed = port->carrier_lost = false;
		port->enabled = port->line_control = port->modem_control = 0;
		port->count = 0;
		atomic_store(&port->priority, 0);
		atomic_store(&port->claimant, NULL);
		unlock_and_signal(cpu, end / 2);
	}
}
