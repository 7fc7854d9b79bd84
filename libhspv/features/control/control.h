/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The control page of hspv/control.h. This module decides who may reach which block, answers
 * loads, and delivers the software NMI. The watchdog and the manager take the stores.
 */
#ifndef HSPV_FEATURES_CONTROL_CONTROL_H
#define HSPV_FEATURES_CONTROL_CONTROL_H

#include "core/mmio.h"
#include "core/module.h"

/* Bits of hspv_cpu.requests. */
#define HSPV_NMI_RAISE 1U /* Raise the software event. */
#define HSPV_NMI_LOG 2U	  /* Log the pc. */

/* The registers of a partition's block that are not in its struct hspv_guest. */
struct hspv_control_block {
	_Atomic uint64_t nmi_pc;
	atomic_uint nmis;
	/* The partition's lock protects these two. */
	bool loading;	 /* A manager is writing the partition's image. */
	uint64_t loaded; /* Bytes of the image so far. */
};

/* The module's state, which handlers find in hspv_access.state. @mmio must stay first for that. */
struct hspv_control {
	struct hspv_mmio mmio;
	/*
	 * These take a 64-bit store to the caller's own block, and to that of a partition which it
	 * manages. With NULL such a store is denied.
	 */
	hspv_mmio_handler *store_own, *store_managed;
	/* Takes any access to such a partition's last two registers. NULL as @store_managed. */
	hspv_mmio_handler *inspect;
	struct hspv_control_block blocks[];
};

extern const struct hspv_module_ops hspv_control_module;

/*
 * Sends @request to each hart that runs @guest, the calling one too. Requests that a hart has not
 * yet taken count as one.
 */
void hspv_control_send_nmi(struct hspv_cpu *cpu, const struct hspv_guest *guest,
			   unsigned int request);

#endif
