/* SPDX-License-Identifier: BSD-2-Clause */
/* Boots the unit tests' small board once, and puts it back as it was for each input. */
#ifndef FUZZ_SNAPSHOT_H
#define FUZZ_SNAPSHOT_H

#include "support/machine.h"
#include "support/soc.h"

/* After soc_boot(). The machine and the run-time state. */
void snapshot_take(void);
void snapshot_restore(void);

#endif
