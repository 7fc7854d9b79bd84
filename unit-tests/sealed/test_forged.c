/* SPDX-License-Identifier: BSD-2-Clause */
/* A sealed plan that is damaged, or that is not as the tool would write it, is refused. */
#include <hspv/features.h>

#include "model/packed.h"
#include "sealed/plan_encode.h"
#include "support/aia_board.h"
#include "support/sealed_systems.h"
#include "support/sealing.h"

static struct planned result = { .arena_size = 1U << 20 };

static struct planned *plan_with(const char *change)
{
	static char source[SOURCE_SIZE];
	struct planned *t;

	source[0] = '\0';
	source_add(source, TWO_PARTITIONS "%s", change);
	t = trees_plan(source);
	assert_outcome(t, HSPV_ACCEPTED);
	return t;
}

static struct sealed_tree *seal(const char *change)
{
	struct sealed_tree *sealed = sealing_seal(&plan_with(change)->input);

	assert_non_null(sealed);
	return sealed;
}

static enum hspv_outcome decode(const struct sealed_tree *sealed)
{
	result.input = sealed->input;
	return trees_run(&result);
}

static void assert_refused(const struct sealed_tree *sealed, const char *code, const char *words)
{
	decode(sealed);
	assert_outcome(&result, HSPV_REFUSED);
	assert_finding(&result, code, "", "", words);
	assert_int_equal(result.count, 1);
	assert_int_equal(result.plan.partition_count, 0);
}

static void any_changed_byte_is_refused(void **state)
{
	struct sealed_tree *sealed = seal("");

	(void)state;
	assert_int_equal(decode(sealed), HSPV_ACCEPTED);
	for (size_t i = 0; i < sealed->size; i++) {
		sealed->plan[i] ^= (uint8_t)(1U << i % 8);
		assert_refused(sealed, "bad-plan", i < 4 ? "knows only 1" : "fails its hash");
		sealed->plan[i] ^= (uint8_t)(1U << i % 8);
	}
}

/* With only the core's section, no shorter plan is whole. */
static void a_plan_that_is_cut_short_is_refused_even_with_its_hash(void **state)
{
	static uint8_t whole[0x4000];
	const struct planned *t = plan_with("");
	struct sealed_tree *sealed = sealing_seal(&t->input);
	size_t size = sealed->size;

	(void)state;
	memcpy(whole, sealed->plan, size);
	for (size_t kept = 0; kept < size; kept++) {
		sealed = sealing_insert(t->input.tree, whole, kept);
		sealing_rehash(sealed);
		assert_refused(sealed, "bad-plan",
			       kept < HSPV_SEALED_HEADER ? "cut short" : "bounds");
	}
}

static void an_arena_of_any_size_holds_the_plan_or_is_refused(void **state)
{
	struct sealed_tree *sealed = seal(SEALED_MANAGED);
	size_t needed;

	(void)state;
	assert_int_equal(decode(sealed), HSPV_ACCEPTED);
	needed = result.arena_used;
	for (result.arena_size = 0; result.arena_size < needed; result.arena_size += 40)
		assert_refused(sealed, "firmware-size", "does not hold");
	result.arena_size = 1U << 20;
}

/* The pool's size takes two bytes here, and the pool follows. */
static uint8_t *pool_of(const struct sealed_tree *sealed, size_t *size)
{
	uint8_t *start = sealed->plan + HSPV_SEALED_HEADER;

	*size = start[0] % 128U + 128U * start[1];
	return start + 2;
}

static void a_pool_must_end_its_last_string(void **state)
{
	struct sealed_tree *sealed = seal("");
	size_t size;
	uint8_t *pool = pool_of(sealed, &size);

	(void)state;
	pool[size - 1] = 'x';
	sealing_rehash(sealed);
	assert_refused(sealed, "bad-plan", "bounds");
}

/* Each is a first piece for a tree: a copy from before the pool, and one from beyond the piece. */
static void a_packed_tree_copies_only_from_the_pool_before_it(void **state)
{
	static const uint8_t pieces[][HSPV_COPY_SIZE] = { { 0xff, 0xff, 0xff, 0 },
							  { 0xff, 1, 0, 0 } };

	(void)state;
	hspv_for_each(piece, pieces, HSPV_COUNT(pieces)) {
		struct sealed_tree *sealed = seal("");
		size_t size;
		uint8_t *pool = pool_of(sealed, &size),
			*at = memmem(pool, size, "\xd0\x0d\xfe\xed", 4);

		/* The tree's first copy is replaced, so that the pieces after it stay in step. */
		for (at--; !(*at & HSPV_PIECE_COPY);)
			at += 1 + hspv_piece_length(at);
		memcpy(at + 1, *piece + 1, HSPV_COPY_SIZE - 1);
		sealing_rehash(sealed);
		assert_refused(sealed, "bad-plan", "bounds");
	}
}

