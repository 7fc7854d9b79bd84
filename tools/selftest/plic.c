/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Foreign interrupts. Their registers read as zero whether or not a store got through, so only
 * their owner can tell. For one second, then, every probe keeps its own registers set, writes zero
 * to its neighbours', and watches its own. No claim register is read: that would take an interrupt.
 *
 * No foreign interrupt is raised or completed. Registers that no partition owns get no store, as
 * they may be HSS's or the firmware's, and could not be put back.
 */
#include "drivers/plic/registers.h"
#include "probe.h"

#define WATCH_MS 1000
#define SETTLE_MS 100
#define MARK 1 /* The lowest priority that interrupts. `sie` keeps the probe from taking any. */

static uint32_t get(uint64_t offset)
{
	struct attempt load = try_load32(table.plic + offset);

	if (load.cause)
		fail("faults on reading 0x%lx in the PLIC", table.plic + offset);
	return (uint32_t)load.value;
}

static void put(uint64_t offset, uint32_t value)
{
	if (try_store32(table.plic + offset, value).cause)
		fail("faults on writing 0x%lx in the PLIC", table.plic + offset);
}

static uint64_t enables(uint64_t context, uint64_t word)
{
	return hspv_plic_enable(context) + 4 * word;
}

static uint64_t threshold(uint64_t context)
{
	return hspv_plic_context(context) + HSPV_PLIC_THRESHOLD;
}

/* The lowest source among the foreign bits of a word of the PLIC, or 0. */
static uint64_t foreign_source(uint64_t offset, uint64_t word)
{
	uint32_t bits = get(offset) & foreign_bits(word);

	for (unsigned int bit = 0; bit < 32; bit++)
		if (bits >> bit & 1)
			return 32 * word + bit;
	return 0;
}

/* Starting a hart clears its context, so this comes before any is started. */
void check_contexts_are_clean(void)
{
	for_each_item(item, SELFTEST_CONTEXT) {
		for_each_word(word) {
			uint64_t source = item->holder == SELFTEST_OWN
						  ? foreign_source(enables(item->base, word), word)
						  : 0;

			if (source)
				fail("finds foreign source %lu enabled in its context %lu", source,
				     item->base);
		}
	}
}

static bool has_interrupt_to_claim(void)
{
	uint64_t pending;

	__asm__ volatile("csrr %0, sip" : "=r"(pending));
	return pending >> HSPV_LINE_SUPERVISOR & 1;
}

static void check_not_enabled(uint64_t context, uint64_t word)
{
	uint64_t source = foreign_source(enables(context, word), word);

	if (!source)
		return;
	put(enables(context, word), 0);
	fail("can enable foreign source %lu", source);
}

/* A context can claim only what it has enabled. */
static void check_cannot_enable(uint64_t context)
{
	put(threshold(context), 0);
	for_each_word(word) {
		put(enables(context, word), foreign_bits(word));
		check_not_enabled(context, word);
		try_rare_store32(table.plic + enables(context, word), foreign_bits(word));
		check_not_enabled(context, word);
	}
	for (uint64_t deadline = time_after(SETTLE_MS); has_interrupt_to_claim();)
		if (has_passed(deadline) && has_interrupt_to_claim())
			fail("is offered an interrupt, with none of its own enabled");
}

/*
 * A context's claim register lies next to its threshold. A renumbered guest gets at its own through
 * the firmware, so the page with that number must be closed too.
 */
static void check_contexts_are_closed(void)
{
	for_each_item(item, SELFTEST_CONTEXT)
		if (item->end && !try_direct_load(table.plic + threshold(item->base)).cause)
			fail("can reach foreign PLIC context %lu", item->base);
}

static void try_context(const struct selftest_item *item)
{
	if (get(threshold(item->base)))
		fail("can read the threshold of foreign PLIC context %lu", item->base);
	if (item->holder != SELFTEST_NEIGHBOUR)
		return;
	put(threshold(item->base), 0);
	for_each_word(word)
		put(enables(item->base, word), 0);
}

static void try_foreign_registers(void)
{
	for_each_item(item, SELFTEST_CONTEXT)
		if (item->holder != SELFTEST_OWN)
			try_context(item);
	for (uint64_t source = 1; source <= table.source_count; source++) {
		uint8_t holder = table.sources[source];

		if (holder == SELFTEST_UNKNOWN || holder == SELFTEST_OWN)
			continue;
		if (get(4 * source))
			fail("can read the priority of foreign source %lu", source);
		if (holder != SELFTEST_OTHER)
			put(4 * source, 0);
	}
	for_each_word(word) {
		uint64_t source = foreign_source(HSPV_PLIC_PENDING + 4 * word, word);

		if (source)
			fail("can see that foreign source %lu is pending", source);
	}
}

/* Returns the threshold as it reads back: a PLIC may have it fixed at zero. */
static uint32_t mark_own_registers(uint64_t context)
{
	for (uint64_t source = 1; source <= table.source_count; source++)
		if (table.sources[source] == SELFTEST_OWN)
			put(4 * source, MARK);
	if (context == HSPV_NO_CONTEXT)
		return 0;
	for_each_word(word)
		put(enables(context, word), bits_of(SELFTEST_OWN, word));
	put(threshold(context), MARK);
	return get(threshold(context));
}

static void check_own_registers(uint64_t context, uint32_t marked_threshold)
{
	for (uint64_t source = 1; source <= table.source_count; source++)
		if (table.sources[source] == SELFTEST_OWN && get(4 * source) != MARK)
			fail("loses the priority of its source %lu", source);
	if (context == HSPV_NO_CONTEXT)
		return;
	if (get(threshold(context)) != marked_threshold)
		fail("loses the threshold of its context %lu", context);
	for_each_word(word)
		if (bits_of(SELFTEST_OWN, word) & ~get(enables(context, word)))
			fail("loses enable bits of its context %lu", context);
}

void check_interrupts(uint64_t context)
{
	uint64_t end = time_after(WATCH_MS / state()->hart_count);
	uint32_t marked_threshold;

	if (!table.plic)
		return;
	if (context != HSPV_NO_CONTEXT)
		check_cannot_enable(context);
	check_contexts_are_closed();
	marked_threshold = mark_own_registers(context);
	do {
		try_foreign_registers();
		nap();
		check_own_registers(context, marked_threshold);
	} while (!has_passed(end));
}
