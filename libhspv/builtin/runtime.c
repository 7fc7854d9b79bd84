/* SPDX-License-Identifier: BSD-2-Clause */
/* The public functions that need the modules' run-time halves. Nothing here needs the planner. */
#include "builtin/list.h"
#include "core/report.h"

/*
 * A row for each module that has this half. If it is left out the row is NULL, and the linker drops
 * its code. `halves` is the name of one of the three macros that keep or drop a row.
 */
#define DECLARE(name, halves, built, names)                                                        \
	extern const struct hspv_module_ops hspv_##name##_module;
#define ROW(name, halves, built, names) halves((built) ? &hspv_##name##_module : NULL)
#define BOTH(row) row,
#define RUN(row) row,
#define PLAN(row)

HSPV_MODULES(DECLARE)
static const struct hspv_module_ops *const modules[] = { HSPV_MODULES(ROW) };

size_t hspv_runtime_size(const struct hspv_plan *plan)
{
	return hspv_core_size(plan, modules, HSPV_COUNT(modules));
}

struct hspv_runtime *hspv_runtime_create(const struct hspv_plan *plan, const struct hspv_port *port,
					 struct hspv_arena *arena)
{
	return hspv_core_create(plan, port, arena, modules, HSPV_COUNT(modules));
}

void hspv_plan_report(const struct hspv_plan *plan, void (*line)(void *context, const char *text),
		      void *context)
{
	HSPV_TEXT(text, 256);

	hspv_report_plan(
		&(struct hspv_report){ plan, line, context, modules, HSPV_COUNT(modules), text });
}
