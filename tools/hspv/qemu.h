/* SPDX-License-Identifier: BSD-2-Clause */
/* Boards that need no DTB, because QEMU makes their trees. */
#ifndef HSPV_TOOL_QEMU_H
#define HSPV_TOOL_QEMU_H

#include "host.h"

#define QEMU_PROGRAM "qemu-system-riscv64"
#define QEMU_PACKAGE "qemu-system-riscv"

struct words;

/**
 * The value of QEMU's -M for a @board such as "qemu:virt,aia=aplic", on the heap, with the
 * interrupt controller that the words @passed to QEMU ask for. NULL if @board is a path. Exits if
 * it names an unknown machine.
 */
char *qemu_machine(const char *board, const struct words *passed);

/** The last value that a -M among @passed gives @key, on the heap, or NULL. */
char *qemu_passed_setting(const struct words *passed, const char *key);

/** @start and then @path, as the value of a QEMU option, on the heap. */
char *qemu_option(const char *start, const char *path);

/** Asks QEMU for its own tree of a @machine from qemu_machine(). */
struct blob qemu_tree(const char *machine);

#endif
