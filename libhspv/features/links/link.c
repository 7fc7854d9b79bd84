/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Each end of a link is an emulated 16550 UART, wired to the other with flow control and carrier
 * detect. An end's received bytes are a ring with one writer and one reader: the peer advances
 * @arrived after storing a byte, and the owner advances @taken after reading one.
 */
#include "core/module.h"
#include "drivers/uart/ns16550.h"
#include "features/channels/end.h"

#define FIFO_SIZE 1024U /* Bytes that an end can receive before its owner reads any. */
/* A driver that is told of room writes a whole transmit FIFO without asking again. */
#define BURST 16U

#define CARRIER_CHANGED 1U
#define CARRIER_LOST 2U

_Static_assert(!(FIFO_SIZE & (FIFO_SIZE - 1)), "the counts of bytes wrap around");

/*
 * The module's state is one of these for each hspv_link_end. The two ends of a link share no lock,
 * so neither partition ever waits for the other.
 */
struct uart {
	struct hspv_mmio mmio;
	struct uart *peer;
	struct hspv_virq virq; /* Both ends raise this line; only this end lowers it. */

	struct hspv_lock lock; /* Held by a hart of its owner for one access, with no I/O. */
	/* Written under that lock, and read by the peer too. */
	atomic_bool up;	  /* Its owner is running. */
	atomic_bool gone; /* Its owner has stopped, or has failed to start. */
	atomic_bool thri; /* The THR-empty interrupt is due, once the peer has room. */
	atomic_uchar ier, mcr;
	atomic_uint taken; /* Bytes that its owner has ever read. */
	/* Only under that lock. */
	uint8_t lcr, scr, divisor[2];

	/* Written by the peer. */
	atomic_uint carrier_events; /* Reading MSR clears them. */
	atomic_uint arrived;	    /* Bytes that the peer has ever sent. */
	uint8_t received[FIFO_SIZE];
};

HSPV_INLINE unsigned int unread(const struct uart *uart)
{
	return uart->arrived - uart->taken;
}

/* Whether a sender may write a burst to @peer. One that is gone drops all, and blocks no sender. */
HSPV_INLINE bool has_room(const struct uart *peer)
{
	return peer->gone || unread(peer) <= FIFO_SIZE - BURST;
}

/*
 * Whether the owner is shown unread bytes. A driver whose own buffers are full drops RTS, but goes
 * on reading whatever the UART shows it, so the bytes are hidden then. A driver that never raises
 * DTR does not use the modem lines.
 */
HSPV_INLINE bool has_data(const struct uart *uart)
{
	return unread(uart) && (uart->mcr & (NS16550_MCR_DTR | NS16550_MCR_RTS)) != NS16550_MCR_DTR;
}

/* The pending interrupt of the highest priority, as IIR shows it. */
HSPV_INLINE uint8_t iir(const struct uart *uart)
{
	if ((uart->ier & NS16550_IER_RDI) && has_data(uart))
		return NS16550_IIR_RDI;
	if ((uart->ier & NS16550_IER_THRI) && uart->thri && has_room(uart->peer))
		return NS16550_IIR_THRI;
	if ((uart->ier & NS16550_IER_MSI) && uart->carrier_events)
		return NS16550_IIR_MSI;
	return NS16550_IIR_NO_INT;
}

static uint8_t take_byte(struct uart *uart)
{
	uint8_t byte;

	if (!unread(uart))
		return 0;
	byte = uart->received[uart->taken % FIFO_SIZE];
	uart->taken++;
	return byte;
}

/*
 * Reads MSR, which clears its delta bits. Drivers act on the carrier's level, so a loss shows once
 * even if the peer is already back.
 */
static uint8_t take_msr(struct uart *uart)
{
	unsigned int events = atomic_exchange(&uart->carrier_events, 0);
	bool carrier = uart->peer->up;

	if (carrier && (events & CARRIER_LOST)) {
		carrier = false;
		uart->carrier_events |= CARRIER_CHANGED;
	}
	return (uint8_t)((carrier ? NS16550_MSR_CARRIER : 0) | (events ? NS16550_MSR_DELTAS : 0));
}

static uint8_t load(struct uart *uart, uint64_t offset)
{
	uint8_t value;

	switch (offset) {
	case NS16550_RBR:
		return take_byte(uart);
	case NS16550_IER:
		return uart->ier;
	case NS16550_IIR:
		value = iir(uart);
		/* As on a 16550, reading IIR clears the THR-empty interrupt that it shows. */
		uart->thri = uart->thri && value != NS16550_IIR_THRI;
		return value | NS16550_IIR_FIFO_ENABLED;
	case NS16550_LCR:
		return uart->lcr;
	case NS16550_MCR:
		return uart->mcr;
	case NS16550_LSR:
		return (uint8_t)((has_data(uart) ? NS16550_LSR_DR : 0) |
				 (has_room(uart->peer) ? NS16550_LSR_THRE | NS16550_LSR_TEMT : 0));
	case NS16550_MSR:
		return take_msr(uart);
	default:
		return offset == NS16550_SCR ? uart->scr : 0;
	}
}

