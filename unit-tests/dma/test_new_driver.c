/* SPDX-License-Identifier: BSD-2-Clause */
/* A DMA filter's driver needs only its module: the planner has no list of such filters. */
#include "support/trees.h"

#include "planner/stages.h"

#define FILTER_BASE 0x10030000

extern const struct hspv_plan_ops hspv_plic_plan, hspv_dma_plan;

static const struct hspv_dma_driver driver = { .name = "the filter",
					       .compatible = "acme,filter",
					       .granule = 4096,
					       .limit = HSPV_ADDRESS_LIMIT };

static size_t no_state(const struct hspv_plan *plan)
{
	(void)plan;
	return 0;
}

static void its_filter_is_the_firmwares_and_confines_its_master(void **state)
{
	static const struct hspv_plan_ops module = { .dma_driver = &driver };
	static const struct hspv_plan_ops *const modules[] = { &hspv_plic_plan, &module,
							       &hspv_dma_plan };
	static const char *const left_out[] = { "", "", "" };
	static const struct hspv_build build = { modules, 3, left_out, NULL, true, no_state };
	static uint64_t memory[0x8000];
	struct planned *t =
		trees_compile(CONTEXTS_MONITOR, TWO_PARTITIONS
			      "&{/soc} { filter: filter@10030000 { compatible = \"acme,filter\";"
			      "reg = <0x10030000 0x1000>; interrupts = <20>; #iommu-cells = <1>; "
			      "}; }; &uart1 { iommus = <&filter 5>; };");
	struct hspv_arena arena;
	struct hspv_planner planner = {
		.plan = &t->plan, .input = &t->input, .build = &build, .arena = &arena
	};

	(void)state;
	hspv_arena_init(&arena, memory, sizeof(memory));
	assert_int_equal(hspv_plan_run(&planner), HSPV_ACCEPTED);
	assert_int_equal(hspv_owner_of(&t->plan, FILTER_BASE), HSPV_FIRMWARE);
	assert_int_equal(t->plan.filter_count, 1);
	assert_ptr_equal(t->plan.filters->driver, &driver);
	assert_int_equal(t->plan.filters->masters->owner, RT);
	assert_int_equal(t->plan.filters->masters->windows->range.base, 0x90000000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(its_filter_is_the_firmwares_and_confines_its_master),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
