/* SPDX-License-Identifier: BSD-2-Clause */
/* The victim's work. Each piece makes its own input, and does the same every time. */
#ifndef INTERFERENCE_WORKLOADS_H
#define INTERFERENCE_WORKLOADS_H

#include "experiment.h"

/* Each returns a checksum of its result. `memory` has room for 1.5 MiB. */
unsigned long sort_keys(void *memory) GUEST_LOCAL;
unsigned long filter_image(void *memory) GUEST_LOCAL;
unsigned long sweep(void *memory, size_t size) GUEST_LOCAL;

#endif