/* Gives the plan of @t the seal that the tool would, so that it can be changed and then encoded. */
static struct hspv_plan *open_plan(struct planned *t)
{
	static uint64_t memory[0x10000];
	struct sealed_tree *sealed = sealing_seal(&t->input);
	struct hspv_plan decoded;
	struct hspv_arena arena;

	hspv_arena_init(&arena, memory, sizeof(memory));
	assert_int_equal(hspv_plan_make(&decoded, &sealed->input, &arena), HSPV_ACCEPTED);
	t->plan.seal = decoded.seal;
	sealed = sealing_forge(t->input.tree, &t->plan);
	assert_int_equal(hspv_plan_make(&decoded, &sealed->input, &arena), HSPV_ACCEPTED);
	return &t->plan;
}

/* Each of these plans is accepted as it is, and refused with @words after the @edit of `plan`. */
#define FORGE_IN(system, edit, words)                                                              \
	do {                                                                                       \
		struct planned *original = (system);                                               \
		struct hspv_plan *plan = open_plan(original);                                      \
		struct hspv_partition *rt = &plan->partitions[RT];                                 \
                                                                                                   \
		(void)rt, (edit);                                                                  \
		assert_refused(sealing_forge(original->input.tree, plan), "bad-plan", words);      \
	} while (0)
#define FORGE(change, edit, words) FORGE_IN(plan_with(change), edit, words)
/* For what the plan has behind a pointer to const. */
#define EDIT(type, pointer) ((type *)(uintptr_t)(pointer))

static void every_index_and_owner_is_bounded(void **state)
{
	(void)state;
	FORGE("", plan->harts[1].owner = 2, "bounds");
	FORGE("", plan->harts[1].owner = HSPV_FIRMWARE, "bounds");
	FORGE("", plan->harts[1].pmp_available = 1, "bounds");
	FORGE("", plan->harts[1].pmp[0].config |= HSPV_PMP_LOCKED, "bounds");
	FORGE("", rt->boot_hart = 4, "bounds");
	FORGE("", plan->map[0].device = plan->devices + plan->device_count, "bounds");
	FORGE("", plan->plic.source_count = HSPV_MAX_SOURCES, "bounds");
	FORGE("", plan->map[0].range.end = HSPV_ADDRESS_LIMIT + 1, "bounds");
	FORGE(SEALED_NMI, rt->nmi_count = HSPV_MAX_NMIS + 1, "bounds");
	FORGE(SEALED_CHANNELS, EDIT(struct hspv_link_end, plan->ends)->owner = HSPV_NOBODY,
	      "bounds");
}

static void the_core_of_a_plan_must_be_consistent(void **state)
{
	(void)state;
	FORGE("", rt->boot_hart = 1, "section core");
	FORGE("", rt->areas[1].range.base = 0, "section core");
	FORGE("", rt->areas[1].range.base = plan->firmware.end - 1, "section core");
	FORGE("", rt->tree_slot.end = rt->tree_slot.base + 8, "section core");
	FORGE("", rt->tree_size -= 4, "section core");
	FORGE("", rt->seed_offset = rt->tree_size - 8, "section core");
	FORGE("", rt->initrd_offset = 4, "section core");
	FORGE("", plan->harts[3].pmp_first = 60, "section core");
	FORGE("", plan->harts[3].pmp_count = 0, "section core");
	FORGE("", plan->console.baud = 0, "section core");
	FORGE("", plan->console.shift = 40, "section core");
	FORGE("", plan->console.width = 3, "section core");
	FORGE("", plan->plic.range.end = plan->plic.range.base, "section core");
}

static void dma_filters_must_fit_their_drivers(void **state)
{
	(void)state;
#define MASTER(index) plan->filters->masters[index]
#define WINDOW(master, index) EDIT(struct hspv_dma_window, MASTER(master).windows)[index].range
	FORGE(SEALED_POLARFIRE, MASTER(0).id = 64, "section dma");
	FORGE(SEALED_POLARFIRE, MASTER(0).slots--, "section dma");
	FORGE(SEALED_POLARFIRE, plan->filters->master_count--, "section dma");
	FORGE(SEALED_IOMMU, MASTER(0).id = 1U << 24, "section iommu");
	FORGE(SEALED_IOMMU, MASTER(0).id = MASTER(1).id, "section iommu");
	FORGE(SEALED_IOMMU, MASTER(1).window_count = 0, "section iommu");
	FORGE(SEALED_IOMMU, WINDOW(1, 0).end -= 0x1000, "section iommu");
	FORGE(SEALED_IOMMU, WINDOW(2, 0).end--, "section iommu");
	FORGE(SEALED_IOMMU, WINDOW(2, 1).end = UINT64_C(1) << 42, "section iommu");
	FORGE(SEALED_IOMMU, WINDOW(2, 1).base = WINDOW(2, 0).base, "section iommu");
}

