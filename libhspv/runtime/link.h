/* SPDX-License-Identifier: BSD-2-Clause */
/* The state of a link's two emulated UARTs. */
#ifndef HSPV_RUNTIME_LINK_H
#define HSPV_RUNTIME_LINK_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/lock.h"

#define HSPV_LINK_FIFO 1024U

/* The two ends share no lock, so neither partition ever waits for the other. */
struct hspv_link_port {
	/* Its interrupt, as a virtual PLIC source. Both ends raise the line; only its own lowers
	 * it. */
	atomic_uint line;
	atomic_uint priority;
	const void *_Atomic claimant; /* The hart that has claimed it, or NULL. */

	struct hspv_lock lock; /* Held by a hart of its owner for one access, with no I/O. */
	/* Written under that lock, and read by the peer too. */
	atomic_bool up;		  /* Its owner is running. */
	atomic_bool room_to_tell; /* The "transmitter empty" interrupt is due. */
	atomic_uchar enabled, modem_control;
	atomic_uint taken; /* Bytes, ever. */
	/* Only under that lock. */
	uint8_t line_control, scratch, divisor[2];

	/* Written by the peer. */
	atomic_uint carrier_events; /* Reading the modem status clears them. */
	atomic_uint arrived;	    /* Bytes, ever. */
	uint8_t received[HSPV_LINK_FIFO];
};

struct hspv_link {
	struct hspv_link_port ports[2];
};

#endif
