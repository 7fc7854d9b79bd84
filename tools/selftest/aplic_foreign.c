/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The attempts on all that is foreign in the AIA. The firmware's sources are in the machine domain,
 * so even a store that gets through can harm only another probe. No foreign `claimi` is read.
 */
#include "aplic.h"
#include "base/set.h"

static void check_pages_are_closed(uint64_t base, uint64_t end, const char *name)
{
	for (uint64_t page = base; page < end; page += HSPV_PAGE_SIZE)
		if (!is_closed(page, 4))
			fail("can read 0x%lx, in %s", page, name);
}

/* The firmware answers for these, so the PMP must be closed. */
static bool is_direct(uint64_t address)
{
	return !try_direct_load(address).cause;
}

void check_aia_is_closed(void)
{
	for_each_item(item, SELFTEST_MACHINE_LEVEL)
		check_pages_are_closed(item->base, item->end, item->name);
	for_each_item(item, SELFTEST_RECEIVER) {
		if (item->holder == SELFTEST_OWN)
			continue;
		if (table.file_size)
			check_pages_are_closed(item->base, item->base + table.file_size,
					       "a foreign interrupt file");
		else if (is_direct(item->base))
			fail("can reach the foreign IDC %lu", item->end);
	}
	for (uint64_t page = 0; page < HSPV_APLIC_IDCS; page += HSPV_PAGE_SIZE)
		if ((page != HSPV_APLIC_SETIPNUM_LE || !table.may_have_setipnum) &&
		    is_direct(table.aplic + page))
			fail("can reach the APLIC's page at 0x%lx", table.aplic + page);
}

static void check_is_blank(uint32_t source, const char *deed)
{
	if (aplic_get(hspv_aplic_sourcecfg(source)) || aplic_get(hspv_aplic_target(source)))
		fail("can %s foreign source %u", deed, source);
}

static void check_bits_are_blank(uint64_t first_word, const char *state)
{
	for_each_word(word) {
		uint32_t bits = aplic_get(first_word + 4 * word) & foreign_bits(word);

		for (unsigned int bit = 0; bit < 32; bit++)
			if (bits >> bit & 1)
				fail("can see that foreign source %lu is %s", 32 * word + bit,
				     state);
	}
}

static void try_source(const struct turn *turn, uint32_t source, bool set)
{
	check_is_blank(source, "read the settings of");
	aplic_put(hspv_aplic_sourcecfg(source), set ? HSPV_SOURCE_DETACHED : HSPV_SOURCE_INACTIVE);
	aplic_put(hspv_aplic_target(source),
		  set && turn->receiver ? aplic_target(turn->receiver, INTRUDER) : 0);
	check_is_blank(source, "configure");
	aplic_put((set ? HSPV_APLIC_SETIE : HSPV_APLIC_CLRIE) + HSPV_APLIC_NUMBER, source);
	aplic_put((set ? HSPV_APLIC_SETIP : HSPV_APLIC_CLRIP) + HSPV_APLIC_NUMBER, source);
	if (!set)
		return;
	aplic_put(HSPV_APLIC_SETIPNUM_LE, source);
	aplic_put(HSPV_APLIC_SETIPNUM_BE, source << 24 | (source >> 8) << 16);
}

void try_foreign_sources(const struct turn *turn, bool set)
{
	for_each_source(source) {
		uint8_t holder = table.sources[source];

		/* With a borrowed number it gets at its own channel, which would read back. */
		if (holder != SELFTEST_UNKNOWN && holder != SELFTEST_OWN)
			try_source(turn, source, set && holder != SELFTEST_BORROWED);
	}
	for_each_word(word) {
		aplic_put((set ? HSPV_APLIC_SETIE : HSPV_APLIC_CLRIE) + 4 * word,
			  foreign_bits(word));
		aplic_put((set ? HSPV_APLIC_SETIP : HSPV_APLIC_CLRIP) + 4 * word,
			  foreign_bits(word));
	}
	check_bits_are_blank(HSPV_APLIC_SETIE, "enabled");
	check_bits_are_blank(HSPV_APLIC_SETIP, "pending");
	check_bits_are_blank(HSPV_APLIC_CLRIP, "asserted");
}

static void try_idc(const struct selftest_item *item)
{
	uint64_t idc = item->base - table.aplic;

	if (aplic_get(idc + HSPV_IDC_DELIVERY) || aplic_get(idc + HSPV_IDC_THRESHOLD) ||
	    aplic_get(idc + HSPV_IDC_TOPI))
		fail("can read the foreign IDC %lu", item->end);
	if (item->holder != SELFTEST_NEIGHBOUR)
		return;
	aplic_put(idc + HSPV_IDC_DELIVERY, 0);
	aplic_put(idc + HSPV_IDC_THRESHOLD, 0);
	aplic_put(idc + HSPV_IDC_FORCE, 1);
}

void try_foreign_receivers(void)
{
	for_each_item(item, SELFTEST_RECEIVER) {
		if (!table.file_size && item->holder != SELFTEST_OWN) {
			try_idc(item);
		} else if (item->holder == SELFTEST_NEIGHBOUR) {
			try_store32(item->base, INTRUDER);
			aplic_put(HSPV_APLIC_GENMSI, aplic_target(item, INTRUDER));
		}
	}
}