static void channels_and_the_control_page_must_be_whole(void **state)
{
	(void)state;
#define END(index) EDIT(struct hspv_link_end, plan->ends)[index]
	FORGE(SEALED_CHANNELS, plan->end_count--, "section channels");
	FORGE(SEALED_CHANNELS, END(1).kind = HSPV_CHANNEL_NETWORK, "section channels");
	FORGE(SEALED_CHANNELS, END(4).kind = END(5).kind = HSPV_CHANNEL_LINK, "section channels");
	FORGE(SEALED_CHANNELS, END(2).source = END(0).source, "section channels");
	FORGE(SEALED_MANAGED, rt->managed = 4, "section manager");
	FORGE(SEALED_MANAGED, plan->control.end += 0x1000, "section control");
	FORGE(SEALED_MANAGED, plan->control = (struct hspv_range){ 0 }, "section control");
}

static void page_tables_must_stay_in_their_memory(void **state)
{
	(void)state;
#define RANGES(member) EDIT(struct hspv_range, member)
#define MACHINE EDIT(struct hspv_machine_mode, rt->machine)
	FORGE(SEALED_PAGED, rt->paging->frame_count++, "section pager");
	FORGE(SEALED_PAGED, rt->paging->frame_count = 2, "section pager");
	FORGE(SEALED_PAGED, rt->paging->frames = rt->paging->hashes, "section pager");
	FORGE(SEALED_PAGED, rt->paging->hashes -= 0x1000, "section pager");
	FORGE(SEALED_PAGED, rt->paging->region.base -= 0x1000, "section pager");
	FORGE(SEALED_PAGED, RANGES(rt->paging->tables)->end--, "section pager");
	FORGE(SEALED_PAGED, *RANGES(rt->paging->pinned) = (struct hspv_range){ .end = 0x1000 },
	      "section pager");
	FORGE(SEALED_MACHINE_MODE, MACHINE->memory.base = plan->firmware.base,
	      "section machine_mode");
	FORGE(SEALED_MACHINE_MODE, MACHINE->memory.end = MACHINE->memory.base + 0x1000,
	      "section machine_mode");
	FORGE(SEALED_MACHINE_MODE, RANGES(MACHINE->tables)->end = 8, "section machine_mode");
	FORGE(SEALED_SLOTS, plan->harts[1].first_slot = plan->harts[1].pmp_count,
	      "section device_cache");
	FORGE(SEALED_SLOTS, plan->partitions[LINUX].block_count = 0, "section device_cache");
}

static struct planned *with_the_aia(enum aia_shape shape, const char *change)
{
	struct planned *t = aia_plan(shape, change);

	assert_outcome(t, HSPV_ACCEPTED);
	return t;
}

static void the_aia_must_have_every_source_that_is_used(void **state)
{
	(void)state;
	FORGE_IN(with_the_aia(SHAPE_MSI, SEALED_CHANNELS), rt->sources[31] = 1, "section aia");
	FORGE_IN(with_the_aia(SHAPE_DIRECT, SEALED_NMI SEALED_CHANNELS), rt->nmi_sources[0] = 1,
		 "section aia");
	FORGE_IN(with_the_aia(SHAPE_MSI, SEALED_IOMMU "&iommu { interrupts = <36 4>; };"),
		 plan->filters->source = 1, "section aia");
}

#if HSPV_HAS_BEARSSL
/* Any odd number with its top bit set passes for a modulus. */
static const char *keyed(void)
{
	static char source[SOURCE_SIZE];

	source[0] = '\0';
	source_add(source, SEALED_MANAGED "&rt { hspv,key = \"dev\"; };");
	source_add(source, "/ { signature { key-dev { rsa,modulus = [80%0508d01]; }; }; };", 0);
	return source;
}

static void a_key_must_be_whole_and_have_an_image_to_verify(void **state)
{
	(void)state;
	FORGE(keyed(), rt->image = (struct hspv_range){ 0 }, "section signatures");
	FORGE(keyed(), EDIT(struct hspv_key, rt->key)->size = 513, "section signatures");
	FORGE(keyed(), EDIT(struct hspv_key, rt->key)->name[HSPV_MAX_NAME] = 'x',
	      "section signatures");
}
#endif

