/* SPDX-License-Identifier: BSD-2-Clause */
/* The state of a link's two emulated UARTs. */
#ifndef HSPV_RUNTIME_LINK_H
#define HSPV_RUNTIME_LINK_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/lock.h"

#define HSPV_LINK_FIFO 1024U

struct hspv_link_port {
	/* Its interrupt, as a virtual PLIC source. The UART drives the line. */
	atomic_bool line;
	atomic_uint priority;
	_Atomic(const void *) claimant; /* The hart that has claimed it, or NULL. */

	/* The rest is under the link's lock. */
	bool up;			    /* Its owner is running. */
	bool room_to_tell;		    /* The "transmitter empty" interrupt is due. */
	bool carrier_changed, carrier_lost; /* Since the modem status was last read. */
	uint8_t enabled, line_control, modem_control, scratch, divisor[2];
	uint16_t first, count;
	uint8_t received[HSPV_LINK_FIFO];
};

struct hspv_link {
	struct hspv_lock lock; /* Held for one register access, with no I/O. */
	struct hspv_link_port ports[2];
};

#endif
