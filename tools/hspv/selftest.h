/* SPDX-License-Identifier: BSD-2-Clause */
/* The tool's side of --selftest. The probe is in tools/selftest/. */
#ifndef HSPV_TOOL_SELFTEST_H
#define HSPV_TOOL_SELFTEST_H

#include "../selftest/table.h"
#include "tool.h"

/* Plans the checked @system again, as the probes need it. Returns the exit status. */
int selftest_prepare(struct system *system);

/*
 * Writes the probe at @probe_path, with the table for @partition, to a temporary file, and returns
 * that file's path. Exits if the probe cannot run in that partition.
 */
const char *selftest_make_image(const struct system *system, const struct hspv_partition *partition,
				const char *probe_path);

/* Writes source for what the self-test changes in the system tree. */
void selftest_write_additions(const struct system *system, FILE *out);

/* The device that holds the firmware's console, or NULL. */
const struct hspv_device *selftest_console(const struct hspv_plan *plan);

/* Finds a register of @device that can be read without harm, whatever state the device is in. */
bool selftest_harmless_register(const struct system *system, const struct hspv_device *device,
				struct hspv_range *found);

/* Runs QEMU until every partition has given its verdict, and returns the exit status. */
int selftest_run(const struct system *system, const char *const *command);

#endif
