/* SPDX-License-Identifier: BSD-2-Clause */
/* What the files of the AIA's planning half share. */
#ifndef HSPV_DRIVERS_AIA_PLAN_H
#define HSPV_DRIVERS_AIA_PLAN_H

#include "drivers/aia/registers.h"
#include "planner/dtb/writer.h"
#include "planner/pmp/budget.h"

/* The PMP entries that a partition has for the AIA. */
struct hspv_aia_entries {
	/* In MSI mode all its harts have these. In direct mode each has one, for its IDC. */
	struct hspv_pmp_entry *at;
	uint32_t count;
};

/* The plan's part, and what is needed of the AIA only while planning. */
struct hspv_aia_planner {
	struct hspv_aia aia; /* First, so that hspv_plan.aia leads here. */
	struct hspv_node *machine_domain, *imsic, *machine_imsic;
	uint32_t delegable[HSPV_MAX_SOURCES / 32]; /* Bitmap: what `riscv,delegation` passes on. */
	uint32_t renamers; /* Bitmap of the partitions with a line whose carrier has another number.
			    */
	struct hspv_aia_entries entries[HSPV_MAX_PARTITIONS];
};

/* NULL unless the interrupt controller is an APLIC that could be read. */
static inline struct hspv_aia_planner *hspv_aia_planner(const struct hspv_planner *p)
{
	return (struct hspv_aia_planner *)(uintptr_t)p->plan->aia;
}

/* plan.c. The hart that entry @index of a controller's @list joins by @line, or NULL. */
struct hspv_hart *hspv_aia_hart_at(struct hspv_planner *p, const struct hspv_prop *list,
				   uint32_t index, uint32_t line);

/* plan_imsic.c. Reads both IMSICs into @a and the harts' contexts. False after an error. */
bool hspv_read_imsics(struct hspv_planner *p, struct hspv_aia_planner *a);
/* Sets @files to the interrupt files of the harts of @owner. */
void hspv_find_files(struct hspv_planner *p, uint8_t owner, struct hspv_set *files);
/* Writes @prop of the supervisor-level IMSIC. False if the board's value will do. */
bool hspv_write_imsic(struct hspv_writer *w, const struct hspv_prop *prop);

/* plan_sources.c. Once sources have owners: their modes, their domains, and the lines' carriers. */
void hspv_aia_plan_sources(struct hspv_planner *p);

/* plan_pmp.c. The first two take a partition's entries, and put them before its harts' others. */
void hspv_aia_spend(struct hspv_budget *b);
void hspv_aia_program_harts(struct hspv_planner *p);
const char *hspv_aia_describe(const struct hspv_plan *plan, const struct hspv_partition *partition,
			      struct hspv_range range);

#endif
