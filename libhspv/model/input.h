/* SPDX-License-Identifier: BSD-2-Clause */
/* The uses of hspv_input that planning, unsealing and applying a plan have in common. */
#ifndef HSPV_MODEL_INPUT_H
#define HSPV_MODEL_INPUT_H

#include <hspv/plan.h>

#include "base/codes.h"
#include "base/text.h"

/*
 * Reports a diagnostic that concerns no node, and returns false. The format may end with
 * HSPV_REMEDY and a remedy in place of the code's.
 */
bool hspv_refuse(const struct hspv_input *input, enum hspv_code code, const char *format, ...)
	HSPV_PRINTF(3, 4);

/* A segment register of the PolarFire SoC says which DRAM a window shows. */
#define HSPV_SEGMENT_BITS 0x7fffU
#define HSPV_SEGMENT_SIGN 0x4000U
#define HSPV_SEGMENT_SHIFT 24

/* A register of the machine. 0 after a bus error, and in a tool. */
uint64_t hspv_read_register(const struct hspv_input *input, uint64_t address, unsigned int width);

/*
 * Stock OpenSBI edits the boot tree in place. So if the `next-arg1` of @partition points at that,
 * its own tree replaces it.
 */
void hspv_replace_boot_tree(struct hspv_partition *partition, const struct hspv_input *input);

#endif
