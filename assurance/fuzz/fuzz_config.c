/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Any blob gets a verdict. If it is accepted, no hart's PMP opens a byte of another owner's, and
 * the plan can be sealed.
 */
#include <hspv/runtime.h>
#include <libfdt.h>
#include <sanitizer/asan_interface.h>

#include "fuzz.h"
#include "support/pmp_model.h"
#include "support/sealing.h"

const char *const fuzz_goals[] = { "accepted", "refused", "unreadable", "accepted with the AIA",
				   NULL };

static _Alignas(8) uint8_t memory[512 << 10];
static unsigned int errors;

void *__real_hspv_arena_alloc(struct hspv_arena *arena, size_t count, size_t size);
void *__wrap_hspv_arena_alloc(struct hspv_arena *arena, size_t count, size_t size);
int __real_fdt_create_with_flags(void *buffer, int size, uint32_t flags);
int __wrap_fdt_create_with_flags(void *buffer, int size, uint32_t flags);

/* ASan knows nothing of the arena, so these tell it how far that is in use. */
void *__wrap_hspv_arena_alloc(struct hspv_arena *arena, size_t count, size_t size)
{
	size_t left = arena->size - arena->used;

	if (size && count <= left / size)
		ASAN_UNPOISON_MEMORY_REGION(arena->base + arena->used, (count * size + 7) / 8 * 8);
	return __real_hspv_arena_alloc(arena, count, size);
}

int __wrap_fdt_create_with_flags(void *buffer, int size, uint32_t flags)
{
	ASAN_UNPOISON_MEMORY_REGION(buffer, (size_t)size);
	return __real_fdt_create_with_flags(buffer, size, flags);
}

static void diagnose(void *context, const struct hspv_diagnostic *diagnostic)
{
	char text[HSPV_DIAGNOSTIC_SIZE];

	(void)context;
	hspv_diagnostic_format(diagnostic, text, sizeof(text));
	require(*diagnostic->code && *text);
	errors += diagnostic->severity == HSPV_ERROR;
}

static void report_line(void *context, const char *text)
{
	*(size_t *)context += strlen(text);
}

static void check_closed(const struct pmp_model *pmp, struct hspv_range range)
{
	for (uint64_t at = range.base; at < range.end; at = pmp_model_next_edge(pmp, at))
		require(!pmp_model_rights(pmp, at));
}

/* An M-mode guest may read and run its own page tables and stubs, and nothing else there. */
static void check_firmware(const struct pmp_model *pmp, struct hspv_range firmware,
			   const struct hspv_machine_mode *machine)
{
	struct hspv_range own =
		machine ? machine->memory : (struct hspv_range){ firmware.end, firmware.end };

	require(hspv_range_contains(firmware, own));
	check_closed(pmp, (struct hspv_range){ firmware.base, own.base });
	check_closed(pmp, (struct hspv_range){ own.end, firmware.end });
	for (uint64_t at = own.base; at < own.end; at = pmp_model_next_edge(pmp, at))
		require(pmp_model_rights(pmp, at) == (HSPV_R | HSPV_X));
}

/* Of an APLIC a hart has at most its own IDC or the setipnum page, and no foreign hart's files. */
static void check_aia(const struct pmp_model *pmp, const struct hspv_plan *plan,
		      const struct hspv_hart *hart)
{
	const struct hspv_aia *aia = plan->aia;
	struct hspv_range domain = plan->plic.range;
	uint64_t own = domain.base + (aia->files ? 0x2000 : 0x4000 + 32U * hart->context);

	check_closed(pmp, (struct hspv_range){ aia->machine_domain, aia->machine_domain + 0x4000 });
	check_closed(pmp, (struct hspv_range){ domain.base, HSPV_MIN(own, domain.end) });
	check_closed(pmp, (struct hspv_range){ own + (aia->files ? 0x1000 : 32), domain.end });
	for (uint32_t i = 0; aia->files && i < plan->hart_count; i++)
		if (aia->files[i] && plan->harts[i].owner != hart->owner)
			check_closed(pmp, (struct hspv_range){ aia->files[i],
							       aia->files[i] + aia->file_size });
}

