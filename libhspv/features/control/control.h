/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The control page of hspv/control.h. This module answers its loads and delivers the software NMI.
 * The watchdog and the manager attach their own handlers for the stores.
 */
#ifndef HSPV_FEATURES_CONTROL_CONTROL_H
#define HSPV_FEATURES_CONTROL_CONTROL_H

#include "core/mmio.h"

/* Bits of hspv_cpu.requests. */
#define HSPV_NMI_RAISE 1U /* Raise the software event. */
#define HSPV_NMI_LOG 2U	  /* Log the pc. */

/* To each hart that runs @guest, the calling one too. Requests not yet taken count as one. */
void hspv_control_send_nmi(struct hspv_cpu *cpu, const struct hspv_guest *guest,
			   unsigned int request);

#endif
