/* SPDX-License-Identifier: BSD-2-Clause */
/* The firmware's console, which carries the guests' SBI output and the firmware's own log. */
#ifndef HSPV_CORE_CONSOLE_H
#define HSPV_CORE_CONSOLE_H

#include "base/text.h"
#include "core/state.h"

/* The UART's driver. Its owner may stall the UART, so nothing here waits without a deadline. */
struct hspv_uart_ops {
	/* False if the time passed @deadline before all of @text was sent. */
	bool (*put)(const struct hspv_cpu *cpu, const char *text, uint64_t deadline);
	/* A byte of input, or -1 if there is none. */
	int (*get)(const struct hspv_cpu *cpu);
};

/* A line on its way out. */
struct hspv_line {
	const char *text;
	uint16_t shown;	 /* Bytes of @text that have gone out before, as a prompt. */
	bool ends;	 /* False for a prompt. */
	bool from_guest; /* False for the firmware's own. */
};

/* False if all that @line adds to its prompt is the end. */
static inline bool hspv_line_has_news(const struct hspv_line *line)
{
	return !line->shown || line->text[line->shown];
}

/* Adds @byte to the hart's line. False if that ended a line which the UART did not take in time. */
bool hspv_console_put(struct hspv_cpu *cpu, char byte);
/* Sends the hart's unfinished line, if it has one. */
void hspv_console_flush(struct hspv_cpu *cpu);
/* Shows the unfinished line. Returns a byte of input, or -1. Only one partition gets any. */
int hspv_console_get(struct hspv_cpu *cpu);

/* Logs a line of the firmware's about the partition @owner, or about the hart's own. */
void hspv_log_about(struct hspv_cpu *cpu, unsigned int owner, const char *format, ...)
	HSPV_PRINTF(3, 4);
#define hspv_log(cpu, ...) hspv_log_about(cpu, (cpu)->hart->owner, __VA_ARGS__)
/* The rate limit: whether a line that the hart's guest can provoke at will may be logged now. */
bool hspv_log_allowed(struct hspv_cpu *cpu);
/* Logs the SBI implementation's own output, which hspv_hart_remark() has buffered. */
void hspv_log_sbi_output(struct hspv_cpu *cpu);

#endif
