/* SPDX-License-Identifier: BSD-2-Clause */
/* The one SBI call that the gate answers from a buffer of structures. */
#ifndef HSPV_CORE_EVENT_INFO_H
#define HSPV_CORE_EVENT_INFO_H

#include "core/state.h"

/* The PMU extension's event_get_info. Returns an SBI error code. */
long hspv_event_info(struct hspv_cpu *cpu, const struct hspv_regs *regs);

#endif
