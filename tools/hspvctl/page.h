/* SPDX-License-Identifier: BSD-2-Clause */
/* The control page, as a Linux process reaches it. A function that fails ends the program. */
#ifndef HSPVCTL_PAGE_H
#define HSPVCTL_PAGE_H

#include <hspv/control.h>
#include <stdbool.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PAGE_BYTES 4096
#define MAX_PARTITIONS (PAGE_BYTES / HSPV_CONTROL_STRIDE)

enum {
	EXIT_FAILED = 1,
	EXIT_USAGE = 2,
	EXIT_NOT_MANAGER = 3,
	EXIT_WRONG_STATE = 4,
};

struct partition {
	const char *name;
	bool self;
	bool managed;
	volatile uint64_t *registers;
	int memory; /* As in struct page. */
};

struct page {
	struct partition partitions[MAX_PARTITIONS];
	unsigned int count;
	char names[PAGE_BYTES];
	int memory; /* /dev/mem */
};

void page_open(struct page *page);
/* Keeps other runs of this program from giving commands, until this one ends. */
void page_lock(const struct page *page);

/* Ends the program unless the firmware has items for @partition, which must be managed. */
void require_items(const struct partition *partition);
/* Reads an item, in turn with other runs of this program. */
uint64_t item(const struct partition *partition, unsigned int kind, unsigned int hart,
	      uint64_t index);

static inline uint64_t get(const struct partition *partition, unsigned int offset)
{
	return partition->registers[offset / sizeof(uint64_t)];
}

static inline void put(const struct partition *partition, unsigned int offset, uint64_t value)
{
	partition->registers[offset / sizeof(uint64_t)] = value;
}

#endif
