/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Sets a paged partition up for a start: writes its page tables, hashes every page as it was
 * loaded, and brings in the pinned ones.
 */
#include "features/pager/pager.h"

#define ALL_RIGHTS (HSPV_PTE_RIGHTS(HSPV_RWX) | HSPV_PTE_ACCESSED_DIRTY | HSPV_PTE_VALID)

/*
 * The entry for @span at a start. The paged region is swapped out, and the trusted memory is never
 * mapped to itself. The partition's other areas map to themselves, and the PMP decides on them. An
 * access to what is left out is emulated or denied.
 */
static uint64_t first_entry(const struct hspv_partition *partition, struct hspv_range span)
{
	const struct hspv_paging *plan = partition->paging;

	if (hspv_range_size(span) == HSPV_PAGE_SIZE)
		return hspv_range_has(plan->region, span.base) ||
				       hspv_range_has(plan->trusted, span.base)
			       ? 0
			       : HSPV_PTE_ADDRESS(span.base) | ALL_RIGHTS;
	for (uint32_t i = 0; i < plan->table_count; i++)
		if (plan->tables[i].base == span.base && plan->tables[i].end == span.end)
			return HSPV_PTE_ADDRESS(plan->trusted.base + i * HSPV_PAGE_SIZE) |
			       HSPV_PTE_VALID;
	return hspv_partition_area(partition, span.base) ? HSPV_PTE_ADDRESS(span.base) | ALL_RIGHTS
							 : 0;
}

/* Writes all tables from @entry on. Returns the entry of the paged region's first page. */
static uint64_t *write_tables(const struct hspv_partition *partition, uint64_t *entry)
{
	const struct hspv_paging *plan = partition->paging;
	uint64_t *first = NULL;

	hspv_for_each(table, plan->tables, plan->table_count) {
		uint64_t size = hspv_range_size(*table) / HSPV_SV39_ENTRIES;

		for (uint64_t base = table->base; base < table->end; base += size) {
			if (!first && base == plan->region.base)
				first = entry;
			*entry++ = first_entry(partition, (struct hspv_range){ base, base + size });
		}
	}
	return first;
}

bool hspv_pager_open(struct hspv_cpu *cpu)
{
	const struct hspv_port *port = cpu->port;
	const struct hspv_paging *plan = cpu->partition->paging;
	struct hspv_pager *pager = cpu->guest->ops_state;
	uint64_t size = hspv_range_size(plan->region);
	uint64_t *trusted =
		port->map(port->context, plan->trusted.base, hspv_range_size(plan->trusted));
	uint64_t *store = port->map(port->context, plan->region.base, size);

	if (!trusted || !store)
		return hspv_partition_fail(cpu, "no memory answers in a region of hspv,paged",
					   NULL);

	pager->store = (uint8_t *)store;
	pager->entries = write_tables(cpu->partition, trusted);
	pager->hashes = (void *)(trusted + (plan->hashes - plan->trusted.base) / 8);
	pager->frames = (uint8_t *)trusted + (plan->frames - plan->trusted.base);
	/* What the image does not cover would be sealed too, whoever wrote it. */
	if (!hspv_range_empty(cpu->partition->image))
		for (uint64_t i = 0; i < size / 8; i++)
			store[i] = 0;
	return true;
}

/*
 * Empties the frames, and brings the pinned pages into the first ones. They are writable at once,
 * so that they never fault. False if one fails its hash.
 */
static bool pin(struct hspv_pager *pager)
{
	const struct hspv_paging *plan = pager->plan;
	uint32_t count = 0;

	pager->hand = pager->pinned = 0;
	pager->transfer.page = HSPV_NO_PAGE;
	for (uint32_t frame = 0; frame < plan->frame_count; frame++)
		pager->residents[frame] = HSPV_NO_PAGE;
	hspv_for_each(range, plan->pinned, plan->pinned_count)
		for (uint64_t at = range->base; at < range->end; at += HSPV_PAGE_SIZE, count++)
			if (hspv_swap_in(pager,
					 (uint32_t)((at - plan->region.base) / HSPV_PAGE_SIZE),
					 plan->rights & HSPV_W, NULL) != HSPV_NO_PAGE)
				return false;
	pager->pinned = count;
	return true;
}

/*
 * Records the seal at an image's first load, and compares at each later one. An image lies in
 * ordinary RAM together with its own hashes, so only the seal shows that it has not changed.
 */
static bool matches_seal(struct hspv_guest *guest, size_t pages, uint64_t entry)
{
	struct hspv_pager *pager = guest->ops_state;
	uint8_t seal[HSPV_SHA256_SIZE];

	hspv_sha256(pager->hashes, pages * HSPV_SHA256_SIZE, seal);
	if (!guest->image_sealed) {
		__builtin_memcpy(pager->seal, seal, sizeof(seal));
		pager->entry = entry;
		guest->image_sealed = true;
	}
	return hspv_sha256_equal(seal, pager->seal) && entry == pager->entry;
}

bool hspv_pager_seal(struct hspv_cpu *cpu, uint64_t entry)
{
	struct hspv_pager *pager = cpu->guest->ops_state;
	size_t pages = hspv_range_size(pager->plan->region) / HSPV_PAGE_SIZE;

	for (size_t page = 0; page < pages; page++)
		hspv_sha256(pager->store + page * HSPV_PAGE_SIZE, HSPV_PAGE_SIZE,
			    pager->hashes[page]);
	return (pin(pager) && matches_seal(cpu->guest, pages, entry)) ||
	       hspv_partition_fail(cpu, "its pages have changed since they were first loaded",
				   NULL);
}
