/* SPDX-License-Identifier: BSD-2-Clause */
/* The arena, sets, sorting and text. */
#include <string.h>

#include "base/set.h"
#include "base/text.h"
#include "support/random_system.h"
#include "support/trees.h"

static void the_arena_zeroes_aligns_and_runs_out(void **state)
{
	uint64_t memory[3] = { 1, 2, 3 };
	struct hspv_arena arena;

	(void)state;
	hspv_arena_init(&arena, memory, sizeof(memory) - 1);
	assert_ptr_equal(hspv_arena_alloc(&arena, 1, 1), &memory[0]);
	assert_ptr_equal(hspv_arena_alloc(&arena, 2, 4), &memory[1]);
	assert_false(memory[0] || memory[1] || arena.exhausted);
	assert_null(hspv_arena_alloc(&arena, 1, 1));
	assert_true(arena.exhausted);
	hspv_arena_init(&arena, memory, sizeof(memory));
	assert_null(hspv_arena_alloc(&arena, SIZE_MAX / 2 + 1, 2));
}

static void a_set_behaves_like_a_bitmap(void **state)
{
	uint64_t memory[256], bitmap = 0, seed = 0;
	struct hspv_set set = { 0 };
	struct hspv_arena arena;

	(void)state;
	hspv_arena_init(&arena, memory, sizeof(memory));
	for (int step = 0; step < 20000; step++) {
		uint32_t base = random_below(&seed, 52), size = random_below(&seed, 12);
		uint64_t bits = ((UINT64_C(1) << size) - 1) << base;
		struct hspv_range range = { base, base + size };

		assert_int_equal(hspv_set_contains(&set, range), (bitmap & bits) == bits);
		assert_int_equal(hspv_set_overlaps(&set, range), (bitmap & bits) != 0);
		if (random_below(&seed, 2)) {
			hspv_set_add(&arena, &set, range);
			bitmap |= bits;
		} else {
			hspv_set_remove(&arena, &set, range);
			bitmap &= ~bits;
		}
		assert_int_equal(set.count, __builtin_popcountll(bitmap & ~(bitmap << 1)));
	}
}

static void sorting_keeps_elements_whole(void **state)
{
	struct hspv_range items[40];
	uint64_t seed = 0;

	(void)state;
	for (uint32_t count = 0; count <= HSPV_COUNT(items); count++) {
		for (uint32_t i = 0; i < count; i++) {
			uint32_t other = random_below(&seed, i + 1);

			items[i] = (struct hspv_range){ 0 };
			items[i] = items[other];
			items[other] = (struct hspv_range){ i, i + 100 };
		}
		hspv_sort(items, count, sizeof(*items));
		for (uint32_t i = 0; i < count; i++) {
			assert_int_equal(items[i].end, i + 100);
			assert_int_equal(hspv_rank(items, count, sizeof(*items), i), i + 1);
		}
	}
}

static void text_is_formatted_cut_and_compared(void **state)
{
	char buffer[32];
	struct hspv_text text = hspv_text_over(buffer, sizeof(buffer));

	(void)state;
	hspv_text_add(&text, "%lu %x %u %s", UINT64_MAX, 0xabU, 0U, "too long");
	assert_string_equal(buffer, "18446744073709551615 ab 0 too l");
	assert_true(hspv_matches("vdd-supply", "clocks *-supply"));
	assert_false(hspv_matches("clock", "clocks *-supply"));
	assert_false(hspv_matches("aba", "ab*ba"));
	assert_int_equal(hspv_distance("kitten", "sitting"), 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_arena_zeroes_aligns_and_runs_out),
		cmocka_unit_test(a_set_behaves_like_a_bitmap),
		cmocka_unit_test(sorting_keeps_elements_whole),
		cmocka_unit_test(text_is_formatted_cut_and_compared),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
