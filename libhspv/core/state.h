/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The state that the core keeps after boot: of the machine, of each partition and of each hart. A
 * driver or feature keeps its own (see module.h), and appears here only where it has attached
 * itself. Run-time code reads the plan and never the board's device tree, which may lie in a
 * guest's RAM.
 *
 * All of it runs in M-mode with interrupts off, and its locks spin. They nest in one order: any
 * partition's @lock, the calling partition's @console, then @uart_lock. The lock of a journal may
 * follow the first. No other lock is held while a second is taken.
 */
#ifndef HSPV_CORE_STATE_H
#define HSPV_CORE_STATE_H

#include <hspv/control.h>
#include <hspv/shortcut.h>

#include "base/list.h"
#include "base/lock.h"

#define HSPV_LINE_LENGTH 120

struct hspv_line;

/* What hspv_guest.refill has done about a physical address at which the guest has faulted. */
enum hspv_refill {
	HSPV_REFILL_NONE,    /* The address is not its to open. */
	HSPV_REFILL_DONE,    /* The PMP now allows it, so the guest can try again. */
	HSPV_REFILL_PRESENT, /* The PMP allowed it already, so the bus has refused. */
};

/* The run-time state of one partition. Its constant half is struct hspv_partition, in the plan. */
struct hspv_guest {
	/*
	 * Protects each change of @state, and the fields down to @image_sealed. While the partition
	 * is starting, its boot hart uses the two @image_ fields without it: a manager writes them
	 * only while it is halted.
	 */
	struct hspv_lock lock;
	atomic_uint state; /* HSPV_STATE_* */
	atomic_uint live;  /* Its harts that are not stopped, and any hart that is stopping it. */
	uint32_t starts, faults, last_fault;
	uint32_t restarts; /* Those that followed a fault, against its restart limit. */
	uint64_t fault_address;
	uint32_t hints; /* Bitmap of the HSPV_HINT_* of this start, each with its pc. */
	uint64_t hint_pcs[HSPV_HINT_HANDLER_TRAPS + 1];
	uint64_t image_size; /* Bytes of its image region that the next start loads. */
	bool restart;	     /* The partition starts again once @live is zero. */
	/* The pager has recorded what was loaded. Cleared when a manager replaces the image. */
	bool image_sealed;

	atomic_bool was_down;	 /* This is not its first start, even if that was never entered. */
	atomic_uint denied;	 /* Accesses that faulted. */
	atomic_uint fences;	 /* Remote fences and injected events in flight. */
	atomic_uint withdrawals; /* Harts that wait for those fences to end. */
	atomic_uint ignored;	 /* Writes to PLIC or blank registers that are not its own. */
	atomic_uint hinted;	 /* The value of @starts when the log last suggested a cause. */

	/*
	 * Lets only one of the partition's harts queue for the UART, so it cannot crowd others out.
	 */
	struct hspv_lock console;
	/* Protects the log's rate limit. It is apart so that a suppressed line never waits. */
	struct hspv_lock log;
	uint64_t log_period; /* When the current second of logging began. */
	uint32_t log_count, log_suppressed;

	/* The rest is set when the run time is created, and never changes after. */
	struct hspv_cpu *cpus; /* The first of its harts. */
	struct hspv_mmio *devices;
	struct hspv_virq *virqs;
	const struct hspv_guest_ops *ops; /* NULL for a guest that runs natively. */
	void *ops_state, *timer_state;	  /* For @ops, and for hspv_cpu.timer. */
	/* NULL if the PMP's entries stay as planned. It is asked before any emulation. */
	enum hspv_refill (*refill)(struct hspv_cpu *cpu, uint64_t address, uint32_t instruction);
	struct hspv_record *record; /* What its managers may read. NULL if it has none. */
	struct hspv_store *store;   /* What is in its image region. NULL if it has none. */
};

