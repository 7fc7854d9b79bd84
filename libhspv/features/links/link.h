/* SPDX-License-Identifier: BSD-2-Clause */
/* The state of a link's end, which is an emulated 16550 UART. */
#ifndef HSPV_FEATURES_LINKS_LINK_H
#define HSPV_FEATURES_LINKS_LINK_H

#include "core/mmio.h"
#include "core/virq.h"

#define HSPV_LINK_FIFO 1024U

/*
 * The module's state is one of these for each hspv_link_end. The two ends of a link share no lock,
 * so neither partition ever waits for the other.
 */
struct hspv_link_uart {
	struct hspv_mmio mmio;
	struct hspv_link_uart *peer;
	struct hspv_virq virq; /* Both ends raise this line; only this end lowers it. */

	struct hspv_lock lock; /* Held by a hart of its owner for one access, with no I/O. */
	/* Written under that lock, and read by the peer too. */
	atomic_bool up;	  /* Its owner is running. */
	atomic_bool thri; /* The THR-empty interrupt is due, once the peer has room. */
	atomic_uchar ier, mcr;
	atomic_uint taken; /* Bytes that its owner has ever read. */
	/* Only under that lock. */
	uint8_t lcr, scr, divisor[2];

	/* Written by the peer. */
	atomic_uint carrier_events; /* Reading MSR clears them. */
	atomic_uint arrived;	    /* Bytes that the peer has ever sent. */
	uint8_t received[HSPV_LINK_FIFO];
};

extern const struct hspv_module_ops hspv_links_module;

#endif
