/* SPDX-License-Identifier: BSD-2-Clause */
/* Physical memory protection: what a hart offers, and what the plan puts there. */
#ifndef HSPV_PMP_H
#define HSPV_PMP_H

#include <hspv/range.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The most that the privileged architecture allows a hart. */
#define HSPV_MAX_PMP_ENTRIES 64

/** A pmpcfg byte, above the rights. */
enum {
	HSPV_PMP_OFF = 0x00,
	HSPV_PMP_TOR = 0x08,
	HSPV_PMP_NA4 = 0x10,
	HSPV_PMP_NAPOT = 0x18,
	HSPV_PMP_MODE = 0x18,
	HSPV_PMP_LOCKED = 0x80,
};

/** One entry, as its registers hold it. */
struct hspv_pmp_entry {
	uint64_t address;
	uint8_t config;
};

/** The calling hart's PMP registers. One that does not exist reads as zero and ignores writes. */
struct hspv_pmp_port {
	void *context;
	struct hspv_pmp_entry (*read)(void *context, unsigned int index);
	void (*write)(void *context, unsigned int index, struct hspv_pmp_entry entry);
	/** The pmpcfg bytes of the eight entries from @first, a multiple of eight. */
	uint64_t (*read_configs)(void *context, unsigned int first);
};

/** The most that hspv_hart_facts.locked describes. */
#define HSPV_MAX_LOCKED_ENTRIES 8

/** What one hart found out about itself. */
struct hspv_hart_facts {
	uint64_t id;
	uint64_t granule;	/**< Bytes. */
	uint64_t address_limit; /**< The first address that its PMP cannot express. */
	uint8_t entries;	/**< Implemented, locked ones included. */
	/** The longest run of entries that no earlier stage has locked. */
	uint8_t first_free, free;
	bool supervisor; /**< It has S-mode. */
	bool lockdown;	 /**< Smepmp's mseccfg.MML or MMWP is set. */
	/** Locked entries that match something. The count may exceed the array. */
	uint8_t locked_count;
	/** What one such entry matches and allows. */
	struct hspv_locked_entry {
		struct hspv_range range;
		uint8_t index, rights;
	} locked[HSPV_MAX_LOCKED_ENTRIES];
};

/** Fills in the PMP fields of @facts for the calling hart, and turns its unlocked entries off. */
void hspv_pmp_probe(const struct hspv_pmp_port *port, struct hspv_hart_facts *facts);

/**
 * Writes @count entries from index @first, turns every other unlocked entry off, and reads all
 * back. False if one differs, or if a locked entry outside the plan grants anything.
 */
bool hspv_pmp_apply(const struct hspv_pmp_port *port, unsigned int first,
		    const struct hspv_pmp_entry *entries, unsigned int count);

/** The addresses that @entry matches. @previous is the address register of the entry before it. */
struct hspv_range hspv_pmp_range(struct hspv_pmp_entry entry, uint64_t previous);

#ifdef __cplusplus
}
#endif

#endif