/* The state of one hart. Only that hart writes it, but for the atomic members. */
struct hspv_cpu {
	struct hspv_runtime *runtime;
	const struct hspv_port *port;
	const struct hspv_plan *plan;
	const struct hspv_hart *hart;
	const struct hspv_partition *partition; /* NULL for a parked hart, as is @guest. */
	struct hspv_guest *guest;
	struct hspv_cpu *next; /* Of that partition. */
	uint64_t claim;	       /* The register that claims its M-mode interrupts, or 0. */
	/*
	 * For virtual interrupts: the addresses of its S-mode context's first enable word, or 0 if
	 * it has no such context, and of that context's threshold.
	 */
	uint64_t enables, threshold;
	/* NULL while the hart's M-mode timer is the SBI implementation's. */
	const struct hspv_timer_ops *timer;
	struct hspv_shared_timer *shared_timer; /* What @timer has set it for. */
	void *refill_state;			/* For hspv_guest.refill. */
	uint32_t start;	      /* Its partition's @starts when the hart last entered it. */
	atomic_uint stale;    /* A virtual interrupt has changed: see virq.h. */
	atomic_uint requests; /* Bits for hspv_runtime.serve_requests, which any hart sets. */
	bool fencing;	      /* The hart counts among its partition's @fences. */
	bool claim_closed;    /* The PMP makes its guest's claims and completions trap. */
	bool external_kicks;  /* Kicks reach it as M-mode external interrupts. */
	atomic_bool entered;  /* From hspv_hart_enter() to hspv_hart_leave(). */
	/* Bitmap of the NMI sources that this hart has claimed and has yet to complete. */
	uint16_t claimed_nmis;
	const struct hspv_hint_ops *hints; /* May be NULL. hints.h explains the next two. */
	uint64_t suspect, handler;
	uint64_t entry; /* The pc at which it last entered its guest. */

	/* Unfinished lines of the guest and of the SBI implementation. */
	uint16_t line_length, sbi_output_length;
	uint16_t line_shown; /* Bytes of @line that have gone out as a prompt. */
	char line[HSPV_LINE_LENGTH + 1];
	char sbi_output[3 * HSPV_LINE_LENGTH];
};

/* The state of the machine. Only @uart_lock and what it protects change after boot. */
struct hspv_runtime {
	const struct hspv_plan *plan;
	const struct hspv_port *port;
	struct hspv_cpu *cpus;
	struct hspv_guest *guests;
	struct hspv_module *modules; /* Those that the plan uses, then a zeroed one. */
	const struct hspv_irqchip_ops *irqchip;
	const struct hspv_virq_ops *virq;
	const struct hspv_uart_ops *uart;
	/* Serves hspv_cpu.requests at the guest's @pc. True if it has raised a software event. */
	bool (*serve_requests)(struct hspv_cpu *cpu, uint64_t pc);
	/* Adds a @line to a partition's @record. It never waits for the UART. */
	void (*keep_line)(const struct hspv_cpu *cpu, struct hspv_record *record,
			  const struct hspv_line *line);
	/* Held for one line, which has a deadline. It protects the next two. */
	struct hspv_lock uart_lock;
	const struct hspv_cpu *prompting; /* The hart whose line the UART has left open, if any. */
	uint32_t dropped_lines, module_count;
};

/* A physical access with M-mode's rights, so the caller checks @address. False on a bus error. */
static inline bool hspv_read(const struct hspv_cpu *cpu, uint64_t address, unsigned int width,
			     uint64_t *value)
{
	return cpu->port->read(cpu->port->context, address, width, value);
}

static inline bool hspv_write(const struct hspv_cpu *cpu, uint64_t address, unsigned int width,
			      uint64_t value)
{
	return cpu->port->write(cpu->port->context, address, width, value);
}

/* hart.c. Changes one PMP entry of the calling hart, for a port with no quicker operation. */
void hspv_rewrite_pmp_entry(const struct hspv_port *port, unsigned int index, uint64_t address,
			    uint8_t config);

static inline uint64_t hspv_now(const struct hspv_cpu *cpu)
{
	return cpu->port->now(cpu->port->context);
}

/*
 * Whether the hart's partition runs. A stop that this relaxed load misses comes with a kick, which
 * is an M-mode software interrupt from another hart.
 */
static inline bool hspv_is_running(const struct hspv_cpu *cpu)
{
	return atomic_load_explicit(&cpu->guest->state, memory_order_relaxed) == HSPV_STATE_RUNNING;
}

#endif
