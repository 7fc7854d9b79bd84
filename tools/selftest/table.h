/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What the tool tells one partition's probe. The table follows the probe's last byte, and its
 * numbers are little-endian. Harts, contexts and sources have the numbers that the guest sees.
 */
#ifndef HSPV_SELFTEST_TABLE_H
#define HSPV_SELFTEST_TABLE_H

/* The probe has these 8 bytes at this offset. The digit changes with the layout of the table. */
#define SELFTEST_MAGIC "hspvst3"
#define SELFTEST_MAGIC_OFFSET 8

/* The probe's writable memory: the boot hart's stack, one for the other harts, and a few words. */
#define SELFTEST_STACK_SIZE 1984
#define SELFTEST_WORK_SIZE 4096

#define SELFTEST_PASS "selftest: PASS"
#define SELFTEST_FAIL "selftest: FAIL"

#ifndef __ASSEMBLER__
#include <hspv/plan.h>

enum selftest_kind {
	/* @base is its ID, and @end its PLIC context, its index in the APLIC or HSPV_NO_CONTEXT. */
	SELFTEST_HART,
	SELFTEST_OWN_RAM, /* With @rights and @words. */
	SELFTEST_FOREIGN_RAM,
	SELFTEST_ALIAS,	   /* Of foreign RAM. */
	SELFTEST_REGISTER, /* Of a foreign device, and harmless to read. */
	/* @base is a PLIC context, and @holder says whose. @end is 1 if its page is not its own. */
	SELFTEST_CONTEXT,
	/* @base is the IDC or interrupt file of the hart with the index @end. With @holder. */
	SELFTEST_RECEIVER,
	SELFTEST_MACHINE_LEVEL, /* The APLIC's machine domain, or machine-level interrupt files. */
};

/* Who has a source, a context or a receiver. */
enum selftest_holder {
	SELFTEST_UNKNOWN, /* The boot loader may yet give it to this partition. */
	SELFTEST_OWN,
	SELFTEST_NEIGHBOUR, /* Another probe, which notices a store that gets through. */
	SELFTEST_OTHER,	    /* The firmware, or software that we do not know. */
	SELFTEST_BORROWED,  /* A neighbour's source, whose number a channel of its own has too. */
};

/* The words of its RAM that a probe may change for a moment. */
enum selftest_words {
	SELFTEST_ANY_WORD,
	SELFTEST_OWN_WORDS,	   /* It is shared. */
	SELFTEST_UNRESERVED_WORDS, /* Those outside what its tree reserves. */
	SELFTEST_NO_WORD,
};

struct selftest_item {
	uint64_t base, end;
	uint8_t kind, rights, words, holder;
	char name[44]; /* Of its owner or device. */
};

struct selftest_table {
	uint64_t work; /* First, for start.S. */
	uint64_t timebase, item_count;
	uint64_t plic, source_count, cache; /* The two addresses are 0 if there is none. */
	uint64_t aplic;			    /* Its supervisor domain, or 0. */
	uint64_t file_size;		    /* Of a hart's interrupt files. 0 in direct mode. */
	uint64_t watchdog;		    /* The register that feeds it, or 0. */
	uint64_t pmp_entries, pmp_granule;  /* As the tool has planned. */
	uint64_t untouched_devices;
	uint8_t partition;   /* Its index. */
	uint8_t bank_rights; /* Of the memory nodes of its tree. 0 if it gets no tree. */
	uint8_t blanks_devices;
	uint8_t aliases_move;	   /* The tool may be wrong about where they are. */
	uint8_t machine_mode;	   /* The partition is that of an M-mode program. */
	uint8_t may_have_setipnum; /* No neighbour forbids it that page of the APLIC. */
	uint8_t padding[2];
	uint8_t sources[HSPV_MAX_SOURCES]; /* enum selftest_holder */
	struct selftest_item items[];
};
#endif

#endif
