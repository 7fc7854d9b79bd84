/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the emulated or mediated device that answers a trapped access. Each partition has a list of
 * devices, in which the first match wins. The lists are made at boot and only read afterwards.
 */
#include "core/mmio.h"

void hspv_mmio_attach(struct hspv_guest *guest, struct hspv_mmio *device)
{
	device->next = guest->devices;
	guest->devices = device;
}

/* All partitions' lists end in the same tail, so a device that they all have is stored once. */
void hspv_mmio_attach_all(struct hspv_runtime *runtime, struct hspv_mmio *device,
			  struct hspv_range range, hspv_mmio_handler *handler)
{
	*device = (struct hspv_mmio){ range, handler, device, NULL };
	hspv_for_each(guest, runtime->guests, runtime->plan->partition_count) {
		struct hspv_mmio **end = &guest->devices;

		while (*end && *end != device)
			end = &(*end)->next;
		*end = device;
	}
}

enum hspv_access_result hspv_mmio_pass(struct hspv_cpu *cpu, struct hspv_access *access)
{
	bool done = access->store ? hspv_write(cpu, access->address, access->width, access->value)
				  : hspv_read(cpu, access->address, access->width, &access->value);

	return done ? HSPV_ACCESS_DONE : HSPV_ACCESS_BUS_ERROR;
}

enum hspv_access_result hspv_mmio_mediate(struct hspv_cpu *cpu, struct hspv_access *access,
					  hspv_mmio_handler *perform)
{
	const struct hspv_area *area = hspv_partition_area(cpu->partition, access->address);

	if (!area || access->width > area->range.end - access->address ||
	    !(area->rights & (access->store ? HSPV_W : HSPV_R)))
		return HSPV_ACCESS_DENIED;
	/* The PMP allows a direct area, so the bus refused. A retry could repeat a side effect. */
	if (!area->mediated)
		return HSPV_ACCESS_BUS_ERROR;
	return perform(cpu, access);
}

/* Flattened, so that the dispatch needs no frame and the mediation only one. */
HSPV_APART __attribute__((flatten)) enum hspv_access_result
mediate_plainly(struct hspv_cpu *cpu, struct hspv_access *access)
{
	return hspv_mmio_mediate(cpu, access, hspv_mmio_pass);
}

enum hspv_access_result hspv_mmio_dispatch(struct hspv_cpu *cpu, struct hspv_access *access)
{
	if (access->address & (access->width - 1))
		return HSPV_ACCESS_DENIED;
	for (const struct hspv_mmio *device = cpu->guest->devices; device; device = device->next) {
		if (hspv_range_has(device->range, access->address)) {
			access->offset = access->address - device->range.base;
			access->state = device->state;
			return device->handler(cpu, access);
		}
	}
	return mediate_plainly(cpu, access);
}