static struct hspv_sealed_build build_without(const char *name)
{
	static const struct hspv_section *sections[32];
	struct hspv_sealed_build build = sealing_build;

	for (size_t i = 0; i < build.section_count; i++)
		sections[i] = build.sections[i] && strcmp(build.sections[i]->name, name) != 0
				      ? build.sections[i]
				      : NULL;
	build.sections = sections;
	return build;
}

/* The firmware is given a build without @section, or without the kinds of channel in @kinds. */
static void assert_left_out(const char *change, const char *section, unsigned int kinds,
			    const char *words)
{
	static uint64_t memory[0x10000];
	struct hspv_sealed_build build = build_without(section);
	struct sealed_tree *sealed = seal(change);
	char text[HSPV_DIAGNOSTIC_SIZE];
	struct hspv_arena arena;
	struct hspv_plan plan;

	build.channel_kinds &= ~kinds;
	build.socs = strcmp(section, "soc") != 0 ? build.socs : NULL;
	sealed->input.diagnose = sealing_keep_error;
	sealed->input.context = text;
	hspv_arena_init(&arena, memory, sizeof(memory));
	assert_int_equal(
		hspv_unseal(&(struct hspv_unsealer){ &plan, &sealed->input, &arena, &build },
			    (struct hspv_value){ sealed->plan, (uint32_t)sealed->size }),
		words ? HSPV_REFUSED : HSPV_ACCEPTED);
	if (words && (!strstr(text, words) || !strstr(text, "[not-supported]")))
		fail_msg("%s", text);
}

static void a_build_refuses_just_the_plans_that_need_what_it_lacks(void **state)
{
	static const char *const cases[][2] = {
		{ SEALED_POLARFIRE, "cache" },
		{ SEALED_NMI, "nmi" },
		{ SEALED_CHANNELS, "channels" },
		{ SEALED_MANAGED, "images" },
		{ SEALED_MANAGED, "manager" },
		{ SEALED_MANAGED, "watchdog" },
		{ SEALED_PAGED, "pager" },
		{ SEALED_MACHINE_MODE, "guest_harts" },
		{ SEALED_MACHINE_MODE, "machine_mode" },
	};

	(void)state;
	hspv_for_each(each, cases, HSPV_COUNT(cases)) {
		assert_left_out((*each)[0], (*each)[1], 0, (*each)[1]);
		assert_left_out("", (*each)[1], 0, NULL);
	}
#if HSPV_HAS_BEARSSL
	assert_left_out(keyed(), "signatures", 0, "needs signatures");
#endif
	assert_left_out(SEALED_IOMMU, "iommu", 0, "needs riscv,iommu");
	assert_left_out(SEALED_POLARFIRE, "soc", 0, "needs PolarFire");
	assert_left_out(SEALED_CHANNELS, "", 1U << HSPV_CHANNEL_NETWORK, "needs network");
	assert_left_out(SEALED_MANAGED, "seeds", 0, NULL);
}

/* As if a feature had added a member at the end of the plan, and no section for it. */
static void a_member_that_no_section_has_stops_the_sealing(void **state)
{
	static uint64_t memory[0x40000];
	struct hspv_sealed_build build = build_without("machine_mode");
	struct hspv_plan *plan = open_plan(plan_with(SEALED_MACHINE_MODE));
	struct hspv_arena arena;

	(void)state;
	hspv_arena_init(&arena, memory, sizeof(memory));
	assert_null(hspv_encode_plan(plan, &build, &arena).data);
	assert_false(arena.exhausted);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_changed_byte_is_refused),
		cmocka_unit_test(a_plan_that_is_cut_short_is_refused_even_with_its_hash),
		cmocka_unit_test(an_arena_of_any_size_holds_the_plan_or_is_refused),
		cmocka_unit_test(a_pool_must_end_its_last_string),
		cmocka_unit_test(a_packed_tree_copies_only_from_the_pool_before_it),
		cmocka_unit_test(every_index_and_owner_is_bounded),
		cmocka_unit_test(the_core_of_a_plan_must_be_consistent),
		cmocka_unit_test(dma_filters_must_fit_their_drivers),
		cmocka_unit_test(channels_and_the_control_page_must_be_whole),
		cmocka_unit_test(page_tables_must_stay_in_their_memory),
		cmocka_unit_test(the_aia_must_have_every_source_that_is_used),
#if HSPV_HAS_BEARSSL
		cmocka_unit_test(a_key_must_be_whole_and_have_an_image_to_verify),
#endif
		cmocka_unit_test(a_build_refuses_just_the_plans_that_need_what_it_lacks),
		cmocka_unit_test(a_member_that_no_section_has_stops_the_sealing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
