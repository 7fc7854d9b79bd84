/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A model of what stock OpenSBI 1.8 makes of the domains in a tree, step by step as its sources do.
 * It shares no code with the library's review.
 */
#ifndef SUPPORT_STOCK_H
#define SUPPORT_STOCK_H

#include <stdbool.h>
#include <stdint.h>

#define STOCK_HARTS 4
#define STOCK_DOMAINS 4
#define STOCK_REGIONS 16
#define STOCK_ROOT (-1)

/* What OpenSBI keeps on the board of trees.h, and where its previous stage points. */
#define STOCK_FIRMWARE UINT64_C(0x80000000)
#define STOCK_FIRMWARE_ORDER 19
#define STOCK_CLINT UINT64_C(0x2000000)
#define STOCK_PAYLOAD UINT64_C(0x80200000)

struct stock_region {
	uint64_t base;
	uint32_t order, flags;
};

struct stock_domain {
	struct stock_region regions[STOCK_REGIONS];
	unsigned int region_count;
	bool starts;
	uint64_t entry;
};

struct stock {
	struct stock_domain domains[STOCK_DOMAINS]; /* In the order of the tree. */
	int domain_count;
	int owners[STOCK_HARTS];
};

/* False if OpenSBI refuses @tree when @cold_hart cold-boots. */
bool stock_boot(struct stock *stock, const void *tree, unsigned int cold_hart);

/* What the PMP lets S-mode do at @address: HSPV_R, HSPV_W and HSPV_X. */
unsigned int stock_rights(const struct stock_domain *domain, uint64_t address);

#endif
