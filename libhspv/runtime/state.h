/* SPDX-License-Identifier: BSD-2-Clause */
/* The run-time state, and what its files share. Run-time code reads the plan, never the tree. */
#ifndef HSPV_RUNTIME_STATE_H
#define HSPV_RUNTIME_STATE_H

#include <hspv/runtime.h>

#include "base/list.h"
#include "base/text.h"
#include "runtime/lock.h"

#define HSPV_LINE_LENGTH 120

enum hspv_state {
	HSPV_STARTING, /* Its boot hart has yet to enter it. */
	HSPV_RUNNING,
	HSPV_HALTED,
};

/* The state of one partition. */
struct hspv_guest {
	atomic_uint state;
	atomic_uint fences;	 /* Remote fences in flight. */
	atomic_uint withdrawals; /* Harts that wait for those to end. */
	atomic_uint ignored;	 /* Writes to PLIC registers that are not its own. */

	/* Lets one of its harts at a time queue for the UART, and protects the log's budget. */
	struct hspv_lock console;
	uint64_t log_period; /* When the current second of logging began. */
	uint32_t log_count, log_suppressed;
};

struct hspv_cpu {
	struct hspv_runtime *runtime;
	const struct hspv_port *port;
	const struct hspv_plan *plan;
	const struct hspv_hart *hart;
	/* NULL for a parked hart. */
	const struct hspv_partition *partition;
	struct hspv_guest *guest;
	bool fencing;
	atomic_bool entered; /* From hspv_hart_enter() to hspv_hart_leave(). */

	/* Unfinished lines of the guest and of the SBI implementation. */
	uint16_t line_length, remark_length;
	char line[HSPV_LINE_LENGTH + 1];
	char remarks[3 * HSPV_LINE_LENGTH];
};

struct hspv_filter_state {
	struct hspv_dma_unit unit;
	struct hspv_lock lock; /* Held for one call of the driver. */
	uint32_t fruitless;
	uint64_t last_interrupt;
};

struct hspv_runtime {
	const struct hspv_plan *plan;
	struct hspv_cpu *cpus;
	struct hspv_guest *guests;
	struct hspv_filter_state *filters;
	/* Held for one line, within a deadline. */
	struct hspv_lock uart;
	uint32_t dropped_lines;
};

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

static inline uint64_t hspv_now(const struct hspv_cpu *cpu)
{
	return cpu->port->now(cpu->port->context);
}

/* uart.c. Sends "[tag] text" as one line, under the shared lock. False if it is dropped. */
bool hspv_uart_line(const struct hspv_cpu *cpu, const char *tag, const char *text);
int hspv_uart_get(const struct hspv_cpu *cpu);

/* console.c. False if @byte ended a line that the UART did not take. */
bool hspv_console_put(struct hspv_cpu *cpu, char byte);
void hspv_console_flush(struct hspv_cpu *cpu);
int hspv_console_get(struct hspv_cpu *cpu);
void hspv_log_about(struct hspv_cpu *cpu, unsigned int owner, const char *format, ...)
	HSPV_PRINTF(3, 4);
#define hspv_log(cpu, ...) hspv_log_about(cpu, (cpu)->hart->owner, __VA_ARGS__)
/* Whether a line that a guest can provoke at will may be logged now. */
bool hspv_log_allowed(struct hspv_cpu *cpu);
void hspv_log_remarks(struct hspv_cpu *cpu);

/* cache.c, guard.c. The first returns NULL, or what failed. */
const char *hspv_cache_apply(const struct hspv_cpu *cpu);
bool hspv_guard_apply(const struct hspv_cpu *cpu);

/* dma.c. False if @source is not, or no longer, a filter's. */
bool hspv_dma_interrupt(struct hspv_cpu *cpu, uint64_t source);
void hspv_dma_set_open(struct hspv_cpu *cpu, uint8_t owner, bool open);

/* interrupt.c. Enables @source in the hart's M-mode context, which OpenSBI clears at each start. */
void hspv_listen(const struct hspv_cpu *cpu, uint32_t source, bool listen);
void hspv_set_priority(const struct hspv_cpu *cpu, uint64_t source, uint32_t priority);

/* lifecycle.c. Halts a partition, whose harts stop at their next poll. */
void hspv_halt_partition(struct hspv_cpu *cpu, uint8_t owner, const char *reason);
#define hspv_halt(cpu, reason) hspv_halt_partition(cpu, (cpu)->hart->owner, reason)
/* False if the call must be tried again later. hspv_hart_poll() ends the fence. */
bool hspv_fence_begin(struct hspv_cpu *cpu);

static inline bool hspv_is_running(const struct hspv_cpu *cpu)
{
	return atomic_load_explicit(&cpu->guest->state, memory_order_relaxed) == HSPV_RUNNING;
}

#endif
