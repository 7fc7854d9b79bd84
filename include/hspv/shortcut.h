/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * For the glue: quick answers for the commonest traps. Each is optional: whatever is declined here,
 * or never asked, gets the same result from the functions of runtime.h.
 */
#ifndef HSPV_SHORTCUT_H
#define HSPV_SHORTCUT_H

#include <hspv/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The ranges of RAM in which a shortcut can follow page tables. */
#define HSPV_SHORTCUT_RANGES 4

/** A hart's M-mode timer, where it serves both the guest and a watchdog. */
struct hspv_shared_timer {
	uint64_t guest, own; /**< It is set to the earlier of these. UINT64_MAX is never. */
};

struct hspv_virq;

/** All that the shortcuts need to know of one hart. */
struct hspv_shortcut {
	/** Whole pages where its page tables may be read. */
	struct hspv_shortcut_range {
		uint64_t base, size;
	} ram[HSPV_SHORTCUT_RANGES];
	uint64_t plic;
	uint64_t contexts; /**< Bitmap of its partition's, of the first 64. */
	uint32_t sources[HSPV_MAX_SOURCES / 32];
	bool plain_timer; /**< No watchdog shares it. */
	/** NULL if @plain_timer. A glue that sets the guest's timer itself keeps this right. */
	struct hspv_shared_timer *shared_timer;
	uint32_t enables[HSPV_MAX_SOURCES / 32]; /**< @sources, and those of its virtual lines. */
	const struct hspv_virq *lines;
};

/** Fills in @shortcut for a partition's hart, before that enters its guest. */
void hspv_shortcut_prepare(const struct hspv_cpu *cpu, struct hspv_shortcut *shortcut);

/**
 * S-mode's aligned store of 32 bits to the virtual @address has faulted. If it is to a PLIC
 * priority or enable word, makes it and returns true. It uses physical addresses as pointers, and
 * changes nothing else, so it may be abandoned at a bus error. It may decline after the store,
 * which does no harm when it is made again.
 */
bool hspv_shortcut_store(const struct hspv_shortcut *shortcut, uint64_t value, uint64_t address,
			 uint64_t satp);

/** What kind of access has faulted. */
enum {
	HSPV_SHORTCUT_USER = 0x10, /**< It is U-mode's. */
	HSPV_SHORTCUT_WORD = 0x20, /**< It is a store that hspv_shortcut_store() may be given. */
};

/** Where an access leads. */
struct hspv_location {
	uint64_t physical; /**< 0 if the shortcut cannot tell. */
	uint64_t stored;   /**< Not 0 if it was a store that has now been made. */
};

/**
 * hspv_shortcut_store() for any load or store that has faulted outside a virtual machine. What it
 * does not finish it translates, for hspv_shortcut_access(). @value counts only for a word.
 */
struct hspv_location hspv_shortcut_locate(const struct hspv_shortcut *shortcut, uint64_t value,
					  uint64_t address, uint64_t satp, uint64_t kind);

/**
 * hspv_hart_trap() for a load or store access fault whose @instruction has been fetched, and whose
 * address is @physical. HSPV_FORWARD means that it has done nothing, and that one must be called.
 */
enum hspv_verdict hspv_shortcut_access(struct hspv_cpu *cpu, struct hspv_regs *regs,
				       struct hspv_trap *trap, uint32_t instruction,
				       uint64_t physical);

/** How many SBI extensions hspv_hart_ecall() knows. */
#define HSPV_SHORTCUT_EXTENSIONS 19
/** Their IDs. A probe of any other gives 0. */
extern const uint32_t hspv_shortcut_extensions[HSPV_SHORTCUT_EXTENSIONS];

/** Whether an SBI call needs neither hspv_hart_ecall() nor hspv_hart_poll(). */
static inline bool hspv_shortcut_call(const struct hspv_shortcut *shortcut, uint64_t extension,
				      uint64_t function)
{
	/* set_timer, and the base extension's version queries. */
	if (extension == 0x54494d45)
		return !function && shortcut->plain_timer;
	return extension == 0x10 && function < 3;
}

#ifdef __cplusplus
}
#endif

#endif
