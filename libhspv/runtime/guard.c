/* SPDX-License-Identifier: BSD-2-Clause */
/* The page of shared registers: a partition reads all of it, and writes only its devices' bits. */
#include "runtime/access.h"

/* Only the page's one owner writes after boot, so no other partition can come in between. */
static bool merge(const struct hspv_cpu *cpu, uint64_t offset, uint32_t mask, uint64_t value)
{
	uint64_t address = cpu->plan->guard.page.base + offset, old;

	return hspv_read(cpu, address, 4, &old) &&
	       hspv_write(cpu, address, 4, (old & ~(uint64_t)mask) | (value & mask));
}

bool hspv_guard_apply(const struct hspv_cpu *cpu)
{
	const struct hspv_guard *guard = &cpu->plan->guard;

	hspv_for_each(field, guard->fields, guard->field_count)
		if (field->preset && !merge(cpu, field->offset, field->mask, field->running))
			return false;
	return true;
}

enum hspv_access_result hspv_guard_access(const struct hspv_cpu *cpu, struct hspv_access *access)
{
	const struct hspv_guard *guard = &cpu->plan->guard;
	uint32_t own = 0;

	if (access->width != 4)
		return HSPV_ACCESS_DENIED;
	if (!access->store)
		return hspv_pass(cpu, guard->page.base, access);
	hspv_for_each(field, guard->fields, guard->field_count)
		if (field->offset == access->offset && field->owner == cpu->hart->owner)
			own |= field->mask;
	return !own || merge(cpu, access->offset, own, access->value) ? HSPV_ACCESS_DONE
								      : HSPV_ACCESS_BUS_ERROR;
}
