/* SPDX-License-Identifier: BSD-2-Clause */
/* The encoder's entries, judged by the independent model. */
#include "planner/pmp/pmp.h"
#include "support/pmp_model.h"
#include "support/random_system.h"
#include "support/trees.h"

#define CELLS 64

struct layout {
	uint64_t base, granule;
	uint8_t rights[CELLS];
	struct hspv_span spans[CELLS];
	struct hspv_range gaps[CELLS];
	struct hspv_set empty;
	uint32_t count;
};

static void make_layout(struct layout *l, uint64_t seed)
{
	static const uint8_t kinds[] = { 0, 0, 0, HSPV_R, HSPV_RW, HSPV_RWX, HSPV_RWX };

	*l = (struct layout){ .granule = UINT64_C(4) << 5 * random_below(&seed, 3),
			      .empty = { .at = l->gaps } };
	l->base = l->granule * 16 * random_below(&seed, 5);
	for (uint32_t cell = 0, end; cell < CELLS; cell = end) {
		uint8_t rights = kinds[random_below(&seed, sizeof(kinds))];
		struct hspv_range range;

		end = cell + 1 + random_below(&seed, 12);
		end = HSPV_MIN(end, CELLS);
		range = (struct hspv_range){ l->base + cell * l->granule,
					     l->base + end * l->granule };
		if (rights)
			l->spans[l->count++] = (struct hspv_span){ range, rights };
		else if (!random_below(&seed, 3) && !hspv_set_find(&l->empty, range.base - 1))
			l->gaps[l->empty.count++] = range;
		while (cell < end)
			l->rights[cell++] = rights;
	}
}

static void random_layouts_are_exact(void **state)
{
	(void)state;
	for (unsigned long seed = 0; seed < 2 * random_case_count(1500); seed++) {
		struct hspv_pmp_entry entries[HSPV_MAX_PMP_ENTRIES];
		struct hspv_pmp_rules rules;
		struct pmp_model pmp;
		struct hspv_pmp_port port = pmp_model_port(&pmp);
		struct layout l;
		uint32_t used;

		make_layout(&l, seed);
		rules = (struct hspv_pmp_rules){ l.granule, l.base + CELLS * l.granule, &l.empty };
		used = hspv_pmp_encode(&rules, l.spans, l.count, entries, HSPV_MAX_PMP_ENTRIES);
		assert_true(used <= 2 * l.count);
		assert_int_equal(hspv_pmp_encode(&rules, l.spans, l.count, NULL, 0), used);
		/* They must not depend on the entry before them. */
		pmp = pmp_model_make(used + 1, l.granule);
		pmp.address[0] = seed;
		assert_true(hspv_pmp_apply(&port, 1, entries, used));
		for (uint64_t at = 0; at < 4 * CELLS * l.granule; at += l.granule) {
			uint64_t cell = (at - l.base) / l.granule;
			unsigned int wanted = cell < CELLS ? l.rights[cell] : 0;

			if (!hspv_set_find(&l.empty, at) && pmp_model_rights(&pmp, at) != wanted)
				fail_msg("seed %lu, address 0x%lx", seed, at);
		}
	}
}

static void ram_around_two_holes_takes_three_entries(void **state)
{
	const struct hspv_span spans[] = { { { 0x80100000, 0x90000000 }, HSPV_RWX },
					   { { 0x91000000, 0xc0000000 }, HSPV_RWX } };
	const struct hspv_set none = { 0 };
	const struct hspv_pmp_rules rules = { 4096, UINT64_C(1) << 40, &none };

	(void)state;
	assert_int_equal(hspv_pmp_encode(&rules, spans, 2, NULL, 0), 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_layouts_are_exact),
		cmocka_unit_test(ram_around_two_holes_takes_three_entries),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
