/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A module's part of a sealed plan. The module defines hspv_NAME_section in its section.c, and
 * builtin/list.h names it.
 *
 * A plan with the right hash may still be forged. So the rows bound each count, index and owner,
 * and a section's check() holds whatever else keeps the run time within its arrays. Who owns which
 * address is the plan's to say, as it is a configuration's.
 */
#ifndef HSPV_SEALED_SECTION_H
#define HSPV_SEALED_SECTION_H

#include "model/input.h"
#include "sealed/format.h"

struct hspv_unsealer;

/* Every member but the name is optional. The functions run even for a plan without the section. */
struct hspv_section {
	const char *name; /* Part of the format. */
	const struct hspv_row *rows;
	/* Whether the decoded values fit each other and those of earlier sections. */
	bool (*check)(const struct hspv_plan *plan);
	/* Compares the checked plan with the machine, and completes it from the boot tree. */
	bool (*match)(struct hspv_unsealer *u);
	const struct hspv_dma_driver *dma_driver; /* Of a filter that the tree describes. */
};

/* What the firmware or the tool is built with. */
struct hspv_sealed_build {
	const struct hspv_section *const *sections; /* NULL for each that is left out. */
	size_t section_count;
	const struct hspv_soc *const *socs;
	unsigned int channel_kinds; /* A bit for each enum hspv_channel_kind. */
	size_t (*runtime_size)(const struct hspv_plan *plan);
};

/* Visits, as (*section), each built-in section that has @member. */
#define hspv_for_each_section(section, build, member)                                              \
	hspv_for_each(section, (build)->sections, (build)->section_count)                          \
		if (*(section) && (*(section))->member)

struct hspv_unsealer {
	struct hspv_plan *plan;
	const struct hspv_input *input;
	struct hspv_arena *arena;
	const struct hspv_sealed_build *build;
};

/* Refuses a plan that needs @part, which the firmware is built without. Returns false. */
bool hspv_refuse_left_out(const struct hspv_unsealer *u, const char *part);

#endif
