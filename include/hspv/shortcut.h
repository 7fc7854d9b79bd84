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
	struct hspv_virq *lines;
	const bool *line_in_flight; /**< Whether the hart has been shown one, or has claimed it. */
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

/**
 * Translates the @address in mtval of a load or store access fault outside a virtual machine, with
 * mstatus in @status. 0 if it cannot tell. It too may be abandoned at a bus error.
 */
int64_t hspv_shortcut_locate(const struct hspv_shortcut *shortcut, uint64_t status,
			     uint64_t address, uint64_t satp);

/**
 * Both in one, for S-mode's store of 32 bits at any @address. Negative if hspv_shortcut_store()
 * would return true, and otherwise as hspv_shortcut_locate().
 */
int64_t hspv_shortcut_store_or_locate(const struct hspv_shortcut *shortcut, uint64_t value,
				      uint64_t address, uint64_t satp);

/**
 * The rest of such a fault, with its @instruction and the result of hspv_shortcut_locate(). After
 * HSPV_FORWARD it has done nothing, and the caller goes on to hspv_hart_trap(). After HSPV_FAULT
 * the caller delivers the trap, and calls hspv_hart_end_trap(). Any other verdict is that one's.
 */
enum hspv_verdict hspv_shortcut_access(struct hspv_cpu *cpu, struct hspv_regs *regs,
				       const struct hspv_trap *trap, uint32_t instruction,
				       uint64_t physical);

/**
 * Answers the port's kick_lines(), after the hart has cleared its software interrupt: shows the
 * guest what has become of its virtual interrupts. It needs no trap frame, and reads the hart's own
 * PLIC registers through pointers.
 */
void hspv_shortcut_refresh(struct hspv_cpu *cpu);

/** A hart that runs an M-mode guest. Its exceptions take only the shortcuts that follow. */
struct hspv_machine_shortcut {
	/** At a pc of @base plus less than @size, the four bytes may be read in @code. */
	uint64_t base, size;
	uint16_t *code;
	uint64_t mtimecmp; /**< Where the guest sees this hart's mtimecmp. */
	/** The caller sets these for each instruction: mepc, that plus 4, mstatus, and 0. */
	uint64_t pc, next_pc, status, declined;
	uint64_t msip; /**< Where the guest sees this hart's msip. */
};

/** NULL unless the hart runs an M-mode guest. It is filled in by hspv_hart_enter(). */
struct hspv_machine_shortcut *hspv_shortcut_machine(const struct hspv_cpu *cpu);

/**
 * An illegal @instruction, whose first source register holds @operand. Emulates it: sets @next_pc
 * and @status, and returns the value for its destination register. Or else sets @declined, and
 * leaves the instruction to hspv_hart_trap().
 */
uint64_t hspv_machine_emulate(struct hspv_machine_shortcut *shortcut, uint32_t instruction,
			      uint64_t operand);

/** A store to the whole of @shortcut->mtimecmp or @shortcut->msip. The caller steps over it. */
void hspv_shortcut_store_to_clint(struct hspv_machine_shortcut *shortcut, uint64_t address,
				  uint64_t value);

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