static void check_hart(const struct hspv_plan *plan, const struct hspv_hart *hart)
{
	struct pmp_model pmp = pmp_model_make(hart->pmp_first + hart->pmp_count, plan->granule);
	struct hspv_pmp_port port = pmp_model_port(&pmp);

	require(hart->owner < plan->partition_count && hart->pmp_count <= hart->pmp_available);
	require(hspv_pmp_apply(&port, hart->pmp_first, hart->pmp, hart->pmp_count));
	check_firmware(&pmp, plan->firmware, plan->partitions[hart->owner].machine);
	if (plan->aia)
		check_aia(&pmp, plan, hart);
	for (uint8_t owner = 0; owner < plan->partition_count; owner++) {
		const struct hspv_partition *other = &plan->partitions[owner];

		check_closed(&pmp, other->image);
		if (owner == hart->owner)
			continue;
		if (other->machine)
			check_closed(&pmp, other->machine->memory);
		if (other->paging)
			check_closed(&pmp, other->paging->trusted);
		hspv_for_each(area, other->areas, other->area_count)
			if (!area->shared && !hspv_range_overlaps(area->range, plan->guard.page))
				check_closed(&pmp, area->range);
	}
}

static void check_apart(const struct hspv_plan *plan, const struct hspv_partition *a,
			const struct hspv_partition *b)
{
	for (size_t i = 0; i < HSPV_COUNT(a->sources); i++)
		require(!(a->sources[i] & b->sources[i]));
	hspv_for_each(x, a->areas, a->area_count)
		hspv_for_each(y, b->areas, b->area_count)
			require(!hspv_range_overlaps(x->range, y->range) ||
				(x->shared && y->shared) ||
				(x->mediated && y->mediated &&
				 hspv_range_contains(plan->guard.page,
						     hspv_range_common(x->range, y->range))));
}

static void check_plan(const struct hspv_plan *plan)
{
	size_t reported = 0;

	hspv_for_each(partition, plan->partitions, plan->partition_count) {
		uint64_t end = 0;

		require(plan->harts[partition->boot_hart].owner == partition - plan->partitions);
		require(!fdt_check_full(partition->tree, partition->tree_size));
		hspv_for_each(area, partition->areas, partition->area_count) {
			require(area->range.base >= end && !hspv_range_empty(area->range));
			require(!hspv_range_overlaps(area->range, plan->firmware));
			require(!hspv_range_overlaps(area->range, plan->plic.range));
			end = area->range.end;
		}
		for (const struct hspv_partition *b = plan->partitions; b < partition; b++)
			check_apart(plan, partition, b);
	}
	hspv_for_each(hart, plan->harts, plan->hart_count)
		if (hart->owner != HSPV_NOBODY)
			check_hart(plan, hart);
	hspv_plan_report(plan, report_line, &reported);
	require(reported);
}

void fuzz_one(struct input *in)
{
	struct hspv_input input = { .tree = fenced_copy(in),
				    .tree_size = in->size,
				    .diagnose = diagnose };
	enum hspv_outcome outcome;
	struct hspv_arena arena;
	struct hspv_plan plan;

	errors = 0;
	ASAN_POISON_MEMORY_REGION(memory, sizeof(memory));
	/* Some lengths get an arena that runs out, each at another point. */
	hspv_arena_init(&arena, memory,
			in->size % 32 == 1 ? in->size * in->size % 0x2000 * 8 : sizeof(memory));
	outcome = (in->size % 3 ? hspv_plan_review : hspv_plan_make)(&plan, &input, &arena);
	require((errors != 0) == (outcome == HSPV_REFUSED || outcome == HSPV_UNREADABLE));
	/* The firmware peeks before it plans, and trusts the header's size. */
	if (in->size >= sizeof(struct fdt_header) && fdt_totalsize(input.tree) <= in->size) {
		bool configured = hspv_plan_peek(input.tree);

		if (outcome != HSPV_UNREADABLE && !arena.exhausted)
			require(configured || outcome != HSPV_ACCEPTED);
		require(!configured || outcome != HSPV_UNCONFIGURED);
	}
	if (outcome == HSPV_ACCEPTED) {
		const char *problem = in->size % 16 ? NULL : sealing_round_trip(&input, &plan);

		require(!problem || problem == sealing_uneditable);
		check_plan(&plan);
		fuzz_reached(plan.aia ? "accepted with the AIA" : "accepted");
	} else if (errors) {
		fuzz_reached(outcome == HSPV_REFUSED ? "refused" : "unreadable");
	}
}
