/* SPDX-License-Identifier: BSD-2-Clause */
/* The macros of `hspv header` that depend on the interrupt controller. */
#ifndef HSPV_TOOL_HEADER_INTERRUPTS_H
#define HSPV_TOOL_HEADER_INTERRUPTS_H

#include "layout.h"

/* Where @hart, whose macros start with @name, takes its interrupts. */
void header_write_receiver(FILE *out, const struct layout *layout, const char *name,
			   const struct hspv_hart *hart);

/* The controller's registers, and the partition's sources. */
void header_write_interrupts(FILE *out, const struct layout *layout);

/* With the AIA: the `sourcecfg` of the partition's @source, or 0 if the tree gives no trigger. */
uint8_t header_source_mode(const struct layout *layout, unsigned int source);

#endif
