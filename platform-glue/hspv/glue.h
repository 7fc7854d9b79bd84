/* SPDX-License-Identifier: BSD-2-Clause */
/* What the glue's files share. The glue makes no decisions: it asks libhspv, and acts. */
#ifndef HSPV_GLUE_H
#define HSPV_GLUE_H

#include <sbi/riscv_asm.h>
#include <sbi/riscv_encoding.h>
#include <sbi/sbi_console.h>
#include <sbi/sbi_hartmask.h>
#include <sbi/sbi_platform.h>
#include <sbi/sbi_scratch.h>

#include "compat.h"

struct sbi_trap_context;

struct hspv_glue {
	/* By hart index. All NULL until the cold-boot hart has finished OpenSBI's set-up. */
	struct hspv_cpu *cpus[SBI_HARTMASK_MAX_BITS];
	/* RAM that the firmware keeps. 0 without a configuration: every hook passes through. */
	u64 size;
	u64 tree; /* Where the previous stage put it. fw_jump and fw_payload work on a copy. */
	/* OpenSBI's fence operations, from before a SoC's override could replace them. */
	const void *usual_fences;
	struct hspv_plan plan;
	struct hspv_runtime *runtime;
	const struct sbi_console_device *uart;
	/* From when a hart begins to stop until it is started. A failure then parks it for good. */
	bool stopping[SBI_HARTMASK_MAX_BITS];
	bool renumbers; /* Some guest knows its harts by other IDs. */
	/* NULL, or what enters the hart's guest in place of sbi_hart_switch_mode(). */
	void (*enter[SBI_HARTMASK_MAX_BITS])(unsigned long hart_id, const struct hspv_entry *entry);
	/* The cold-boot hart, while it is on its way to stop and start the partitions. */
	struct hspv_cpu *starter;
	/* By hart index: an ACLINT's 64-bit registers. NULL leaves them to OpenSBI's driver. */
	struct glue_timer {
		volatile u64 *time, *timecmp;
		bool has_sstc; /* Known only on the hart of an M-mode guest. */
	} timers[SBI_HARTMASK_MAX_BITS];
#ifdef HSPV_KEEPS_RECORDS
	u64 *trap_counts[SBI_HARTMASK_MAX_BITS]; /* By hart index: hspv_hart_trap_counts(). */
	/* As @cpus, but NULL for a managed partition's hart, so that others need no second test. */
	struct hspv_cpu *unmanaged_cpus[SBI_HARTMASK_MAX_BITS];
#endif
};

extern struct hspv_glue hspv_glue;
extern struct sbi_platform platform;
extern const struct hspv_port glue_port;

static inline struct hspv_cpu *glue_cpu(void)
{
	return hspv_glue.cpus[current_hartindex()];
}

static inline const struct glue_timer *glue_timer(void)
{
	return &hspv_glue.timers[current_hartindex()];
}

/* NULL unless the calling hart's partition is managed. */
static inline u64 *glue_trap_counts(void)
{
#ifdef HSPV_KEEPS_RECORDS
	return hspv_glue.trap_counts[current_hartindex()];
#else
	return NULL;
#endif
}

/* NULL until the hart has entered a guest that nobody manages. */
static inline struct hspv_cpu *glue_unmanaged_cpu(void)
{
#ifdef HSPV_KEEPS_RECORDS
	return hspv_glue.unmanaged_cpus[current_hartindex()];
#else
	return glue_cpu();
#endif
}

/*
 * Between glue_catch_begin() and glue_catch_end(), an instruction of four bytes that traps is
 * skipped. That is how the firmware survives a bus error or a CSR that the hart lacks. C code in
 * OpenSBI leaves tp alone, so the handler marks the trap there.
 */
struct glue_catch {
	unsigned long vector, status;
};

void glue_skip_trap(void);

static inline struct glue_catch glue_catch_begin(void)
{
	__asm__ volatile("li tp, 0" ::: "memory");
	return (struct glue_catch){ csr_swap(CSR_MTVEC, glue_skip_trap), csr_read(CSR_MSTATUS) };
}

