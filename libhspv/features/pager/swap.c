/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Moves pages between the paged region and the frames, in steps so small that an interrupt need
 * not wait for a whole fault. Only a frame is ever hashed, as the region may change at any time.
 */
#include "features/pager/pager.h"

static void copy_block(volatile hspv_any64 *to, const volatile hspv_any64 *from)
{
#pragma GCC unroll 8
	for (size_t i = 0; i < HSPV_SHA256_BLOCK / 8; i++)
		to[i] = from[i];
}

static void advance_hand(struct hspv_pager *pager)
{
	if (++pager->hand == pager->plan->frame_count)
		pager->hand = pager->pinned;
}

static void begin_transfer(struct hspv_pager *pager, uint32_t page, bool out)
{
	pager->transfer.page = page;
	pager->transfer.done = 0;
	pager->transfer.out = out;
	hspv_sha256_begin(pager->transfer.hash);
}

/*
 * Records the hash of a page that went out, or checks and maps one that came in. False if that one
 * fails its hash.
 */
static bool end_transfer(struct hspv_pager *pager)
{
	struct hspv_transfer *transfer = &pager->transfer;
	uint8_t *known = pager->hashes[transfer->page], found[HSPV_SHA256_SIZE];

	if (transfer->out) {
		hspv_sha256_end(transfer->hash, NULL, HSPV_PAGE_SIZE, known);
	} else {
		hspv_sha256_end(transfer->hash, NULL, HSPV_PAGE_SIZE, found);
		if (!hspv_sha256_equal(known, found))
			return false;
		pager->residents[pager->hand] = transfer->page;
		pager->entries[transfer->page] =
			HSPV_PTE_ADDRESS(pager->plan->frames + pager->hand * HSPV_PAGE_SIZE) |
			HSPV_PTE_RIGHTS(pager->plan->rights & (HSPV_R | HSPV_X)) |
			HSPV_PTE_ACCESSED_DIRTY | HSPV_PTE_VALID;
		advance_hand(pager);
	}
	transfer->page = HSPV_NO_PAGE;
	return true;
}

/* Copies and hashes the next 64 bytes. */
static void transfer_block(struct hspv_pager *pager)
{
	struct hspv_transfer *transfer = &pager->transfer;
	uint8_t *frame = pager->frames + pager->hand * HSPV_PAGE_SIZE + transfer->done;
	uint8_t *home = pager->store + transfer->page * HSPV_PAGE_SIZE + transfer->done;

	if (transfer->out)
		copy_block((hspv_any64 *)home, (hspv_any64 *)frame);
	else
		copy_block((hspv_any64 *)frame, (hspv_any64 *)home);
	hspv_sha256_block(transfer->hash, frame);
	transfer->done += HSPV_SHA256_BLOCK;
}

/*
 * One step of the clock. A free frame begins to take @page. A page that was used gets a second
 * chance, and one that was not gives up its frame, after a write-back if it is dirty.
 */
static void look_for_frame(struct hspv_pager *pager, uint32_t page)
{
	uint32_t resident = pager->residents[pager->hand];

	if (resident == HSPV_NO_PAGE) {
		begin_transfer(pager, page, false);
	} else if (pager->entries[resident] & HSPV_PTE_VALID) {
		pager->entries[resident] &= ~HSPV_PTE_VALID;
		advance_hand(pager);
	} else {
		if (pager->entries[resident] & HSPV_PTE_RIGHTS(HSPV_W))
			begin_transfer(pager, resident, true);
		pager->entries[resident] = 0;
		pager->residents[pager->hand] = HSPV_NO_PAGE;
	}
}

uint32_t hspv_swap_in(struct hspv_pager *pager, uint32_t page, bool store,
		      const struct hspv_port *port)
{
	while (!pager->entries[page]) {
		if (pager->transfer.page == HSPV_NO_PAGE)
			look_for_frame(pager, page);
		else if (pager->transfer.done < HSPV_PAGE_SIZE)
			transfer_block(pager);
		else if (!end_transfer(pager))
			return pager->transfer.page;
		if (port && port->pager->interrupted(port->context))
			return HSPV_NO_PAGE;
	}
	pager->entries[page] |= HSPV_PTE_VALID | (store ? HSPV_PTE_RIGHTS(HSPV_W) : 0);
	return HSPV_NO_PAGE;
}
