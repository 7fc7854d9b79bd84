/* SPDX-License-Identifier: BSD-2-Clause */
/* Tests the PLIC emulator on a host. Usage: test_plic BOARD.dtb, which is built from board.dts. */
#undef NDEBUG /* A release build must keep the assertions. */
#include <assert.h>
#include <hspv/runtime.h>
#include <stdio.h>

#define PLIC 0xc000000U
static uint32_t plic[0x400000 / 4]; /* The fake PLIC. Word n is the priority of source n. */
static uint64_t tree[1 << 10], memory[1 << 15];

static bool write_plic(void *context, uint64_t address, unsigned int width, uint64_t value)
{
	assert(width == 4 && address - PLIC < sizeof(plic));
	((uint32_t *)context)[(address - PLIC) / 4] = (uint32_t)value;
	return true;
}

static uint64_t fetch(void *context, uint64_t pc, uint32_t *instruction)
{
	(void)context, (void)pc;
	*instruction = 0x00b52023; /* Every trap here comes from sw a1, 0(a0). */
	return 0;
}

/* The PMP keeps guests out of these registers, so a store traps with cause 7, an access fault. */
static void guest_store(struct hspv_cpu *cpu, uint64_t address, uint32_t value)
{
	struct hspv_regs regs = { .x[10] = address,
				  .x[11] = value,
				  .status = 1 << 11 /* S-mode */ };
	struct hspv_trap trap = { .cause = 7, .value = address };

	assert(hspv_hart_access_fault(cpu, &regs, 0 /* satp: no paging */, &trap) == HSPV_RESUME);
}

int main(int argc, char **argv)
{
	const struct hspv_port port = { .context = plic, .write = write_plic, .fetch = fetch };
	struct hspv_input input = { .tree = tree, .pmp_entries = 16, .pmp_granule = 4 };
	FILE *board = argc == 2 ? fopen(argv[1], "rb") : NULL;
	struct hspv_arena arena;
	struct hspv_plan plan;

	assert(board);
	input.tree_size = fread(tree, 1, sizeof(tree), board);
	fclose(board);
	hspv_arena_init(&arena, memory, sizeof(memory));
	assert(hspv_plan_make(&plan, &input, &arena) == HSPV_ACCEPTED);
	struct hspv_runtime *runtime = hspv_runtime_create(&plan, &port, &arena);
	struct hspv_cpu *a = hspv_runtime_cpu(runtime, 0), *b = hspv_runtime_cpu(runtime, 1);

	guest_store(a, PLIC + 4 * 1, 5); /* Partition a sets the priority of its own source. */
	guest_store(b, PLIC + 4 * 1, 0); /* Partition b tries to silence that source. */
	assert(plic[1] == 5);
	guest_store(b, PLIC + 0x2180, ~0U); /* It enables all sources in its context, number 3. */
	assert(plic[0x2180 / 4] == 1 << 2); /* Only its own reaches the PLIC. */
	return 0;
}
