/* SPDX-License-Identifier: BSD-2-Clause */
/* Tells by its first bytes what an image file is. hspvctl is built with this too. */
#ifndef HSPV_TOOL_FORM_H
#define HSPV_TOOL_FORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool form_is_elf(const uint8_t *bytes, size_t size);

/* It starts as a FIT does. So does a device tree, which form_refusal() tells apart. */
bool form_is_fit(const uint8_t *bytes, size_t size);

/*
 * For a form that nothing here loads, its name and what to do, to follow "it is". NULL for a FIT,
 * an ELF file for RV64, and whatever else may be raw code.
 */
const char *form_refusal(const uint8_t *bytes, size_t size);

#endif
