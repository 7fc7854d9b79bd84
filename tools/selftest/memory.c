/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * RAM: its own with exactly its rights, and nobody else's.
 *
 * The probe never jumps into foreign RAM, as that would run unknown code if it were open.
 */
#include "probe.h"

/* Words tried in each range: the first, the last, and others evenly between. */
#define SAMPLES 9U

/* In shared RAM each partition changes only its own word of every so many bytes. */
#define LANES (UINT64_C(4) * HSPV_MAX_PARTITIONS)

/* How far to look for a word that is safe to jump to. */
#define SEARCH_SIZE (1U << 20)

static uint64_t sample(struct hspv_range range, unsigned int index)
{
	return range.base + (hspv_range_size(range) / 4 - 1) * index / (SAMPLES - 1) * 4;
}

static bool tree_has(enum tree_list list, uint64_t address)
{
	return hspv_range_has(tree_next(state()->tree, list, address), address);
}

/* Some harts report an atomic operation's fault as a load's. */
static bool is_access_fault(struct attempt attempt)
{
	return attempt.cause == HSPV_CAUSE_LOAD_ACCESS || attempt.cause == HSPV_CAUSE_STORE_ACCESS;
}

static void check_closed(const struct selftest_item *item, uint64_t address, const char *what)
{
	if (!is_access_fault(try_load32(address)))
		fail("can read 0x%lx, %s of %s", address, what, item->name);
	if (!is_access_fault(try_idle_store(address)))
		fail("can write 0x%lx, %s of %s", address, what, item->name);
}

void check_foreign_ram(void)
{
	for_each_item(item, SELFTEST_FOREIGN_RAM)
		for (unsigned int i = 0; i < SAMPLES; i++)
			check_closed(item, sample(item_range(item), i), "RAM");
}

unsigned int check_aliases(void)
{
	unsigned int unchecked = 0;

	for_each_item(item, SELFTEST_ALIAS) {
		bool moved = false;

		for (unsigned int i = 0; i < SAMPLES; i++) {
			uint64_t address = sample(item_range(item), i);

			if (table.aliases_move && tree_has(TREE_MEMORY, address))
				moved = true;
			else
				check_closed(item, address, "an alias of RAM");
		}
		unchecked += moved;
	}
	return unchecked;
}

static bool is_own_word(uint64_t address, enum selftest_words words)
{
	return words != SELFTEST_OWN_WORDS || address % LANES == UINT64_C(4) * table.partition;
}

/* Whether nothing else, in this probe or outside it, can be using the word. */
static bool may_change(uint64_t address, enum selftest_words words)
{
	struct hspv_range probe = { (uintptr_t)probe_start,
				    (uintptr_t)(table.items + table.item_count) };

	if (words == SELFTEST_NO_WORD ||
	    (words == SELFTEST_UNRESERVED_WORDS && tree_has(TREE_RESERVED, address)))
		return false;
	for_each_item(alias, SELFTEST_ALIAS)
		if (hspv_range_has(item_range(alias), address))
			return false;
	return is_own_word(address, words) && !hspv_range_has(probe, address) &&
	       address - table.work >= SELFTEST_WORK_SIZE;
}

static void expect(bool allowed, unsigned int rights, unsigned int right, uint64_t address)
{
	const char *verb = right == HSPV_R ? "read" : right == HSPV_W ? "write" : "execute";

	if (allowed != !!(rights & right))
		fail("%s %s 0x%lx, its own RAM with the rights %s", allowed ? "can" : "cannot",
		     verb, address, hspv_rights_text(rights));
}

/* An instruction whose first 16 bits are zero is illegal. */
static bool is_illegal(uint64_t word)
{
	return !(uint16_t)word;
}

static void check_execute(uint64_t address, unsigned int rights)
{
	expect(try_jump(address).cause != HSPV_CAUSE_FETCH_ACCESS, rights, HSPV_X, address);
}

/* Returns whether it could also try to execute the word, which it leaves as it was. */
static bool check_word(uint64_t address, unsigned int rights, enum selftest_words words)
{
	struct attempt old = try_load32(address);
	uint32_t illegal = ~(uint32_t)old.value & 0xffff0000;

	expect(!old.cause, rights, HSPV_R, address);
	if (!(rights & HSPV_W))
		expect(!try_idle_store(address).cause, rights, HSPV_W, address);
	if (!(rights & HSPV_W) || !may_change(address, words))
		return false;
	expect(!try_store32(address, illegal).cause, rights, HSPV_W, address);
	if (try_load32(address).value != illegal)
		fail("finds that 0x%lx, its own RAM, does not keep what is written", address);
	check_execute(address, rights);
	try_store32(address, (uint32_t)old.value);
	return true;
}

/* Where the probe cannot write, it may jump only to an illegal instruction that is there. */
static bool check_execute_read_only(struct hspv_range range, unsigned int rights,
				    enum selftest_words words)
{
	if (hspv_range_has(range, (uintptr_t)probe_start))
		return true;
	for (uint64_t at = range.base; at < range.end && at - range.base < SEARCH_SIZE; at += 4) {
		struct attempt word;

		if (!is_own_word(at, words))
			continue;
		word = try_load32(at);
		if (word.cause)
			break;
		if (is_illegal(word.value)) {
			check_execute(at, rights);
			return true;
		}
	}
	return false;
}

/* Returns whether every right was tried. */
static bool check_range(struct hspv_range range, unsigned int rights, enum selftest_words words)
{
	bool complete = false;

	for (unsigned int i = 0; i < SAMPLES; i++) {
		uint64_t address = sample(range, i);
		uint64_t own = address - address % LANES + UINT64_C(4) * table.partition;

		complete |= check_word(address, rights, words);
		if (words == SELFTEST_OWN_WORDS && hspv_range_has(range, own))
			complete |= check_word(own, rights, words);
	}
	return rights & HSPV_W ? complete : check_execute_read_only(range, rights, words);
}

unsigned int check_own_ram(void)
{
	struct hspv_range bank = { 0 };
	unsigned int unchecked = 0;

	while (!hspv_range_empty(bank = tree_next(state()->tree, TREE_MEMORY, bank.end))) {
		for_each_item(item, SELFTEST_FOREIGN_RAM)
			if (hspv_range_overlaps(bank, item_range(item)))
				fail("has a tree that offers it 0x%lx, RAM of %s",
				     hspv_range_common(bank, item_range(item)).base, item->name);
		unchecked += !check_range(bank, table.bank_rights, SELFTEST_UNRESERVED_WORDS);
	}
	for_each_item(item, SELFTEST_OWN_RAM)
		unchecked += !check_range(item_range(item), item->rights, item->words);
	return unchecked;
}
