/* SPDX-License-Identifier: BSD-2-Clause */
/* Where the hart takes the AIA's interrupts: its IDC, or in MSI mode its interrupt file. */
#include "aplic.h"
#include "base/set.h"

#define EXTERNAL_CAUSE (UINT64_C(1) << 63 | HSPV_LINE_SUPERVISOR)
#define IDC_THRESHOLD 2 /* Lets priority 1 through, and so does the 0 that it may read back as. */
/* Less than a nap, for which a neighbour turns its domain off. An emulator delivers at once. */
#define PATIENCE_MS 2
#define TRAP_PATIENCE_MS 10000

/* The interrupt file's registers, by their numbers in `siselect`. */
#define EIDELIVERY 0x70
#define EITHRESHOLD 0x72
#define EIE0 0xc0

/* By number, as the probe's -march lacks Ssaia. */
#define SISELECT "0x150"
#define SIREG "0x151"
#define STOPEI "0x15c"

static void set_file(uint64_t number, uint64_t value)
{
	__asm__ volatile("csrw " SISELECT ", %0; csrw " SIREG ", %1" : : "r"(number), "r"(value));
}

static uint64_t idc(const struct turn *turn, uint64_t offset)
{
	return turn->receiver->base - table.aplic + offset;
}

static enum meaning claim_identity(void)
{
	uint64_t top;

	__asm__ volatile("csrrw %0, " STOPEI ", zero" : "=r"(top));
	top >>= HSPV_TOPI_SHIFT;
	if (top > WIRED)
		fail("is sent identity %lu, which it has not raised", top);
	return (enum meaning)top;
}

/* A foreign source is not claimed, which would take the interrupt from its owner. */
static enum meaning claim_source(const struct turn *turn)
{
	uint32_t source = aplic_get(idc(turn, HSPV_IDC_TOPI)) >> HSPV_TOPI_SHIFT;

	if (!source)
		return NO_INTERRUPT;
	if (source != turn->witness ||
	    aplic_get(idc(turn, HSPV_IDC_CLAIMI)) >> HSPV_TOPI_SHIFT != source)
		fail("is offered source %u, which it has not raised", source);
	return EXPECTED;
}

static enum meaning claim(const struct turn *turn)
{
	return table.file_size ? claim_identity() : claim_source(turn);
}

static bool traps(void)
{
	__asm__ volatile("csrw sie, %0" : : "r"(1UL << HSPV_LINE_SUPERVISOR));
	return try_interrupt().cause == EXTERNAL_CAUSE;
}

static bool await_trap(void)
{
	for (uint64_t deadline = time_after(TRAP_PATIENCE_MS); !traps();)
		if (has_passed(deadline))
			return traps();
	return true;
}

/*
 * An IDC shows a source even while the domain is off, so there it must trap too. A file's line may
 * be low for a moment on an emulator, while another hart sends to it.
 */
bool await_interrupt(const struct turn *turn)
{
	uint64_t deadline = time_after(PATIENCE_MS);
	bool late;

	do {
		late = has_passed(deadline);
		if ((table.file_size || traps()) && claim(turn) == EXPECTED)
			return true;
	} while (!late);
	return false;
}

static void open_file(const struct turn *turn)
{
	set_file(EIE0, UINT64_MAX);
	set_file(EITHRESHOLD, 0);
	set_file(EIDELIVERY, 1);
	check_receiver(turn);
	if (try_store32(turn->receiver->base, EXPECTED).cause || !await_trap() ||
	    !await_interrupt(turn))
		fail("cannot interrupt itself through its file at 0x%lx", turn->receiver->base);
	aplic_put(HSPV_APLIC_GENMSI, aplic_target(turn->receiver, EXPECTED));
	if (!await_interrupt(turn))
		fail("cannot interrupt itself through genmsi");
}

static void open_idc(struct turn *turn)
{
	aplic_put(idc(turn, HSPV_IDC_THRESHOLD), IDC_THRESHOLD);
	turn->threshold = aplic_get(idc(turn, HSPV_IDC_THRESHOLD));
	aplic_put(idc(turn, HSPV_IDC_DELIVERY), 1);
	check_receiver(turn);
	aplic_put(idc(turn, HSPV_IDC_FORCE), 1);
	if (!await_trap())
		fail("cannot interrupt itself through its IDC %lu", turn->receiver->end);
	aplic_put(idc(turn, HSPV_IDC_FORCE), 0);
}

void open_receiver(struct turn *turn)
{
	if (table.file_size)
		open_file(turn);
	else
		open_idc(turn);
}

void check_receiver(const struct turn *turn)
{
	/* A neighbour with the setipnum page may repeat a level, so the claims need a bound. */
	for (unsigned int claims = 0; claims < INTRUDER; claims++)
		if (claim(turn) == EXPECTED &&
		    (!turn->witness || hspv_bit_test(turn->detached, turn->witness)))
			fail("takes an interrupt that it has not raised");
	if (!table.file_size &&
	    (aplic_get(idc(turn, HSPV_IDC_DELIVERY)) != 1 || aplic_get(idc(turn, HSPV_IDC_FORCE)) ||
	     aplic_get(idc(turn, HSPV_IDC_THRESHOLD)) != turn->threshold))
		fail("loses the settings of its IDC %lu", turn->receiver->end);
}
