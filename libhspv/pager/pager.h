/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The secure pager. A page's entry is 0 while it is swapped out. Otherwise it names a frame, is
 * valid if the page was used since the clock's hand last passed, and writable if the page is dirty.
 */
#ifndef HSPV_PAGER_PAGER_H
#define HSPV_PAGER_PAGER_H

#include "image/sha256.h"
#include "pager/sv39.h"
#include "runtime/state.h"

#define HSPV_NO_PAGE UINT32_MAX

struct hspv_pager {
	const struct hspv_paging *plan;
	uint8_t *store, *frames; /* The paged region, and the trusted memory's frames. */
	uint8_t (*hashes)[HSPV_SHA256_SIZE];
	uint64_t *entries; /* By page. */
	uint32_t pinned;   /* Frames that the hand leaves out. */
	uint32_t hand;

	/* The page on its way into or out of the hand's frame. An interrupt may come in between. */
	struct hspv_transfer {
		uint32_t page, done, hash[HSPV_SHA256_WORDS];
		bool out;
	} transfer;

	/* What was loaded first, which every restart must load again. */
	enum {
		HSPV_UNSEALED,
		HSPV_SEALED,
		HSPV_ENTERED
	} stage;
	uint64_t entry;
	uint8_t seal[HSPV_SHA256_SIZE];

	uint32_t residents[]; /* The page in each frame. */
};

static inline size_t hspv_pager_size(const struct hspv_paging *paging)
{
	return sizeof(struct hspv_pager) + (paging->frame_count + 1) / 2 * sizeof(uint64_t);
}

/* NULL for an ordinary partition. */
static inline struct hspv_pager *hspv_pager_of(const struct hspv_guest *guest)
{
	return HSPV_WITH_PAGER ? guest->pager : NULL;
}

/* seal.c. Before and after a partition is loaded. They return NULL, or why it must stay down. */
const char *hspv_pager_open(const struct hspv_cpu *cpu);
const char *hspv_pager_seal(const struct hspv_cpu *cpu, uint64_t entry);
/* Turns paging on. False if the hart does not take it. */
bool hspv_pager_enter(const struct hspv_cpu *cpu);

/* swap.c */
enum hspv_swap_result {
	HSPV_SWAP_DONE,
	HSPV_SWAP_INTERRUPTED, /* Ask again. */
	HSPV_SWAP_ALTERED,     /* The transfer's page, which may be another, fails its hash. */
};

/* Maps @page, and for @store makes it dirty. Gives way to interrupts if there is a @port. */
enum hspv_swap_result hspv_swap_in(struct hspv_pager *pager, uint32_t page, bool store,
				   const struct hspv_port *port);

/* traps.c. Moves @address to where the firmware finds it. False if that has stopped the guest. */
bool hspv_pager_resolve(struct hspv_cpu *cpu, uint64_t *address, bool store);
/* SSE's read or write of attributes, whose buffer has been checked. Returns an SBI error code. */
long hspv_pager_attributes(struct hspv_cpu *cpu, const struct hspv_regs *regs, bool read);

/* An access to an SBI call's buffer. If that fails, the partition may have been stopped. */
static inline bool hspv_read_guest(struct hspv_cpu *cpu, uint64_t address, unsigned int width,
				   uint64_t *value)
{
	return (!hspv_pager_of(cpu->guest) || hspv_pager_resolve(cpu, &address, false)) &&
	       hspv_read(cpu, address, width, value);
}

static inline bool hspv_write_guest(struct hspv_cpu *cpu, uint64_t address, unsigned int width,
				    uint64_t value)
{
	return (!hspv_pager_of(cpu->guest) || hspv_pager_resolve(cpu, &address, true)) &&
	       hspv_write(cpu, address, width, value);
}

#endif
