/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What the firmware learns only at boot. A tool reports the refusals that the tree foretells, and
 * says what it has assumed in place of the rest.
 */
#include "planner/review/review.h"

/*
 * OpenSBI stops unless its base is aligned to its read-only part's size, rounded up to a power of
 * 2.
 */
#define FULL_BUILD_ALIGNMENT 0x80000U
#define SMALL_BUILD_ALIGNMENT 0x40000U

void hspv_review_opensbi(struct hspv_planner *p)
{
	uint64_t base = p->plan->firmware.base;

	if (base % FULL_BUILD_ALIGNMENT)
		hspv_diagnose(p, base % SMALL_BUILD_ALIGNMENT ? HSPV_BAD_VALUE : HSPV_GUESSED,
			      p->config, "",
			      "OpenSBI runs only at a multiple of 512 KiB, or of 256 KiB if built "
			      "for size, and the firmware is at 0x%lx" HSPV_REMEDY
			      "load it at 0x%lx, and give the tool that as --firmware-base",
			      base, hspv_align_up(base, FULL_BUILD_ALIGNMENT));
}

static void check_pmp_is_known(struct hspv_planner *p)
{
	const struct hspv_soc *soc = p->plan->soc;
	bool entries = p->input->pmp_entries || hspv_prop(p->config, "hspv,pmp-entries") ||
		       (soc && soc->pmp_entries);
	bool granule = p->input->pmp_granule || hspv_prop(p->config, "hspv,pmp-granule") ||
		       (soc && soc->pmp_granule);
	const struct hspv_hart *hart = &p->plan->harts[p->plan->partitions->boot_hart];

	if ((!entries || !granule) && !p->input->hart_count && p->plan->hart_count)
		hspv_diagnose(p, HSPV_GUESSED, p->cpus, "",
			      "the PMP is not known, and is assumed to have %u entries and a "
			      "granule of %lu bytes; the firmware will measure it" HSPV_REMEDY
			      "give the tool --pmp-entries and --pmp-granule",
			      hart->pmp_available, p->plan->granule);
}

void hspv_review_assumptions(struct hspv_planner *p)
{
	const struct hspv_input *input = p->input;
	HSPV_TEXT(text, HSPV_DIAGNOSTIC_SIZE / 2);
	bool segments = false;

	if (!p->plan->granule)
		return; /* Planning stopped before the machine was measured. */
	if (!p->plan->soc)
		hspv_diagnose(p, HSPV_GUESSED, p->tree.root, "compatible",
			      "no table describes this SoC, so it is assumed to show no RAM at a "
			      "second address" HSPV_REMEDY
			      "check that in its manual, or give it a table");
	check_pmp_is_known(p);
	if (!input->firmware_base)
		hspv_text_add(&text, "the firmware is at 0x%lx (--firmware-base); ",
			      p->plan->firmware.base);
	if (!input->next_address_known)
		hspv_text_add(&text, "the next stage is at 0x%lx (--next-address); ",
			      p->next_address);
	if (!input->opensbi_release)
		hspv_text_add(&text, "OpenSBI is 1.8 (--opensbi); ");
	hspv_for_each(alias, p->aliases.at, p->aliases.count)
		segments = segments || alias->segment;
	if (segments && !hspv_prop(p->config, "hspv,dram-segments"))
		hspv_text_add(&text, "all DRAM windows start at one byte (hspv,dram-segments); ");
	if (p->plan->cache.usable)
		hspv_text_add(&text, "the cache has ways 0x%x to share out; ",
			      p->plan->cache.usable);
	hspv_diagnose(p, HSPV_ASSUMED, NULL, "",
		      "assumed: %sno feature is left out, and nothing is locked", text.at);
}
