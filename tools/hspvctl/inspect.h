/* SPDX-License-Identifier: BSD-2-Clause */
/* Prints what the firmware has recorded of a managed partition, other than its journals. */
#ifndef HSPVCTL_INSPECT_H
#define HSPVCTL_INSPECT_H

#include "page.h"

/* The lines of `status` that say why its guest may be dead. */
void inspect_hints(const struct partition *partition);
/* The line of `status` that says what @partition runs, which may be the caller's own. */
void inspect_image(const struct page *page, const struct partition *partition);
void inspect_traps(const struct partition *partition);
/* The partition must be halted. */
void inspect_registers(const struct partition *partition);

#endif
