/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Any sealed plan gets a verdict, and with one that is accepted the run time stays within its own
 * memory. An input is a tree and then a plan, whose hash is made right here, as a forger would.
 */
#include <hspv/runtime.h>
#include <libfdt.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>

#include "any_machine.h"
#include "base/cause.h"
#include "core/state.h"
#include "fuzz.h"
#include "support/sealing.h"

#define LW_A0_A1 0x0005a503U
#define SW_A0_A1 0x00a5a023U
#define FROM_SUPERVISOR (1UL << 11)

const char *const fuzz_goals[] = { "out of bounds", "inconsistent", "another machine",
				   "accepted",	    "running",	    NULL };

static _Alignas(8) uint8_t memory[1 << 20];

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed);
void *__real_hspv_arena_alloc(struct hspv_arena *arena, size_t count, size_t size);
void *__wrap_hspv_arena_alloc(struct hspv_arena *arena, size_t count, size_t size);

/* ASan knows nothing of the arena. This leaves a word that it guards after each allocation. */
void *__wrap_hspv_arena_alloc(struct hspv_arena *arena, size_t count, size_t size)
{
	bool is_guarded = arena->base == memory && arena->size - arena->used >= 8;
	uint8_t *block;

	arena->used += is_guarded ? 8 : 0;
	if (is_guarded && size && count <= (arena->size - arena->used) / size)
		ASAN_UNPOISON_MEMORY_REGION(memory + arena->used, (count * size + 7) / 8 * 8);
	block = __real_hspv_arena_alloc(arena, count, size);
	if (is_guarded && block)
		ASAN_POISON_MEMORY_REGION(block + count * size, -(count * size) % 8);
	return block;
}

static size_t tree_size(const uint8_t *data, size_t size)
{
	return size < sizeof(struct fdt_header) ? size : HSPV_MIN(size, fdt_totalsize(data));
}

/*
 * The seeds are trees alone, and their first change is to be sealed. After that most changes are to
 * the plan's values, which are its last part and the smallest.
 */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed)
{
	size_t tree = tree_size(data, size), tail = (size_t)64 << rand_r(&seed) % 6;
	const struct sealed_tree *sealed = NULL;
	int choice = rand_r(&seed) % 8;

	tail = HSPV_MIN(size - tree, tail);
	/* Only the low seven bits change, so that the numbers after this one stay in step. */
	if (tail && choice > 2) {
		data[size - 1 - (size_t)rand_r(&seed) % tail] ^= (uint8_t)(1 << rand_r(&seed) % 7);
		return size;
	}
	if (tail && choice)
		return size - tail + LLVMFuzzerMutate(data + size - tail, tail, room - size + tail);
	if (!tail)
		sealed = sealing_seal(&(struct hspv_input){ .tree = data, .tree_size = size });
	if (!sealed || sealed->size > room - size)
		return LLVMFuzzerMutate(data, size, room);
	memcpy(data + size, sealed->plan, sealed->size);
	return size + sealed->size;
}

static void diagnose(void *error, const struct hspv_diagnostic *diagnostic)
{
	char text[HSPV_DIAGNOSTIC_SIZE];

	hspv_diagnostic_format(diagnostic, text, sizeof(text));
	sealing_keep_error(error, diagnostic);
}

static void report_line(void *context, const char *text)
{
	*(size_t *)context += strlen(text);
}

/* The guest loads and stores at both ends of @range, and at each @step from its start. */
static void touch(struct hspv_cpu *cpu, struct hspv_range range, uint64_t step)
{
	for (unsigned int i = 0; i < 10 && hspv_is_running(cpu); i++) {
		uint64_t address = i < 2 ? range.end - 4 : range.base + (i / 2 - 1) * step;
		struct hspv_regs regs = { .x = { [10] = 1, [11] = address },
					  .pc = cpu->entry,
					  .status = FROM_SUPERVISOR };
		struct hspv_trap trap = { i % 2 ? HSPV_CAUSE_STORE_ACCESS : HSPV_CAUSE_LOAD_ACCESS,
					  address };

		if (cpu->guest->ops)
			trap.cause = i % 2 ? HSPV_CAUSE_STORE_PAGE : HSPV_CAUSE_LOAD_PAGE;
		any_machine_instruction = i % 2 ? SW_A0_A1 : LW_A0_A1;
		(void)hspv_hart_trap(cpu, &regs, 0, &trap);
	}
}

static void run_guest(struct hspv_cpu *cpu)
{
	const struct hspv_plan *plan = cpu->plan;
	struct hspv_entry entry;

	if (hspv_hart_enter(cpu, &entry) == HSPV_STOP)
		return;
	fuzz_reached("running");
	hspv_for_each(area, cpu->partition->areas, HSPV_MIN(cpu->partition->area_count, 16))
		touch(cpu, area->range, 0x1000);
	hspv_for_each(end, plan->ends, plan->end_count)
		touch(cpu, hspv_end_range(end), 4);
	touch(cpu, plan->plic.range, 0x1000);
	touch(cpu, plan->guard.page, 0x8000);
	touch(cpu, plan->cache.range, 0x200);
	if (hspv_hart_listens(cpu))
		(void)hspv_hart_interrupt(cpu);
	hspv_hart_fatal(cpu);
}

static void run(const struct hspv_plan *plan, struct hspv_arena *arena)
{
	struct hspv_runtime *runtime = hspv_runtime_create(plan, any_machine_reset(), arena);
	size_t reported = 0;

	hspv_plan_report(plan, report_line, &reported);
	require(reported);
	if (!runtime)
		return;
	if (setjmp(any_machine_tired))
		return;
	/* Only the DMA filters need to have been applied, for the guests to be tried. */
	if (!hspv_runtime_apply(runtime->cpus, &(struct hspv_input){ 0 }) && plan->filter_count)
		return;
	hspv_runtime_start(runtime->cpus);
	hspv_for_each(partition, plan->partitions, plan->partition_count)
		run_guest(&runtime->cpus[partition->boot_hart]);
}

void fuzz_one(struct input *in)
{
	size_t size = tree_size(in->data, in->size);
	struct sealed_tree sealed = { .plan = malloc(in->size - size + 1),
				      .size = in->size - size };
	char error[HSPV_DIAGNOSTIC_SIZE] = "";
	struct hspv_input input = { .tree = fenced_copy(&(struct input){ in->data, size }),
				    .tree_size = size,
				    .diagnose = diagnose,
				    .context = error };
	enum hspv_outcome outcome;
	struct hspv_arena arena;
	struct hspv_plan plan;

	require(sealed.plan);
	memcpy(sealed.plan, in->data + size, sealed.size);
	ASAN_POISON_MEMORY_REGION(sealed.plan + sealed.size, 1);
	sealing_rehash(&sealed);
	ASAN_POISON_MEMORY_REGION(memory, sizeof(memory));
	hspv_arena_init(&arena, memory, sizeof(memory));
	outcome = hspv_unseal(&(struct hspv_unsealer){ &plan, &input, &arena, &sealing_build },
			      (struct hspv_value){ sealed.plan, (uint32_t)sealed.size });
	free(sealed.plan); /* The plan must not refer to it. */
	require(outcome != HSPV_REFUSED || *error);
	if (outcome == HSPV_ACCEPTED) {
		fuzz_reached("accepted");
		run(&plan, &arena);
	} else if (strstr(error, "out of bounds")) {
		fuzz_reached("out of bounds");
	} else if (strstr(error, "inconsistent")) {
		fuzz_reached("inconsistent");
	} else if (strstr(error, "plan-mismatch")) {
		fuzz_reached("another machine");
	}
}
