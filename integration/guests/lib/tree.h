/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Just enough of a device tree reader to find a device and its interrupt. Debian has no libfdt
 * for a bare-metal target. Addresses must be two cells wide, on buses that do not translate.
 */
#ifndef GUEST_TREE_H
#define GUEST_TREE_H

#include "guest.h"

struct tree_device {
	uintptr_t base;
	uint32_t source;
	uint32_t register_shift;
	uint32_t trigger; /* The second cell of its interrupt, if that has one. */
};

/* A hart's part of an interrupt controller. */
struct tree_irqchip {
	enum {
		TREE_PLIC,
		TREE_APLIC_DIRECT,
		TREE_APLIC_MSI
	} kind;
	uintptr_t base;
	uint32_t index; /* The hart's context, or its hart index. */
};

/* Finds the first enabled device that is compatible. */
bool tree_find_device(const void *tree, const char *compatible, struct tree_device *device);
/* Finds this end of the first channel of a kind, such as "hspv,link". The above passes links over.
 */
bool tree_find_channel(const void *tree, const char *kind, struct tree_device *device);
/* The memory that the tree reserves under a label, or NULL. */
void *tree_find_region(const void *tree, const char *label, size_t *size);
/* Finds the PLIC, and the number of the hart's S-mode context in it. */
bool tree_find_plic(const void *tree, unsigned long hart, uintptr_t *base, uint32_t *context);
/* Finds the APLIC's supervisor domain. Its harts must be in one group, in the order of their
 * indexes. */
bool tree_find_aplic(const void *tree, unsigned long hart, struct tree_irqchip *chip);

#endif
