/* SPDX-License-Identifier: BSD-2-Clause */
/* The boot report, to which each module adds its lines. */
#ifndef HSPV_CORE_REPORT_H
#define HSPV_CORE_REPORT_H

#include "base/text.h"
#include "core/module.h"

struct hspv_report {
	const struct hspv_plan *plan;
	void (*line)(void *context, const char *text);
	void *context;
	const struct hspv_module_ops *const *ops; /* As for hspv_core_create(). */
	size_t count;
	struct hspv_text text; /* The unfinished line. */
};

/* For hspv_plan_report(). */
void hspv_report_plan(struct hspv_report *report);

/* Adds one whole line. */
void hspv_report_line(struct hspv_report *report, const char *format, ...) HSPV_PRINTF(2, 3);
/* Adds @number to a list under @heading, which the next hspv_report_line() ends. */
void hspv_report_item(struct hspv_report *report, const char *heading, uint64_t number);

#endif
