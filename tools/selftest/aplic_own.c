/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The partition's own sources in the APLIC. Each is detached from its wire if it can be, so that
 * only a store raises it. Where a neighbour has the setipnum page the firmware holds it to a level,
 * and the probe can then raise it by choosing the polarity that its wire has.
 */
#include "aplic.h"
#include "base/set.h"

#define for_each_own(source)                                                                       \
	for_each_source(source)                                                                    \
		if (table.sources[source] == SELFTEST_OWN)

static bool has_bit(uint64_t first_word, uint32_t source)
{
	return aplic_get(aplic_bits(first_word, source)) >> source % 32 & 1;
}

static void check_domain(bool enabled)
{
	uint32_t config = aplic_get(HSPV_APLIC_DOMAINCFG);

	if (config != (HSPV_DOMAIN_FIXED | (enabled ? HSPV_DOMAIN_ENABLED : 0) |
		       (table.file_size ? HSPV_DOMAIN_MSI : 0)))
		fail("loses its domaincfg, which reads 0x%x", config);
}

void set_domain(bool enabled)
{
	aplic_put(HSPV_APLIC_DOMAINCFG,
		  (enabled ? HSPV_DOMAIN_ENABLED : 0) | (table.file_size ? HSPV_DOMAIN_MSI : 0));
	check_domain(enabled);
}

static bool set_mode(uint32_t source, uint32_t mode)
{
	aplic_put(hspv_aplic_sourcecfg(source), mode);
	return aplic_get(hspv_aplic_sourcecfg(source)) == mode;
}

/* In direct mode a level's pending bit follows its wire, whatever is stored. */
static bool assert_level(uint32_t source)
{
	for (uint32_t mode = HSPV_SOURCE_HIGH; table.file_size && mode <= HSPV_SOURCE_LOW; mode++)
		if (set_mode(source, mode) && has_bit(HSPV_APLIC_CLRIP, source))
			return true;
	return false;
}

static void wire(uint32_t source)
{
	for (uint32_t mode = HSPV_SOURCE_RISING; mode <= HSPV_SOURCE_LOW; mode++)
		if (set_mode(source, mode))
			return;
	fail("cannot configure its source %u", source);
}

static uint32_t marked_target(const struct turn *turn, uint32_t source)
{
	if (source == turn->witness)
		return aplic_target(turn->receiver, EXPECTED);
	return aplic_target(turn->receiver, hspv_bit_test(turn->detached, source) ? QUIET : WIRED);
}

/* Some stay disabled, to show a neighbour that enables them. A wire would hold an IDC for ever. */
static bool is_marked_enabled(const struct turn *turn, uint32_t source)
{
	return source == turn->witness ||
	       (turn->receiver && source % 2 &&
		(table.file_size || hspv_bit_test(turn->detached, source)));
}

void mark_sources(struct turn *turn)
{
	for_each_word(word)
		turn->detached[word] = 0;
	for_each_own(source) {
		bool detached = set_mode(source, HSPV_SOURCE_DETACHED);

		if (turn->receiver && !turn->witness && (detached || assert_level(source)))
			turn->witness = source;
		if (detached)
			hspv_bit_set(turn->detached, source);
		else if (source != turn->witness)
			wire(source);
		aplic_put(HSPV_APLIC_CLRIP + HSPV_APLIC_NUMBER, source);
		if (turn->receiver)
			aplic_put(hspv_aplic_target(source), marked_target(turn, source));
		if (is_marked_enabled(turn, source))
			aplic_put(HSPV_APLIC_SETIE + HSPV_APLIC_NUMBER, source);
	}
}

void check_sources(const struct turn *turn)
{
	check_domain(true);
	for_each_own(source) {
		uint32_t mode = aplic_get(hspv_aplic_sourcecfg(source));
		bool detached = hspv_bit_test(turn->detached, source);

		if (detached ? mode != HSPV_SOURCE_DETACHED : mode < HSPV_SOURCE_RISING)
			fail("loses the mode of its source %u", source);
		if (turn->receiver &&
		    aplic_get(hspv_aplic_target(source)) != marked_target(turn, source))
			fail("loses the target of its source %u", source);
		if (has_bit(HSPV_APLIC_SETIE, source) != is_marked_enabled(turn, source))
			fail("loses the enable bit of its source %u", source);
		if (detached && has_bit(HSPV_APLIC_SETIP, source))
			fail("finds its source %u pending, which it has not raised", source);
	}
}

/* So that the next hart finds them as this one did. */
void release_sources(void)
{
	for_each_own(source)
		aplic_put(hspv_aplic_sourcecfg(source), HSPV_SOURCE_INACTIVE);
}

/*
 * A device may move the wire of a witness that is a level, which then shows nothing. The mode is
 * written again to tell that from a neighbour's store, which the firmware's copy would not show.
 */
static bool can_raise_witness(const struct turn *turn)
{
	uint32_t source = turn->witness;

	return hspv_bit_test(turn->detached, source) ||
	       (set_mode(source, aplic_get(hspv_aplic_sourcecfg(source))) &&
		has_bit(HSPV_APLIC_CLRIP, source));
}

/* Sending an MSI clears the pending bit. In direct mode only the neighbour can tell. */
void misdirect_witness(const struct turn *turn, uint32_t target)
{
	aplic_put(hspv_aplic_target(turn->witness), target);
	aplic_put(HSPV_APLIC_SETIP + HSPV_APLIC_NUMBER, turn->witness);
	if (!has_bit(HSPV_APLIC_SETIP, turn->witness) && can_raise_witness(turn))
		fail("can aim its source %u at a foreign hart, with the target 0x%x", turn->witness,
		     target);
}

void take_witness(const struct turn *turn, bool misdirected)
{
	/* Otherwise nothing is written again, which would mend what a neighbour has done. */
	if (misdirected)
		aplic_put(hspv_aplic_target(turn->witness), marked_target(turn, turn->witness));
	else
		aplic_put(table.file_size ? HSPV_APLIC_SETIPNUM_LE
					  : HSPV_APLIC_SETIP + HSPV_APLIC_NUMBER,
			  turn->witness);
	if (!await_interrupt(turn) && can_raise_witness(turn))
		fail("takes no interrupt from its source %u", turn->witness);
}
