/* SPDX-License-Identifier: BSD-2-Clause */
/* Sets up the run-time state. */
#include "runtime/state.h"

size_t hspv_runtime_size(const struct hspv_plan *plan)
{
	return sizeof(struct hspv_runtime) + plan->hart_count * sizeof(struct hspv_cpu) +
	       plan->partition_count * sizeof(struct hspv_guest);
}

struct hspv_runtime *hspv_runtime_create(const struct hspv_plan *plan, const struct hspv_port *port,
					 struct hspv_arena *arena)
{
	struct hspv_runtime *runtime = hspv_arena_alloc(arena, 1, sizeof(*runtime));
	struct hspv_cpu *cpus = hspv_arena_alloc(arena, plan->hart_count, sizeof(*cpus));
	struct hspv_guest *guests = hspv_arena_alloc(arena, plan->partition_count, sizeof(*guests));

	if (arena->exhausted)
		return NULL;
	runtime->plan = plan;
	runtime->cpus = cpus;
	runtime->guests = guests;
	for (uint32_t i = 0; i < plan->hart_count; i++) {
		uint8_t owner = plan->harts[i].owner;

		cpus[i].runtime = runtime;
		cpus[i].port = port;
		cpus[i].plan = plan;
		cpus[i].hart = &plan->harts[i];
		if (owner != HSPV_NOBODY) {
			cpus[i].partition = &plan->partitions[owner];
			cpus[i].guest = &guests[owner];
		}
	}
	return runtime;
}

struct hspv_cpu *hspv_runtime_cpu(struct hspv_runtime *runtime, uint64_t hart_id)
{
	hspv_for_each(cpu, runtime->cpus, runtime->plan->hart_count)
		if (cpu->hart->id == hart_id)
			return cpu;
	return NULL;
}