/* False if anything trapped. */
static inline bool glue_catch_end(struct glue_catch catch)
{
	unsigned long trapped;

	__asm__ volatile("mv %0, tp" : "=r"(trapped) : : "memory");
	csr_write(CSR_MTVEC, catch.vector);
	if (trapped)
		csr_write(CSR_MSTATUS, catch.status);
	return !trapped;
}

/* An interrupt that nothing serves would trap for ever, or keep a stopped hart from sleeping. */
static inline void glue_enable_external(const struct hspv_cpu *cpu)
{
	if (hspv_hart_listens(cpu))
		csr_set(CSR_MIE, MIP_MEIP);
}

/* clear_hart.S. Runs between glue_catch_begin() and glue_catch_end(). */
void glue_clear_hart(void);

/*
 * console.c and console_try.S. Each has OpenSBI's driver write @byte or read one, and returns -1
 * for no input. libhspv calls with its locks held, which a fatal trap would never release, so
 * glue_console_try() also returns -1 after a bus error in the driver.
 */
#define GLUE_CONSOLE_READ (-1)
int glue_console_call(int byte);
int glue_console_try(int byte);

/* port.c. A TLB may cache what the PMP allowed, so this follows each change of the PMP. */
void glue_flush_tlbs(void);

/* probe.c. Every hart probes itself at reset; the cold-boot hart gathers the results. */
void glue_probe_hart(void);
void glue_gather_facts(struct hspv_input *input, struct hspv_arena *arena);
bool glue_pmp_locked_down(void);

/* power.c. If a power controller was added since the last call, has it turn every hart on. */
#ifdef HSPV_KEEPS_POWER
void glue_power_harts_on(void);
#else
static inline void glue_power_harts_on(void)
{
}
#endif

/* fast_setup.c, or no_fast_paths.c. Called once. False if OpenSBI's scratch space is full. */
bool glue_fast_reserve(void);
/* Called once, on the cold-boot hart, when hspv_glue.cpus is filled in. */
void glue_fast_init(void);
/* Called before each entry into a guest, and when a hart begins to stop. */
void glue_fast_enter(struct hspv_cpu *cpu);
void glue_fast_leave(void);
/* The port's kick_lines(), in fast_mailbox.c or no_fast_paths.c. */
void glue_kick_lines(void *context, u64 hart_id);
/* Has OpenSBI answer a call that configures, starts or stops PMU counters. */
void glue_fast_counter_call(struct sbi_trap_context *frame);

/* events.c. Adds the devices' NMIs, which must happen before OpenSBI counts its events. */
int glue_add_events(void);
/* Drops the events that a partition's earlier run has left pending on the calling hart. */
void glue_forget_events(void);

/* paging.c */
extern const struct hspv_pager_port glue_pager_port;

/* imsic.c */
extern const struct hspv_imsic_port glue_imsic_port;

/* machine.c */
extern const struct hspv_machine_port glue_machine_port;

/* trap.c. The plain path. */
void glue_trap(struct sbi_trap_context *frame);
/* Ends a trap, after hspv_hart_end_trap(). */
void glue_act_on(enum hspv_verdict verdict, struct sbi_trap_context *frame);
/* The port's operations of these names. */
void glue_forward(void *context, struct hspv_regs *regs);
void glue_redirect(void *context, struct hspv_regs *regs);

/* hart.c. Takes the hart out of its guest and into HSM's stopped state. */
void __noreturn glue_stop_hart(void);
/* Does what sbi_hart_switch_mode() does, but leaves satp and stvec as libhspv has set them. */
void __noreturn glue_enter_translated(unsigned long hart_id, const struct hspv_entry *entry);

/* records.c. Saves a managed hart's registers and stops it, once @frame's trap has returned. */
void glue_stop_recorded(struct sbi_trap_context *frame);

/* domains.c */
int glue_domains_init(void);
void glue_print_diagnostic(void *context, const struct hspv_diagnostic *diagnostic);

/* Parks the hart for good. */
void __noreturn __real_sbi_hart_hang(void);

#endif
