/* SPDX-License-Identifier: BSD-2-Clause */
/* A small user of libhspv: plans the system tree on standard input, and names its partitions. */
#include <hspv/plan.h>
#include <stdio.h>

static uint64_t tree[1 << 17], memory[1 << 17];

int main(void)
{
	struct hspv_input input = { .tree = tree,
				    .tree_size = fread(tree, 1, sizeof(tree), stdin) };
	struct hspv_arena arena;
	struct hspv_plan plan;

	hspv_arena_init(&arena, memory, sizeof(memory));
	if (hspv_plan_make(&plan, &input, &arena) != HSPV_ACCEPTED)
		return 1;
	for (unsigned int i = 0; i < plan.partition_count; i++)
		puts(plan.partitions[i].name);
	return 0;
}
