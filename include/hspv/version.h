/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The release of libhspv. CMake reads the three numbers from this file, so the packages, the tool
 * and the firmware all state one version. docs/vendoring.md says what a later release keeps.
 *
 * Within a major version, functions keep their types, constants their values and members their
 * offsets, and a new operation of the port is optional. The SBI calls, the control page and the
 * ring's layout stay. CMake's find_package accepts any later release of that version.
 */
#ifndef HSPV_VERSION_H
#define HSPV_VERSION_H

/** Releases that share this number keep the interface of the earlier ones. */
#define HSPV_VERSION_MAJOR 0
/** Counts the releases that add to the interface. */
#define HSPV_VERSION_MINOR 2
/** Counts the releases that only correct faults. */
#define HSPV_VERSION_PATCH 0

/* Two steps, because the preprocessor does not expand the operand of #. */
#define HSPV_QUOTE_(text) #text
#define HSPV_DOTTED_(a, b, c) HSPV_QUOTE_(a) "." HSPV_QUOTE_(b) "." HSPV_QUOTE_(c)

/* The version as a string literal, "MAJOR.MINOR.PATCH". */
#define HSPV_VERSION_STRING HSPV_DOTTED_(HSPV_VERSION_MAJOR, HSPV_VERSION_MINOR, HSPV_VERSION_PATCH)

#endif
