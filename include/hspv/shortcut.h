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
};

/** Fills in @shortcut for a partition's hart, before that enters its guest. */
void hspv_shortcut_prepare(const struct hspv_cpu *cpu, struct hspv_shortcut *shortcut);

/**
 * S-mode's aligned store of 32 bits to the virtual @address has faulted. If it is to a PLIC
 * priority or enable word, makes it and returns true. It uses physical addresses as pointers, calls
 * nothing and changes nothing else, so it may be abandoned at a bus error.
 */
bool hspv_shortcut_store(const struct hspv_shortcut *shortcut, uint64_t value, uint64_t address,
			 uint64_t satp);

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
