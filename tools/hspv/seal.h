/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Sealed trees. One keeps its configuration beside the plan, so a command that changes nothing uses
 * the plan as it is, and one that adds something plans and seals again.
 */
#ifndef HSPV_TOOL_SEAL_H
#define HSPV_TOOL_SEAL_H

#include "tool.h"

/** If the board is a sealed tree, moves that to `sealed` and leaves the board without the plan. */
void seal_set_aside(struct system *system);

/** Then, once the board is vetted: takes the options that the plan was sealed with as defaults. */
void seal_adopt_options(struct system *system);

/**
 * system_plan_tree() for a system whose tree is to be sealed. Afterwards that tree has the plan,
 * unless it is refused. @added: the command has added source of its own.
 */
void seal_plan(struct system *system, const char *name, bool added);

#endif
