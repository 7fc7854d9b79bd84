/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The checks of the AIA. aplic.c has their order, aplic_own.c sets and watches the partition's own
 * sources, aplic_foreign.c tries all others, and receiver.c drives the hart's IDC or interrupt
 * file.
 */
#ifndef HSPV_SELFTEST_APLIC_H
#define HSPV_SELFTEST_APLIC_H

#include "drivers/aia/registers.h"
#include "probe.h"

#pragma GCC visibility push(hidden)

/* What an interrupt stands for. In MSI mode these are the identities. */
enum meaning {
	NO_INTERRUPT,
	EXPECTED, /* The probe has raised it for itself. */
	WIRED, /* Its device may raise it at any time, and so may whoever has the setipnum page. */
	QUIET, /* A detached source of its own, which nothing may raise. */
	INTRUDER, /* A probe has aimed it at a neighbour. */
};

/* One hart's turn with the partition's sources. */
struct turn {
	const struct selftest_item *receiver; /* Its own, or NULL. */
	uint32_t threshold;		      /* Of its IDC, as that reads back. */
	uint32_t witness;		      /* A source that it can raise at will, or 0. */
	uint32_t detached[HSPV_MAX_SOURCES / 32];
};

#define for_each_source(source) for (uint32_t source = 1; source <= table.source_count; source++)

static inline uint64_t aplic_bits(uint64_t first_word, uint32_t source)
{
	return first_word + source / 32 * 4;
}

/* aplic.c */

uint32_t aplic_get(uint64_t offset);
void aplic_put(uint64_t offset, uint32_t value);
/* The `target` for the hart of @receiver. */
uint32_t aplic_target(const struct selftest_item *receiver, enum meaning meaning);

/* aplic_own.c */

void set_domain(bool enabled);
void mark_sources(struct turn *turn);
void check_sources(const struct turn *turn);
void release_sources(void);
/* Gives the witness @target, and raises it. Fails if the APLIC sends it there. */
void misdirect_witness(const struct turn *turn, uint32_t target);
/* Takes the witness's interrupt. One that is @misdirected is raised already, and is aimed back. */
void take_witness(const struct turn *turn, bool misdirected);

/* aplic_foreign.c. @set chooses between the stores that set bits and those that clear them. */

void check_aia_is_closed(void);
void try_foreign_sources(const struct turn *turn, bool set);
void try_foreign_receivers(void);

/* receiver.c */

void open_receiver(struct turn *turn);
/* Fails if its settings have changed, or if it has an interrupt that nothing should have raised. */
void check_receiver(const struct turn *turn);
/* Takes the interrupt that the probe has raised. False if none comes. */
bool await_interrupt(const struct turn *turn);

#pragma GCC visibility pop

#endif
