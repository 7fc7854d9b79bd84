/* SPDX-License-Identifier: BSD-2-Clause */
/* Boards that need no DTB, because QEMU makes their trees. */
#ifndef HSPV_TOOL_QEMU_H
#define HSPV_TOOL_QEMU_H

#include "host.h"

#define QEMU_PROGRAM "qemu-system-riscv64"
#define QEMU_PACKAGE "qemu-system-riscv"

/** An emulated machine that may stand for BOARD, as "qemu:NAME". */
struct qemu_machine;

/** The machine that @board names, or NULL if it is a path. Exits if it names an unknown one. */
const struct qemu_machine *qemu_machine(const char *board);

/** @start and then @path, as the value of a QEMU option, on the heap. */
char *qemu_option(const char *start, const char *path);

/** Asks QEMU for its own tree. */
struct blob qemu_tree(const struct qemu_machine *machine);

#endif