static void store(struct uart *uart, uint64_t offset, uint8_t value)
{
	struct uart *peer = uart->peer;

	if (offset == NS16550_THR) {
		if (uart->up && !peer->gone && unread(peer) < FIFO_SIZE) {
			peer->received[peer->arrived % FIFO_SIZE] = value;
			peer->arrived++;
		}
		uart->thri = true;
	} else if (offset == NS16550_IER) {
		uart->thri = uart->thri || (value & ~uart->ier & NS16550_IER_THRI);
		uart->ier = value & NS16550_IER_MASK;
	} else if (offset == NS16550_FCR && (value & NS16550_FCR_CLEAR_RCVR)) {
		uart->taken = uart->arrived;
	} else if (offset == NS16550_LCR) {
		uart->lcr = value;
	} else if (offset == NS16550_MCR) {
		uart->mcr = value;
	} else if (offset == NS16550_SCR) {
		uart->scr = value;
	}
}

/* Raises the line if an interrupt is due. Returns whether that made it rise. */
HSPV_INLINE bool raise_if_due(struct uart *uart)
{
	return !uart->virq.level && iir(uart) != NS16550_IIR_NO_INT &&
	       !atomic_exchange(&uart->virq.level, 1);
}

/*
 * Brings both ends' interrupt lines up to date, and drops this end's lock. Only a line that rises
 * kicks its owner, so any number of bytes interrupt once. This end's line is judged again after it
 * is lowered, since the peer may have found it still high and left it.
 */
static void unlock_and_signal(struct hspv_cpu *cpu, struct uart *uart)
{
	bool fell = uart->virq.level && iir(uart) == NS16550_IIR_NO_INT, rose, peer_rose;

	if (fell)
		uart->virq.level = 0;
	rose = raise_if_due(uart);
	peer_rose = raise_if_due(uart->peer);
	hspv_unlock(&uart->lock);
	if (fell || rose)
		cpu->runtime->virq->signal(cpu, &uart->virq);
	if (peer_rose)
		cpu->runtime->virq->signal(cpu, &uart->peer->virq);
}

static enum hspv_access_result access_uart(struct hspv_cpu *cpu, struct hspv_access *access)
{
	struct uart *uart = access->state;

	if (access->width != 1)
		return HSPV_ACCESS_DENIED;
	hspv_lock(&uart->lock);
	if (access->offset <= NS16550_IER && (uart->lcr & NS16550_LCR_DLAB)) {
		if (access->store)
			uart->divisor[access->offset] = (uint8_t)access->value;
		access->value = uart->divisor[access->offset];
	} else if (access->store) {
		store(uart, access->offset, (uint8_t)access->value);
	} else {
		access->value = load(uart, access->offset);
	}
	unlock_and_signal(cpu, uart);
	return HSPV_ACCESS_DONE;
}

/*
 * Whether the guest's interrupt handler may return after @access. It is taken to go on after it
 * has read the line status, or an IIR that names a cause which it has yet to clear.
 */
static bool is_service(const struct hspv_access *access)
{
	uint64_t cause = access->value & ~(uint64_t)NS16550_IIR_FIFO_ENABLED;

	if (access->offset == NS16550_IIR && !access->store)
		return cause != NS16550_IIR_RDI && cause != NS16550_IIR_MSI;
	return access->offset != NS16550_LSR;
}

/*
 * Resets the ends of @owner, and gives or takes their peers' carrier. What an end has sent can
 * still be read; what it had not read is dropped.
 */
static const char *reset_ends(struct hspv_cpu *cpu, struct uart *uarts, uint8_t owner, bool up)
{
	hspv_for_each(uart, uarts, cpu->plan->link_end_count) {
		if (uart->virq.guest != &cpu->runtime->guests[owner])
			continue;
		hspv_lock(&uart->lock);
		uart->ier = 0;
		uart->mcr = 0;
		uart->lcr = uart->scr = uart->divisor[0] = uart->divisor[1] = 0;
		uart->thri = false;
		uart->carrier_events = 0;
		/* What comes before the first start is kept, as either end may start first. */
		if (uart->up || uart->gone)
			uart->taken = uart->arrived;
		uart->gone = !up;
		if (uart->up != up) {
			uart->up = up;
			uart->peer->carrier_events |= up ? CARRIER_CHANGED : CARRIER_LOST;
		}
		hspv_virq_reset(&uart->virq);
		unlock_and_signal(cpu, uart);
	}
	return NULL;
}

static const char *connect(struct hspv_cpu *cpu, void *state)
{
	return reset_ends(cpu, state, cpu->hart->owner, true);
}

static const char *disconnect(struct hspv_cpu *cpu, void *state, uint8_t owner)
{
	return reset_ends(cpu, state, owner, false);
}

static size_t size(const struct hspv_plan *plan)
{
	return plan->link_end_count * sizeof(struct uart);
}

/* From the last end to the first, so that the first link's line wins a tie of priorities. */
static void init(struct hspv_runtime *runtime, void *state)
{
	struct uart *uarts = state;

	for (uint32_t i = runtime->plan->link_end_count; i--;) {
		uarts[i].peer = &uarts[i ^ 1];
		hspv_end_attach(runtime, &runtime->plan->link_ends[i], &uarts[i].mmio, access_uart,
				&uarts[i].virq);
		uarts[i].virq.is_service = is_service;
	}
}

const struct hspv_module_ops hspv_links_module = {
	.size = size, .init = init, .connect = connect, .disconnect = disconnect
};
