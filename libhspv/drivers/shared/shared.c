/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Mediates a shared controller: a partition that has it reads all of it, and writes only the bits
 * of its own devices. See shared.h.
 */
#include "drivers/shared/shared.h"

#include "core/module.h"

bool hspv_shared_write_bits(const struct hspv_cpu *cpu, uint64_t address, uint32_t mask,
			    uint64_t value)
{
	uint64_t old;

	return hspv_read(cpu, address, 4, &old) &&
	       hspv_write(cpu, address, 4, (old & ~(uint64_t)mask) | (value & mask));
}

enum hspv_access_result hspv_shared_store(const struct hspv_cpu *cpu,
					  const struct hspv_access *access, uint32_t mask)
{
	return !mask || hspv_shared_write_bits(cpu, access->address, mask, access->value)
		       ? HSPV_ACCESS_DONE
		       : HSPV_ACCESS_BUS_ERROR;
}

/* Performs an access that the partition has the right to make, but for a store's foreign bits. */
static enum hspv_access_result filter(struct hspv_cpu *cpu, struct hspv_access *access)
{
	const struct hspv_shared_ops *driver = cpu->plan->shared;
	uint32_t own = 0;

	/* Only a controller with a driver takes loads of other widths. */
	if (access->width != 4 && (access->store || !driver))
		return HSPV_ACCESS_DENIED;
	if (!access->store)
		return hspv_mmio_pass(cpu, access);
	if (driver)
		return driver->store(cpu, access);
	hspv_for_each(field, cpu->plan->guard.fields, cpu->plan->guard.field_count)
		if (field->offset == access->offset && field->owner == cpu->hart->owner)
			own |= field->mask;
	return hspv_shared_store(cpu, access, own);
}

static enum hspv_access_result access_page(struct hspv_cpu *cpu, struct hspv_access *access)
{
	return hspv_mmio_mediate(cpu, access, filter);
}

/* The stub stands in for registers only where the partition does not have the real ones. */
static enum hspv_access_result access_stub(struct hspv_cpu *cpu, struct hspv_access *access)
{
	return hspv_partition_area(cpu->partition, access->address)
		       ? hspv_mmio_mediate(cpu, access, hspv_mmio_pass)
		       : cpu->plan->shared->access_stub(cpu, access);
}

static size_t size(const struct hspv_plan *plan)
{
	return plan->shared || !hspv_range_empty(plan->guard.page) ? 2 * sizeof(struct hspv_mmio)
								   : 0;
}

static void init(struct hspv_runtime *runtime, void *state)
{
	const struct hspv_plan *plan = runtime->plan;
	struct hspv_mmio *devices = state;

	hspv_mmio_attach_all(runtime, &devices[0], plan->guard.page, access_page);
	if (plan->shared && plan->shared->access_stub)
		hspv_mmio_attach_all(runtime, &devices[1], plan->shared->stub, access_stub);
}

/* Turns on the devices whose owners cannot reach the controller to do so themselves. */
static bool apply(struct hspv_cpu *cpu, void *state, const struct hspv_input *input)
{
	const struct hspv_plan *plan = cpu->plan;
	bool applied = !plan->shared || !plan->shared->apply || plan->shared->apply(cpu);

	(void)state;
	hspv_for_each(field, plan->guard.fields, plan->guard.field_count)
		if (field->preset &&
		    !hspv_shared_write_bits(cpu, plan->guard.page.base + field->offset, field->mask,
					    field->running))
			applied = false;
	return applied ||
	       hspv_apply_failed(input, "the clock controller", "a gate or reset", false);
}

const struct hspv_module_ops hspv_shared_module = { .size = size, .init = init, .apply = apply };
