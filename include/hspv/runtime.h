/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What the firmware calls once a plan is accepted. Each function that takes a hart runs on that
 * hart, in M-mode with interrupts off, and returns a verdict on which the caller acts.
 */
#ifndef HSPV_RUNTIME_H
#define HSPV_RUNTIME_H

#include <hspv/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The machine, as the library sees it. Every operation is called on the hart that it concerns. */
struct hspv_port {
	void *context;
	/**
	 * One aligned physical access of 1, 2, 4 or 8 bytes, ordered with all others. False on a
	 * bus error.
	 */
	bool (*read)(void *context, uint64_t address, unsigned int width, uint64_t *value);
	bool (*write)(void *context, uint64_t address, unsigned int width, uint64_t value);
	/** Reads the instruction at @pc with the guest's rights. Returns 0, or an exception cause.
	 */
	uint64_t (*fetch)(void *context, uint64_t pc, uint32_t *instruction);
	/** Ticks of hspv_plan.timebase. */
	uint64_t (*now)(void *context);
	/** Sends another hart an M-mode software interrupt, after all earlier writes. */
	void (*kick)(void *context, uint64_t hart_id);
	/** Serves the calling hart's pending inter-processor requests. */
	void (*serve)(void *context);
	/** Starts a stopped hart without waiting for it. Returns an SBI error code. */
	long (*hart_start)(void *context, uint64_t hart_id, uint64_t pc, uint64_t argument);
	/** Takes the calling hart out of those that can be sent a remote fence. */
	void (*hart_withdraw)(void *context);
	/** Resets or powers off the machine, and returns only if it cannot. */
	void (*system_reset)(void *context, uint32_t type, uint32_t reason);
	/** For HSPV_UART_OTHER. @console_get returns -1 when there is no input. */
	void (*console_put)(void *context, char byte);
	int (*console_get)(void *context);
	struct hspv_pmp_port pmp;
};

/** The guest's registers at a trap. */
struct hspv_regs {
	uint64_t x[32];
	uint64_t pc, status; /**< mepc and mstatus. */
};

struct hspv_trap {
	uint64_t cause, value; /**< mcause and mtval. */
};

/** How a hart enters its guest. */
struct hspv_entry {
	uint64_t pc, argument, mode;
};

enum hspv_verdict {
	HSPV_RESUME,  /**< Done: return to the guest with the registers as they now are. */
	HSPV_FORWARD, /**< Let the SBI implementation handle it, then call hspv_hart_poll(). */
	HSPV_FAULT,   /**< Deliver the trap, as it now is, to the guest. */
	HSPV_STOP,    /**< Call hspv_hart_leave(), then stop the hart. */
};

struct hspv_runtime;
struct hspv_cpu; /**< The run-time state of one hart. */

/** Arena bytes that hspv_runtime_create() takes. An accepted plan leaves that many. */
size_t hspv_runtime_size(const struct hspv_plan *plan);

/** @plan and @port must outlive the result. NULL if the arena is exhausted. */
struct hspv_runtime *hspv_runtime_create(const struct hspv_plan *plan, const struct hspv_port *port,
					 struct hspv_arena *arena);

/** NULL if the plan has no such hart. */
struct hspv_cpu *hspv_runtime_cpu(struct hspv_runtime *runtime, uint64_t hart_id);

/**
 * Starts every partition. The cold-boot hart calls this once, when it is stopped like the others,
 * so that nothing depends on which hart it is.
 */
void hspv_runtime_start(struct hspv_cpu *cpu);

/**
 * Before every entry to a guest, by a start or a resume: programs the PMP, and for a partition's
 * first hart loads its tree and replaces @entry. Returns HSPV_RESUME or HSPV_STOP.
 */
enum hspv_verdict hspv_hart_enter(struct hspv_cpu *cpu, struct hspv_entry *entry);

/** An SBI call. */
enum hspv_verdict hspv_hart_ecall(struct hspv_cpu *cpu, struct hspv_regs *regs);

/** A load, store or fetch access fault. Returns HSPV_RESUME or HSPV_FAULT. */
enum hspv_verdict hspv_hart_access_fault(struct hspv_cpu *cpu, struct hspv_regs *regs,
					 uint64_t satp, struct hspv_trap *trap);

/** After each trap that the SBI implementation handled. Returns HSPV_RESUME or HSPV_STOP. */
enum hspv_verdict hspv_hart_poll(struct hspv_cpu *cpu);

/** Waits for the partition's remote fences in flight, then withdraws the hart. */
void hspv_hart_leave(struct hspv_cpu *cpu);

/** The SBI implementation gave up on this hart. Halts its partition; the hart must then stop. */
void hspv_hart_fatal(struct hspv_cpu *cpu);

/** Keeps a byte of the SBI implementation's own output until hspv_hart_poll(). Never waits. */
void hspv_hart_remark(struct hspv_cpu *cpu, char byte);

#ifdef __cplusplus
}
#endif

#endif
