/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * For the glue: what the firmware calls once a plan is accepted. Each function that takes a hart
 * runs on that hart, in M-mode with interrupts off, and returns a verdict on which the caller acts.
 */
#ifndef HSPV_RUNTIME_H
#define HSPV_RUNTIME_H

#include <hspv/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The guest's registers at a trap. */
struct hspv_regs {
	uint64_t x[32];
	uint64_t pc, status; /**< mepc and mstatus. */
};

/** Why the guest has trapped. The library may change it before it is delivered. */
struct hspv_trap {
	uint64_t cause, value; /**< mcause and mtval. */
};

/** How a hart enters its guest. */
struct hspv_entry {
	uint64_t pc, argument, mode;
};

/** What the caller must do next with the hart. */
enum hspv_verdict {
	HSPV_RESUME,  /**< Done: return to the guest with the registers as they now are. */
	HSPV_FORWARD, /**< Let the SBI implementation handle it, then call hspv_hart_poll(). */
	HSPV_FAULT,   /**< Deliver the trap, as it now is, to the guest. */
	HSPV_STOP,    /**< Call hspv_hart_leave(), then stop the hart. */
	HSPV_EVENT,   /**< Deliver the hart's pending software events, then return to the guest. */
};

/** What a guest has done with a software event, for hspv_hart_event(). */
enum hspv_event_change {
	HSPV_EVENT_ENABLED,
	HSPV_EVENT_DISABLED,
	HSPV_EVENT_COMPLETED,
};

/** The run-time state of the machine. */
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
 * Whether the facts of the SBI implementation in @input allow a start. If not, it says why to
 * @input->diagnose. It needs no plan, so it can be asked whenever such a fact comes to light.
 */
bool hspv_runtime_check(const struct hspv_input *input);

/**
 * Programs the PLIC, the cache and the DMA filters and tries the PMP, on the cold-boot hart while
 * the others sleep. False if that fails, after errors to @input->diagnose; nothing may start then.
 */
bool hspv_runtime_apply(struct hspv_cpu *cpu, const struct hspv_input *input);

/**
 * Starts every partition. The cold-boot hart calls this once, when it is stopped like the others,
 * so that nothing depends on which hart it is.
 */
void hspv_runtime_start(struct hspv_cpu *cpu);

/**
 * Before every entry to a guest, by a start or a resume: programs the PMP, and for a partition's
 * first hart loads its image and tree and replaces @entry. Returns HSPV_RESUME or HSPV_STOP.
 */
enum hspv_verdict hspv_hart_enter(struct hspv_cpu *cpu, struct hspv_entry *entry);

/**
 * Any trap from the guest. It routes the trap to one of the functions below or to the port's
 * forward() or redirect(), and always ends with hspv_hart_end_trap(), whose verdict it returns.
 * A parked hart has no guest, and must not call it.
 */
enum hspv_verdict hspv_hart_trap(struct hspv_cpu *cpu, struct hspv_regs *regs, uint64_t satp,
				 struct hspv_trap *trap);

/**
 * What hspv_hart_trap() does after HSPV_FAULT, for a caller that has got that verdict elsewhere:
 * it has the port's redirect() deliver @trap, and returns the verdict of hspv_hart_end_trap().
 */
enum hspv_verdict hspv_hart_deliver(struct hspv_cpu *cpu, struct hspv_regs *regs,
				    const struct hspv_trap *trap);

/** An SBI call. */
enum hspv_verdict hspv_hart_ecall(struct hspv_cpu *cpu, struct hspv_regs *regs);

/** Whether an IPI's or remote fence's @mask of harts, from @base, names only the partition's. */
bool hspv_hart_owns_mask(const struct hspv_cpu *cpu, uint64_t mask, uint64_t base);

/** The ID by which its guest knows the hart: for a0, and for a software event's handler. */
uint64_t hspv_hart_guest_id(const struct hspv_cpu *cpu);

