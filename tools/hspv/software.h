/* SPDX-License-Identifier: BSD-2-Clause */
/* The firmware, images and initrds that the command line of `run` or `pack` names. */
#ifndef HSPV_TOOL_SOFTWARE_H
#define HSPV_TOOL_SOFTWARE_H

#include "image.h"
#include "tool.h"

/* The path of --firmware or of the installed firmware, on the heap. */
char *software_firmware_path(const struct system *system);

/* Exits if the file is empty, or in a form that nothing here loads. */
struct blob software_read_firmware(const char *path);

uint64_t software_next_address(const struct system *system);

/* The partition to which the firmware gives the boot tree's command line and initrd, or NULL. */
const struct hspv_partition *software_heir(const struct system *system);

/* The same, for an option that needs one. */
const struct hspv_partition *software_need_heir(const struct system *system);

/* Checks the system, and makes the plan for which the images are placed. Returns the status. */
int software_check(struct system *system);

/* Adds the image and initrd of @only or, if that is NULL, of every partition, or its probe. */
void software_load(const struct system *system, const struct hspv_partition *only,
		   struct images *images);

/* Writes the path of the configuration node, for the source of software_plan(). */
void software_config_path(const struct system *system, char *path, int size);

/*
 * Plans the system again, with @source and the place of each initrd that no FIT holds. Returns the
 * exit status.
 */
int software_plan(struct system *system, const struct images *images, const char *source);

#endif
