/* SPDX-License-Identifier: BSD-2-Clause */
/* `hspvctl log`: the firmware's lines about managed partitions, and their SBI consoles. */
#ifndef HSPVCTL_LOG_H
#define HSPVCTL_LOG_H

#include "page.h"

/* Prints the lines of @only, or with NULL those of every managed partition, the oldest first. */
void log_print(const struct page *page, const struct partition *only);

#endif