/** The ID of the partition's hart that its guest knows as @guest_id, or UINT64_MAX. */
uint64_t hspv_hart_real_id(const struct hspv_cpu *cpu, uint64_t guest_id);

/** Whether the hart's partition is renumbered, so that the IDs in its masks need that. */
bool hspv_hart_is_renumbered(const struct hspv_cpu *cpu);

/** A load, store or fetch access fault. Returns HSPV_RESUME or HSPV_FAULT. */
enum hspv_verdict hspv_hart_access_fault(struct hspv_cpu *cpu, struct hspv_regs *regs,
					 uint64_t satp, struct hspv_trap *trap);

/**
 * Any other exception of a paged partition's hart, and the page faults that the SBI implementation
 * runs into on its behalf. Returns any verdict but HSPV_EVENT.
 */
enum hspv_verdict hspv_hart_paged_trap(struct hspv_cpu *cpu, struct hspv_regs *regs,
				       struct hspv_trap *trap);

/** Whether the hart serves M-mode external interrupts. If not, they must stay disabled. */
bool hspv_hart_listens(const struct hspv_cpu *cpu);

/**
 * An M-mode external interrupt, on a stopped hart too. Returns HSPV_RESUME, HSPV_EVENT or
 * HSPV_STOP.
 */
enum hspv_verdict hspv_hart_interrupt(struct hspv_cpu *cpu);

/**
 * An M-mode timer interrupt at @pc, on a stopped hart too. Returns HSPV_FORWARD if the timer is the
 * SBI implementation's, else HSPV_RESUME or HSPV_STOP.
 */
enum hspv_verdict hspv_hart_timer(struct hspv_cpu *cpu, uint64_t pc);

/**
 * The way out of every trap, with the guest's @pc and the @verdict so far. It does the work of the
 * next two functions. Both verdicts are HSPV_RESUME, HSPV_EVENT or HSPV_STOP.
 */
enum hspv_verdict hspv_hart_end_trap(struct hspv_cpu *cpu, uint64_t pc, enum hspv_verdict verdict);

/** After each trap that the SBI implementation handled. Returns HSPV_RESUME or HSPV_STOP. */
enum hspv_verdict hspv_hart_poll(struct hspv_cpu *cpu);

/**
 * After each poll, with the guest's @pc: takes an NMI from its watchdog or its manager. If true, a
 * verdict of HSPV_RESUME becomes HSPV_EVENT.
 */
bool hspv_hart_take_nmi(struct hspv_cpu *cpu, uint64_t pc);

/** The guest has enabled, disabled or completed a device's event on this hart. */
void hspv_hart_event(struct hspv_cpu *cpu, uint32_t event, enum hspv_event_change change);

/**
 * Where the caller counts each trap of the hart, for its partition's managers: HSPV_CAUSES words
 * for exceptions, then as many for interrupts (hspv/control.h). NULL if nobody manages it.
 */
uint64_t *hspv_hart_trap_counts(const struct hspv_cpu *cpu);

/** After a trap has ended in HSPV_STOP, keeps all of the guest's @regs for those managers. */
void hspv_hart_keep_registers(struct hspv_cpu *cpu, const struct hspv_regs *regs);

/** Waits for the partition's remote fences in flight, then withdraws the hart. */
void hspv_hart_leave(struct hspv_cpu *cpu);

/** The hart has stopped, and could be started again. The last of a partition may restart it. */
void hspv_hart_stopped(struct hspv_cpu *cpu);

/** The SBI implementation gave up on this hart. Halts its partition; the hart must then stop. */
void hspv_hart_fatal(struct hspv_cpu *cpu);

/** Keeps a byte of the SBI implementation's own output until hspv_hart_poll(). Never waits. */
void hspv_hart_remark(struct hspv_cpu *cpu, char byte);

#ifdef __cplusplus
}
#endif

#endif
