/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Probes and programs the calling hart's PMP, through a port. The firmware runs this on every hart,
 * and reads back all that it writes, as a register may be locked or missing.
 */
#include <hspv/pmp.h>

#define ADDRESS_MASK ((HSPV_ADDRESS_LIMIT >> 2) - 1)
#define GROUP 8U /* Entries in one pmpcfg register. */

struct hspv_range hspv_pmp_range(struct hspv_pmp_entry entry, uint64_t previous)
{
	/* The trailing ones of a NAPOT address, and the zero above them, give the size. */
	uint64_t address = entry.address & ADDRESS_MASK, low = address ^ (address + 1);

	switch (entry.config & HSPV_PMP_MODE) {
	case HSPV_PMP_TOR:
		return (struct hspv_range){ (previous & ADDRESS_MASK) << 2, address << 2 };
	case HSPV_PMP_NA4:
		return (struct hspv_range){ address << 2, (address + 1) << 2 };
	case HSPV_PMP_NAPOT:
		low &= ADDRESS_MASK;
		return (struct hspv_range){ (address & ~low) << 2, ((address | low) + 1) << 2 };
	default:
		return (struct hspv_range){ 0 };
	}
}

static void note_locked(const struct hspv_pmp_port *port, unsigned int index,
			struct hspv_pmp_entry entry, struct hspv_hart_facts *facts)
{
	uint64_t previous = index ? port->read(port->context, index - 1).address : 0;
	struct hspv_range range = hspv_pmp_range(entry, previous);

	if (hspv_range_empty(range))
		return;
	if (facts->locked_count < HSPV_MAX_LOCKED_ENTRIES)
		facts->locked[facts->locked_count] =
			(struct hspv_locked_entry){ range, (uint8_t)index,
						    entry.config & HSPV_RWX };
	facts->locked_count++;
}

/* A locked TOR entry also locks the address of the entry before it. */
static bool is_pinned(const struct hspv_pmp_port *port, unsigned int index)
{
	return index + 1 < HSPV_MAX_PMP_ENTRIES &&
	       (port->read(port->context, index + 1).config & (HSPV_PMP_LOCKED | HSPV_PMP_MODE)) ==
		       (HSPV_PMP_LOCKED | HSPV_PMP_TOR);
}

void hspv_pmp_probe(const struct hspv_pmp_port *port, struct hspv_hart_facts *facts)
{
	uint8_t run = 0; /* Free entries in a row, up to this one. */

	facts->entries = facts->first_free = facts->free = facts->locked_count = 0;
	for (uint8_t index = 0; index < HSPV_MAX_PMP_ENTRIES; index++, facts->entries++) {
		struct hspv_pmp_entry entry = port->read(port->context, index);
		uint64_t bits;

		if (entry.config & HSPV_PMP_LOCKED)
			note_locked(port, index, entry, facts);
		if ((entry.config & HSPV_PMP_LOCKED) || is_pinned(port, index)) {
			/* This turns off an entry that is only pinned. A locked one ignores it. */
			port->write(port->context, index,
				    (struct hspv_pmp_entry){ entry.address, 0 });
			run = 0;
			continue;
		}
		/*
		 * Write all ones, as the privileged specification advises. The lowest bit that
		 * stays gives the granule, and the highest the address limit.
		 */
		port->write(port->context, index, (struct hspv_pmp_entry){ ADDRESS_MASK, 0 });
		bits = port->read(port->context, index).address & ADDRESS_MASK;
		port->write(port->context, index, (struct hspv_pmp_entry){ 0 });
		if (!bits)
			return;
		facts->granule = (bits & -bits) << 2;
		facts->address_limit = (bits + (bits & -bits)) << 2;
		if (++run > facts->free) {
			facts->free = run;
			facts->first_free = (uint8_t)(index + 1 - run);
		}
	}
}

/* Turns entry @index off. False if it stays on, being locked, and grants something. */
static bool turn_off(const struct hspv_pmp_port *port, unsigned int index)
{
	uint8_t config;

	port->write(port->context, index, (struct hspv_pmp_entry){ 0 });
	config = port->read(port->context, index).config;
	return !(config & HSPV_PMP_MODE) || !(config & HSPV_RWX);
}

bool hspv_pmp_apply(const struct hspv_pmp_port *port, unsigned int first,
		    const struct hspv_pmp_entry *entries, unsigned int count)
{
	if (first + count > HSPV_MAX_PMP_ENTRIES)
		return false;
	for (unsigned int i = 0; i < count; i++)
		port->write(port->context, first + i, entries[i]);
	for (unsigned int i = 0; i < count; i++) {
		struct hspv_pmp_entry found = port->read(port->context, first + i);

		if (found.config != entries[i].config ||
		    (found.address & ADDRESS_MASK) != entries[i].address)
			return false;
	}
	/*
	 * No other entry may grant anything. They are read a pmpcfg register at a time, as each
	 * read of a register that does not exist is a trap.
	 */
	for (unsigned int group = 0; group < HSPV_MAX_PMP_ENTRIES; group += GROUP) {
		uint64_t configs = port->read_configs(port->context, group);

		for (unsigned int index = group; configs; index++, configs >>= 8)
			if ((configs & HSPV_PMP_MODE) &&
			    (index < first || index >= first + count) && !turn_off(port, index))
				return false;
	}
	return true;
}
