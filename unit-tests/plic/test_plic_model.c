/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Every access to the PLIC, as a trapped instruction, beside a second copy of the specification's
 * model that is given only what is the partition's. Reserved space is sampled, unless
 * HSPV_EVERY_OFFSET is set: then each sweep covers all that its comment says.
 */
#include <hspv/shortcut.h>
#include <stdlib.h>

#include "core/virq.h"
#include "support/machine.h"
#include "support/random_system.h"

#define PENDING 0x1000U
#define ENABLES 0x2000U
#define PAGES 0x200000U
#define FULL_SIZE 0x4000000U
#define UNTOUCHED 0x1122334455667788UL

#define check(condition)                                                                           \
	do {                                                                                       \
		if (!(condition))                                                                  \
			fail_msg("layout %d, hart %u, %s link, offset 0x%lx: %s", view.layout,     \
				 view.hart, view.linked ? "a" : "no", offset, #condition);         \
	} while (0)

static const struct hspv_link_end ends[] = { { .owner = MACHINE_LINUX, .source = 68 },
					     { .owner = MACHINE_RT, .source = FAKE_PLIC_SOURCES } };
static struct hspv_virq idle[2], *lines[2]; /* By owner. */
static struct fake_plic expected;
static bool every_offset;
static unsigned long accesses;
static uint64_t seed;

/* Who is asking, and what it has, worked out apart from the plan. */
static struct {
	enum plic_layout layout;
	unsigned int hart, owner;
	bool linked;
	uint32_t sources[32], contexts, own_context;
	/* Of its link's end, which the real PLIC knows nothing of but the enable bits. */
	uint32_t source, priority;
	bool line, claimed;
} view;

static unsigned int source_owner(uint64_t source)
{
	if (source == 11 || source == 32 || source == FAKE_PLIC_SOURCES)
		return MACHINE_RT;
	return !source || source > FAKE_PLIC_SOURCES || (source >= 40 && source < 64)
		       ? HSPV_NOBODY
		       : MACHINE_LINUX;
}

static void boot(enum plic_layout layout, unsigned int hart, bool linked)
{
	machine_reset(layout);
	machine.plan.plic.range.end = PLIC_BASE + FULL_SIZE;
	machine.plan.console.kind = HSPV_UART_NONE; /* The log of denials stays off the bus. */
	memset(&view, 0, sizeof(view));
	view.layout = layout;
	view.hart = hart;
	view.owner = hart == RT_HART ? MACHINE_RT : MACHINE_LINUX;
	view.linked = linked;
	view.own_context = 2 * hart + (layout == TWO_CONTEXTS_EACH);
	for (unsigned int other = LINUX_HART; other <= RT_HART; other++)
		if ((other == RT_HART) == (hart == RT_HART))
			view.contexts |= 1U << (2 * other + (layout == TWO_CONTEXTS_EACH));
	for (unsigned int source = 0; source < 1024; source++)
		view.sources[source / 32] |= (uint32_t)(source_owner(source) == view.owner)
					     << source % 32;
	machine.plan.link_ends = ends;
	machine.plan.link_end_count = linked ? 2 : 0;
	machine_reboot();
	for (unsigned int owner = 0; owner < 2; owner++)
		lines[owner] = linked ? machine.runtime->guests[owner].virqs : &idle[owner];
	view.source = linked ? ends[view.owner].source : 0;
}

static bool has_context(uint64_t context)
{
	return context < FAKE_PLIC_CONTEXTS && view.contexts >> context & 1;
}

/* Any state that the machine can be in. The other end of the link is pending, and must stay so. */
static void scramble(void)
{
	struct fake_plic *plic = &machine.plic;

	*plic = (struct fake_plic){ 0 };
	for (unsigned int source = 1; source <= FAKE_PLIC_SOURCES; source++) {
		bool real = !view.linked || (source != ends[0].source && source != ends[1].source);

		plic->priority[source] = real ? random_below(&seed, 8) : 0;
		fake_plic_set_line(plic, source, real && random_below(&seed, 4));
		plic->pending[source] = plic->pending[source] && random_below(&seed, 2);
		for (unsigned int context = 0; context < FAKE_PLIC_CONTEXTS; context++)
			plic->enabled[context][source] =
				random_below(&seed, 3) &&
				(!has_context(context) || source_owner(source) == view.owner);
	}
	for (unsigned int context = 0; context < FAKE_PLIC_CONTEXTS; context++)
		plic->threshold[context] = random_below(&seed, 8);
	expected = *plic;
	view.priority = random_below(&seed, 8);
	view.line = view.linked && random_below(&seed, 4);
	view.claimed = view.linked && !random_below(&seed, 3);
	lines[view.owner]->priority = view.priority;
	lines[view.owner]->level = view.line;
	lines[view.owner]->claimant = view.claimed ? machine_cpu(view.hart) : NULL;
	lines[!view.owner]->priority = 7;
	lines[!view.owner]->level = 1;
	lines[!view.owner]->claimant = random_below(&seed, 2) ? idle : NULL;
}

/* The bits that the partition has in the word at @offset. */
static uint32_t own_bits(uint64_t offset)
{
	if (offset < PENDING)
		return source_owner(offset / 4) == view.owner ? UINT32_MAX : 0;
	if (offset >= PAGES)
		return offset % 0x1000 < 8 && has_context((offset - PAGES) / 0x1000) ? UINT32_MAX
										     : 0;
	if (offset < PENDING + 0x80 || has_context((offset - ENABLES) / 0x80))
		return view.sources[offset % 0x80 / 4];
	return 0;
}

static uint32_t model_load(uint64_t offset)
{
	uint32_t context = view.own_context;
	bool pending = view.line && !view.claimed;
	uint64_t value;

	if (view.linked && offset == 4 * view.source)
		return view.priority;
	fake_plic_access(&expected, offset, 4, false, &value);
	if (offset == PENDING + view.source / 32 * 4)
		value |= (uint64_t)pending << view.source % 32;
	if (offset == PAGES + 0x1000 * context + 4 && !value && pending &&
	    expected.enabled[context][view.source] && view.priority > expected.threshold[context]) {
		view.claimed = true;
		return view.source;
	}
	return (uint32_t)value & own_bits(offset);
}

static void model_store(uint64_t offset, uint32_t value)
{
	bool completes = offset >= PAGES && offset % 0x1000 == 4;

	if (completes && value == view.source)
		view.claimed = false;
	if (view.linked && offset == 4 * view.source)
		view.priority = HSPV_MIN(value, FAKE_PLIC_LEVELS);
	else
		fake_plic_access(&expected, offset, 4, true,
				 &(uint64_t){ value & own_bits(offset) });
}

static void check_state(uint64_t offset, const void *foreign_claimant)
{
	const struct hspv_virq *own = lines[view.owner], *other = lines[!view.owner];

	check(!memcmp(&machine.plic, &expected, sizeof(expected)));
	check(own->priority == view.priority && own->level == view.line);
	check((own->claimant != NULL) == view.claimed);
	check(other->priority == 7 && other->level && other->claimant == foreign_claimant);
	for (unsigned int hart = 0; hart < MACHINE_HARTS; hart++)
		check(machine.harts[hart].owner == view.owner ||
		      (!machine.states[hart].kicks && !machine_cpu(hart)->stale));
}

/* Its registers are to be as they were, but for the pc and what is loaded. */
static enum hspv_verdict trap(uint64_t offset, uint32_t size, bool store, uint64_t *value)
{
	static struct hspv_regs regs;
	enum hspv_verdict verdict;

	regs.x[10] = *value;
	regs.x[11] = PLIC_BASE + offset;
	verdict = machine_fault(view.hart, &regs, 0,
				(store ? 0x00a58023U : 0x00058503U) | size << 12, store);
	check(regs.pc == GUEST_PC + (verdict == HSPV_RESUME ? 4 : 0));
	check(regs.x[10] == *value || (verdict == HSPV_RESUME && !store));
	*value = regs.x[10];
	accesses++;
	return verdict;
}

/* The bus is watched: an access that does not reach it has changed nothing there. */
static void check_word(uint64_t offset, bool store, uint64_t value)
{
	const void *foreign_claimant = lines[!view.owner]->claimant;
	unsigned int before = machine.accesses;
	bool own = own_bits(offset);

	check(trap(offset, 2, store, &value) == HSPV_RESUME);
	if (!store)
		check(value == (own ? (uint64_t)(int32_t)model_load(offset) : 0));
	else if (own)
		model_store(offset, (uint32_t)value);
	/* A link's source makes the firmware read the partition's own registers. */
	check(own || view.linked || machine.accesses == before);
	if (own || machine.accesses != before)
		check_state(offset, foreign_claimant);
}

static void check_refused(uint64_t offset, uint32_t size)
{
	unsigned int before = machine.accesses;
	uint64_t value = UNTOUCHED;

	check(trap(offset, size, false, &value) == HSPV_FAULT);
	check(trap(offset, size, true, &value) == HSPV_FAULT);
	check(machine.accesses == before);
}

/* Where this PLIC has registers, and a little beyond. */
static bool is_populated(uint64_t offset)
{
	if (offset >= PAGES)
		return offset < PLIC_SIZE && offset % 0x1000 < 16;
	if (offset >= ENABLES)
		return offset < ENABLES + 0x80 * (FAKE_PLIC_CONTEXTS + 2);
	return offset % 0x1000 < 0x140;
}

static uint64_t next_word(uint64_t offset, bool all)
{
	if (all || is_populated(offset))
		return offset + 4;
	return offset < PLIC_SIZE ? HSPV_MIN(offset + 0x204, (offset / 0x1000 + 1) * 0x1000)
				  : offset + 0x10004;
}

static void for_each_view(void (*sweep)(void))
{
	accesses = 0;
	for (enum plic_layout layout = 0; layout < PLIC_LAYOUTS; layout++) {
		for (unsigned int i = 0; i < 4; i++) {
			boot(layout, i % 2 ? RT_HART : LINUX_HART_3, i / 2);
			scramble();
			sweep();
		}
	}
	print_message("%lu accesses\n", accesses);
}

static void sweep_words(void)
{
	/* All of the specification's 64 MiB, for one partition on each of the boards' layouts. */
	bool full =
		!view.linked && view.layout == (view.owner == MACHINE_RT ? FIRST_HART_HAS_ONE : 0);

	lines[view.owner]->level = view.line = false;
	for (uint64_t offset = 0; offset < FULL_SIZE;
	     offset = next_word(offset, every_offset && (full || offset < PLIC_SIZE))) {
		check_word(offset, false, UNTOUCHED);
		check_word(offset, true, UINT64_MAX);
	}
	check_state(FULL_SIZE, lines[!view.owner]->claimant);
}

static void every_word_follows_the_model(void **state)
{
	(void)state;
	for_each_view(sweep_words);
}

static void sweep_others(void)
{
	/* Every byte up to the 16th context's page, for both partitions on the boards' layouts. */
	bool all = every_offset && view.linked == (view.owner == MACHINE_RT) &&
		   view.layout != SUPERVISOR_FIRST;

	for (uint64_t word = 0; word < FULL_SIZE; word = next_word(word, all && word < PLIC_SIZE))
		for (uint32_t size = 0; size < 4; size++)
			for (uint64_t skew = size == 2; skew < 4; skew++)
				check_refused(word + skew, size);
	check_state(FULL_SIZE, lines[!view.owner]->claimant);
}

static void every_other_width_or_alignment_faults_and_does_nothing(void **state)
{
	(void)state;
	for_each_view(sweep_others);
}

static void sweep_states(void)
{
	for (unsigned int left = every_offset ? 40 : 2; left; left--) {
		scramble();
		for (uint64_t offset = 0; offset < PLIC_SIZE; offset = next_word(offset, false)) {
			if (!is_populated(offset))
				continue;
			check_word(offset, false, UNTOUCHED);
			check_word(offset, true, left % 2 ? random_below(&seed, UINT32_MAX) : 0);
			check_word(offset, false, UNTOUCHED);
		}
	}
}

static void registers_follow_the_model_from_random_states(void **state)
{
	(void)state;
	for_each_view(sweep_states);
}

/* Every source's number, and numbers that become one if they are cut short. */
static void sweep_completions(void)
{
	static const uint64_t high[] = { 0, 0x100, 0x400, 0x10000, 0x80000000, UINT64_C(1) << 32 };

	for (uint64_t context = 0; context <= FAKE_PLIC_CONTEXTS; context++) {
		uint64_t claim = PAGES + 0x1000 * context + 4;

		hspv_for_each(bits, high, HSPV_COUNT(high)) {
			scramble();
			for (uint64_t source = 0; source <= FAKE_PLIC_SOURCES + 1; source++) {
				check_word(claim, false, UNTOUCHED);
				check_word(claim, true, *bits | source);
			}
		}
	}
}

static void only_its_own_sources_are_claimed_and_completed(void **state)
{
	(void)state;
	for_each_view(sweep_completions);
}

/* With a foreign source enabled, the hardware would accept its completion. */
static void sweep_leftovers(void)
{
	uint64_t claim = PAGES + 0x1000 * view.own_context + 4;

	memset(machine.plic.enabled[view.own_context] + 1, true, FAKE_PLIC_SOURCES);
	expected = machine.plic;
	for (uint64_t source = 0; source <= FAKE_PLIC_SOURCES; source++) {
		uint64_t offset = ENABLES + 0x80 * view.own_context + source / 32 * 4;

		check_word(offset, false, UNTOUCHED);
		if (source_owner(source) == view.owner)
			continue;
		machine_store(view.hart, PLIC_BASE + claim, (uint32_t)source);
		check(!memcmp(&machine.plic, &expected, sizeof(expected)));
	}
}

static void foreign_sources_left_enabled_are_neither_shown_nor_completed(void **state)
{
	(void)state;
	for_each_view(sweep_leftovers);
}

/* Host memory stands in for the PLIC's first pages, and past those it must decline. */
static void sweep_shortcut(void)
{
	static uint32_t words[0x1000], zeros[0x1000];
	struct hspv_shortcut shortcut;

	hspv_shortcut_prepare(machine_cpu(view.hart), &shortcut);
	shortcut.plic = (uintptr_t)words;
	for (uint64_t offset = 0; offset < FULL_SIZE;
	     offset = next_word(offset, every_offset || offset < sizeof(words))) {
		bool done = hspv_shortcut_store(&shortcut, UINT64_MAX, shortcut.plic + offset, 0);
		bool is_line = view.linked && offset == 4 * view.source;
		bool is_enable = offset >= ENABLES && offset < PAGES;
		bool stores = (offset < PENDING || is_enable) && own_bits(offset);
		/* The plain path must follow a store that may raise the line's interrupt. */
		bool may_raise = view.line &&
				 (is_line || (is_enable && offset % 0x80 / 4 == view.source / 32));

		check(done == (stores && !may_raise));
		accesses++;
		if (!stores)
			continue;
		check(words[offset / 4] == (is_line ? 0 : own_bits(offset)));
		words[offset / 4] = 0;
	}
	assert_memory_equal(words, zeros, sizeof(words));
}

static void the_shortcut_stores_only_the_partitions_bits(void **state)
{
	(void)state;
	for_each_view(sweep_shortcut);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_word_follows_the_model),
		cmocka_unit_test(every_other_width_or_alignment_faults_and_does_nothing),
		cmocka_unit_test(registers_follow_the_model_from_random_states),
		cmocka_unit_test(only_its_own_sources_are_claimed_and_completed),
		cmocka_unit_test(foreign_sources_left_enabled_are_neither_shown_nor_completed),
		cmocka_unit_test(the_shortcut_stores_only_the_partitions_bits),
	};

	every_offset = getenv("HSPV_EVERY_OFFSET");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
