/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Creates the run-time state in the arena: the core's, and then each module's. The planner reserves
 * hspv_core_size() bytes for it, so the two functions must count alike.
 */
#include "core/module.h"

static size_t state_size(const struct hspv_plan *plan, const struct hspv_module_ops *ops)
{
	return ops->size ? (ops->size(plan) + 7) / 8 * 8 : 0;
}

/* A module with no state is always in use, unless the build has left it out. */
static bool is_used(const struct hspv_plan *plan, const struct hspv_module_ops *ops)
{
	return ops && (!ops->size || ops->size(plan));
}

size_t hspv_core_size(const struct hspv_plan *plan, const struct hspv_module_ops *const *ops,
		      size_t count)
{
	size_t size = sizeof(struct hspv_runtime) + plan->hart_count * sizeof(struct hspv_cpu) +
		      plan->partition_count * sizeof(struct hspv_guest) +
		      sizeof(struct hspv_module);

	hspv_for_each(each, ops, count)
		if (is_used(plan, *each))
			size += sizeof(struct hspv_module) + state_size(plan, *each);
	return size;
}

struct hspv_runtime *hspv_core_create(const struct hspv_plan *plan, const struct hspv_port *port,
				      struct hspv_arena *arena,
				      const struct hspv_module_ops *const *ops, size_t count)
{
	struct hspv_runtime *runtime = hspv_arena_alloc(arena, 1, sizeof(*runtime));
	struct hspv_cpu *cpus = hspv_arena_alloc(arena, plan->hart_count, sizeof(*cpus));
	struct hspv_guest *guests = hspv_arena_alloc(arena, plan->partition_count, sizeof(*guests));
	struct hspv_module *modules;
	size_t used = 0;

	hspv_for_each(each, ops, count)
		used += is_used(plan, *each);
	modules = hspv_arena_alloc(arena, used + 1, sizeof(*modules));
	if (arena->exhausted)
		return NULL;
	*runtime = (struct hspv_runtime){
		.plan = plan, .port = port, .cpus = cpus, .guests = guests, .modules = modules
	};
	for (uint8_t owner = 0; owner < plan->partition_count; owner++) {
		guests[owner].live = 1; /* Its boot hart. */
		guests[owner].image_size = hspv_range_size(plan->partitions[owner].image);
	}
	hspv_for_each(hart, plan->harts, plan->hart_count) {
		*cpus = (struct hspv_cpu){
			.runtime = runtime, .port = port, .plan = plan, .hart = hart
		};
		if (hart->owner != HSPV_NOBODY) {
			cpus->partition = &plan->partitions[hart->owner];
			cpus->guest = &guests[hart->owner];
			cpus->next = cpus->guest->cpus;
			cpus->guest->cpus = cpus;
		}
		cpus++;
	}
	hspv_for_each(each, ops, count)
		if (is_used(plan, *each))
			modules[runtime->module_count++] = (struct hspv_module){
				*each, hspv_arena_alloc(arena, 1, state_size(plan, *each))
			};
	if (arena->exhausted)
		return NULL;
	hspv_for_each_module(module, runtime, init)
		module->ops->init(runtime, module->state);
	return runtime;
}

void *hspv_module_state(const struct hspv_runtime *runtime, const struct hspv_module_ops *ops)
{
	const struct hspv_module *module = runtime->modules;

	while (module->ops && module->ops != ops)
		module++;
	return module->state;
}

struct hspv_cpu *hspv_runtime_cpu(struct hspv_runtime *runtime, uint64_t hart_id)
{
	hspv_for_each(cpu, runtime->cpus, runtime->plan->hart_count)
		if (cpu->hart->id == hart_id)
			return cpu;
	return NULL;
}
