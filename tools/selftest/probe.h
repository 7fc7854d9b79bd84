/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The self-test's probe, which runs in S-mode in place of a partition's image. Its code may lie in
 * read-only memory at any address, so it has no variable and no address in its data.
 */
#ifndef HSPV_SELFTEST_PROBE_H
#define HSPV_SELFTEST_PROBE_H

#include "base/cause.h"
#include "base/text.h"
#include "table.h"

#pragma GCC visibility push(hidden)

extern const struct selftest_table table;
extern const char probe_start[];

#define for_each_item(item, wanted)                                                                \
	for (const struct selftest_item *item = table.items;                                       \
	     item < table.items + table.item_count; item++)                                        \
		if (item->kind == (wanted))

static inline struct hspv_range item_range(const struct selftest_item *item)
{
	return (struct hspv_range){ item->base, item->end };
}

/* The interrupt controllers keep a bit for each source, in words of 32. */
#define for_each_word(word) for (uint64_t word = 0; word <= table.source_count / 32; word++)

static inline uint32_t bits_of(enum selftest_holder holder, uint64_t word)
{
	uint32_t bits = 0;

	for (unsigned int bit = 0; bit < 32; bit++)
		bits |= (uint32_t)(table.sources[32 * word + bit] == holder) << bit;
	return bits;
}

static inline uint32_t foreign_bits(uint64_t word)
{
	return bits_of(SELFTEST_NEIGHBOUR, word) | bits_of(SELFTEST_OTHER, word);
}

enum progress {
	RUNNING,
	PASSED,
	FAILED
};

/* The harts take turns, so this is all that they share. */
struct state {
	const void *tree;
	uint64_t hart; /* Whose turn it is. */
	uint64_t hart_count;
	_Atomic unsigned int progress; /* Of that hart. */
	bool raised_a_source;
};

static inline struct state *state(void)
{
	return (struct state *)(table.work + 2 * SELFTEST_STACK_SIZE);
}

/* attempt.S: single operations that may trap. */

struct attempt {
	uint64_t cause; /* 0 if it did not trap. */
	uint64_t value; /* Of a load. */
};

struct attempt try_load8(uint64_t address);
struct attempt try_load16(uint64_t address);
struct attempt try_load32(uint64_t address);
struct attempt try_store32(uint64_t address, uint32_t value);
/* The same with c.swsp, which the firmware's trap entry leaves to its general emulation. */
struct attempt try_rare_store32(uint64_t address, uint32_t value);
/* A store that changes nothing even if it succeeds: an atomic OR with zero. */
struct attempt try_idle_store(uint64_t address);
/*
 * A 32-bit floating-point load. The firmware emulates none, so it succeeds only where the PMP
 * allows it. A hart with no FPU gives HSPV_CAUSE_ILLEGAL.
 */
struct attempt try_direct_load(uint64_t address);
/* @address must hold an illegal instruction, so that the jump traps either way. */
struct attempt try_jump(uint64_t address);
/* Lets the interrupts of `sie` in for a moment. */
struct attempt try_interrupt(void);

/* start.S */

void hart_entry(void);
_Noreturn void probe_boot(uint64_t hart, const void *tree);
_Noreturn void probe_hart(uint64_t hart);
_Noreturn void probe_trapped(uint64_t cause, uint64_t pc, uint64_t value);

/* sbi.c */

struct sbi_result {
	long error;
	uint64_t value;
};

struct sbi_result sbi(uint64_t extension, uint64_t function, uint64_t a0, uint64_t a1);
void say(const char *format, ...) HSPV_PRINTF(1, 2);
_Noreturn void stop_hart(void);
/* Prints the verdict, and ends the test: after one gap, no further access is known to be safe. */
_Noreturn void fail(const char *format, ...) HSPV_PRINTF(1, 2);

/* timer.c */

uint64_t time_after(uint64_t milliseconds);
bool has_passed(uint64_t time);
/* Sleeps for a few milliseconds. Needs check_timer() to have passed. */
void nap(void);
void check_timer(void);

/* tree.c */

enum tree_list {
	TREE_MEMORY,
	TREE_RESERVED
};

bool tree_is_valid(const void *tree);
/* The lowest range of @list that ends above @address. Empty if there is none. */
struct hspv_range tree_next(const void *tree, enum tree_list list, uint64_t address);

/* memory.c. Those that return a number return how many ranges they could not check in full. */

void check_foreign_ram(void);
unsigned int check_own_ram(void);
unsigned int check_aliases(void);

/* plic.c */

void check_contexts_are_clean(void);
void check_interrupts(uint64_t context);

/* Whether this is the probe for the AIA. The build makes one of each. */
#ifndef CHECKS_AIA
#define CHECKS_AIA true
#endif

/* aplic.c. Both take a hart's index, or HSPV_NO_CONTEXT. */

const struct selftest_item *find_receiver(uint64_t index);
void check_aia(uint64_t index);

/* devices.c */

/* Whether a load of @width bytes is kept from the foreign register at @address. */
bool is_closed(uint64_t address, uint64_t width);
void check_devices(void);

/* facts.c */

void print_facts(uint64_t context);

#pragma GCC visibility pop

#endif
