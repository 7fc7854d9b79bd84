/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The secure pager runs a partition from a small trusted memory, and checks each page's hash as it
 * comes in from the paged region. The firmware owns the hart's Sv39 tables, while the guest
 * believes that paging is off. A paged partition has one hart, so there is no lock.
 *
 * Frames are replaced by the clock algorithm. A page's entry is 0 while it is swapped out.
 * Otherwise it names a frame, is valid if the page was used since the clock's hand last passed, and
 * writable if the page is dirty.
 */
#ifndef HSPV_FEATURES_PAGER_PAGER_H
#define HSPV_FEATURES_PAGER_PAGER_H

#include "base/pte.h"
#include "base/set.h"
#include "base/sha256.h"
#include "core/guest.h"
#include "core/partition.h"

#define HSPV_NO_PAGE UINT32_MAX

struct hspv_pager {
	const struct hspv_paging *plan;
	uint8_t *store, *frames; /* The paged region, and the trusted memory's frames. */
	uint8_t (*hashes)[HSPV_SHA256_SIZE];
	uint64_t *entries; /* By page. */
	uint32_t pinned;   /* The first frames, which the hand leaves out. */
	uint32_t hand;	   /* The frame that is looked at or transferred next. */

	/* The page on its way into or out of the hand's frame. An interrupt may come in between. */
	struct hspv_transfer {
		uint32_t page, done, hash[HSPV_SHA256_WORDS];
		bool out;
	} transfer;

	/*
	 * The entry and the hash of all pages' hashes at the first load. Each restart must match.
	 */
	uint64_t entry;
	uint8_t seal[HSPV_SHA256_SIZE];
	bool started; /* The first start has used up what was loaded at boot. */

	uint32_t residents[]; /* The page in each frame. */
};

/* In seal.c: the steps before and after a partition is loaded. False if it stays down. */
bool hspv_pager_open(struct hspv_cpu *cpu);
bool hspv_pager_seal(struct hspv_cpu *cpu, uint64_t entry);

/*
 * In swap.c: maps @page, and for @store makes it dirty. With a @port it gives way to an interrupt,
 * and the guest then faults again. Returns HSPV_NO_PAGE, or a page that fails its hash. That may be
 * another page, whose transfer was interrupted earlier.
 */
uint32_t hspv_swap_in(struct hspv_pager *pager, uint32_t page, bool store,
		      const struct hspv_port *port);

/* In traps.c: two members of struct hspv_guest_ops. */
bool hspv_pager_resolve(struct hspv_cpu *cpu, uint64_t *address, bool store);
long hspv_pager_attributes(struct hspv_cpu *cpu, const struct hspv_regs *regs, bool read);

#endif
