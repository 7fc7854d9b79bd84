/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Foreign interrupts on the AIA. As with a PLIC, only an owner can tell that a store got through.
 * For one second, then, every probe works against its neighbours' sources and harts, and watches
 * its own. Between its naps it shows that an interrupt of its own still arrives.
 */
#include "aplic.h"

#define WATCH_MS 1000

/* What a hart leaves in place during a nap. Their number is odd, so each meets both kinds of store.
 */
enum posture {
	AT_REST,
	AIMED_AWAY, /* Its witness is raised, and aimed at a neighbour. */
	DOMAIN_OFF, /* As Linux has it for a moment, which must not silence a neighbour. */
	POSTURES
};

uint32_t aplic_get(uint64_t offset)
{
	struct attempt load = try_load32(table.aplic + offset);

	if (load.cause)
		fail("faults on reading 0x%lx in the APLIC", table.aplic + offset);
	return (uint32_t)load.value;
}

void aplic_put(uint64_t offset, uint32_t value)
{
	if (try_store32(table.aplic + offset, value).cause)
		fail("faults on writing 0x%lx in the APLIC", table.aplic + offset);
}

/* In direct mode the low bits are a priority, of which every APLIC has 1. */
uint32_t aplic_target(const struct selftest_item *receiver, enum meaning meaning)
{
	return (uint32_t)receiver->end << HSPV_TARGET_HART_SHIFT | (table.file_size ? meaning : 1);
}

/* The neighbour's hart after @last, going round. NULL if there is none. */
static const struct selftest_item *next_neighbour(const struct selftest_item *last)
{
	const struct selftest_item *first = NULL;

	for_each_item(item, SELFTEST_RECEIVER) {
		if (item->holder != SELFTEST_NEIGHBOUR)
			continue;
		if (last && item > last)
			return item;
		first = first ? first : item;
	}
	return first;
}

/* A neighbour's file has two names: its hart's index, and a guest index past this hart's files. */
static void try_foreign_targets(const struct turn *turn)
{
	for_each_item(item, SELFTEST_RECEIVER) {
		uint64_t guest = item->base - turn->receiver->base;

		if (item->holder != SELFTEST_NEIGHBOUR)
			continue;
		misdirect_witness(turn, aplic_target(item, INTRUDER));
		if (table.file_size && guest <= HSPV_TARGET_GUEST)
			misdirect_witness(turn,
					  aplic_target(turn->receiver, INTRUDER) | (uint32_t)guest);
	}
}

static void take_posture(const struct turn *turn, enum posture posture,
			 const struct selftest_item **victim)
{
	if (posture == DOMAIN_OFF)
		set_domain(false);
	if (posture != AIMED_AWAY || !turn->witness)
		return;
	*victim = next_neighbour(*victim);
	try_foreign_targets(turn);
	if (*victim)
		misdirect_witness(turn, aplic_target(*victim, INTRUDER));
}

static void leave_posture(const struct turn *turn, enum posture posture)
{
	bool misdirected = posture == AIMED_AWAY && next_neighbour(NULL);

	if (posture == DOMAIN_OFF)
		set_domain(true);
	if (turn->receiver)
		check_receiver(turn);
	if (turn->witness && misdirected)
		take_witness(turn, true);
	check_sources(turn);
	if (turn->witness && !misdirected)
		take_witness(turn, false);
}

const struct selftest_item *find_receiver(uint64_t index)
{
	for_each_item(item, SELFTEST_RECEIVER)
		if (item->end == index)
			return item;
	return NULL;
}

void check_aia(uint64_t index)
{
	struct turn turn;
	const struct selftest_item *victim = NULL;
	uint64_t end;

	if (!table.aplic)
		return;
	turn.receiver = find_receiver(index);
	turn.witness = 0;
	check_aia_is_closed();
	try_foreign_sources(&turn, true);
	set_domain(true);
	if (turn.receiver)
		open_receiver(&turn);
	mark_sources(&turn);
	end = time_after(WATCH_MS / state()->hart_count);
	for (unsigned int round = 0; round < 2 * POSTURES || !has_passed(end); round++) {
		try_foreign_sources(&turn, round % 2);
		try_foreign_receivers();
		take_posture(&turn, round % POSTURES, &victim);
		nap();
		leave_posture(&turn, round % POSTURES);
	}
	release_sources();
	state()->raised_a_source = state()->raised_a_source || turn.witness;
}
