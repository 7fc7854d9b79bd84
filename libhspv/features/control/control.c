/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The control page of hspv/control.h: who may reach which block, the registers that can be read,
 * and the software NMI that a watchdog or a manager sends.
 */
#include "features/control/control.h"

#include "core/console.h"
#include "core/hints.h"

/* The register at @offset in a partition's block. The caller holds that partition's lock. */
static uint64_t status(const struct hspv_partition *partition, struct hspv_guest *guest,
		       struct hspv_control_block *block, uint64_t offset)
{
	switch (offset) {
	case HSPV_CONTROL_STATE:
		return atomic_load(&guest->state);
	case HSPV_CONTROL_STARTS:
		return guest->starts;
	case HSPV_CONTROL_FAULTS:
		return guest->faults;
	case HSPV_CONTROL_LAST_FAULT:
		return guest->last_fault;
	case HSPV_CONTROL_FAULT_ADDRESS:
		return guest->fault_address;
	case HSPV_CONTROL_DENIED:
		return atomic_load(&guest->denied);
	case HSPV_CONTROL_IGNORED:
		return atomic_load(&guest->ignored);
	case HSPV_CONTROL_IMAGE_ROOM:
		return hspv_range_size(partition->image);
	case HSPV_CONTROL_IMAGE_SIZE:
		return guest->image_size;
	case HSPV_CONTROL_NMIS:
		return atomic_load(&block->nmis);
	case HSPV_CONTROL_NMI_PC:
		return atomic_load(&block->nmi_pc);
	default:
		return 0;
	}
}

/* The one check of the page's rules. The handlers of stores rely on it. */
static enum hspv_access_result access_page(struct hspv_cpu *cpu, struct hspv_access *access)
{
	struct hspv_control *control = access->state;
	uint64_t target = access->offset / HSPV_CONTROL_STRIDE;
	bool own = target == cpu->hart->owner, managed = cpu->partition->managed >> target & 1;
	hspv_mmio_handler *store = own ? control->store_own : control->store_managed;
	struct hspv_guest *guest;

	if (access->width != 8 || !hspv_has_control_page(cpu->partition) || !(own || managed))
		return HSPV_ACCESS_DENIED;
	if (!own && access->offset % HSPV_CONTROL_STRIDE >= HSPV_CONTROL_HARTS && control->inspect)
		return control->inspect(cpu, access);
	if (access->store)
		return store ? store(cpu, access) : HSPV_ACCESS_DENIED;
	guest = &cpu->runtime->guests[target];
	hspv_lock(&guest->lock);
	access->value = status(&cpu->plan->partitions[target], guest, &control->blocks[target],
			       access->offset % HSPV_CONTROL_STRIDE);
	hspv_unlock(&guest->lock);
	return HSPV_ACCESS_DONE;
}

void hspv_control_send_nmi(struct hspv_cpu *cpu, const struct hspv_guest *guest,
			   unsigned int request)
{
	hspv_for_each(target, cpu->runtime->cpus, cpu->plan->hart_count) {
		if (target->guest != guest || !atomic_load(&target->entered))
			continue;
		atomic_fetch_or(&target->requests, request);
		cpu->port->kick(cpu->port->context, target->hart->id);
	}
}

/*
 * Runs on a hart that hspv_control_send_nmi() has kicked, as only that hart knows its guest's @pc.
 */
bool hspv_hart_take_nmi(struct hspv_cpu *cpu, uint64_t pc)
{
	unsigned int requests = atomic_exchange(&cpu->requests, 0);
	struct hspv_control *control;

	if ((requests & HSPV_NMI_LOG) && hspv_log_allowed(cpu))
		hspv_log(cpu, "hart %lu was at pc 0x%lx", cpu->hart->id, pc);
	if (requests & HSPV_NMI_LOG)
		hspv_hints_look(cpu, pc);
	if (!(requests & HSPV_NMI_RAISE))
		return false;
	control = hspv_module_state(cpu->runtime, &hspv_control_module);
	atomic_store(&control->blocks[cpu->hart->owner].nmi_pc, pc);
	atomic_fetch_add(&control->blocks[cpu->hart->owner].nmis, 1);
	cpu->port->raise_event(cpu->port->context, HSPV_EVENT_SOFTWARE);
	return true;
}

static size_t size(const struct hspv_plan *plan)
{
	size_t blocks = plan->partition_count * sizeof(struct hspv_control_block);

	return hspv_range_empty(plan->control) ? 0 : sizeof(struct hspv_control) + blocks;
}

static void init(struct hspv_runtime *runtime, void *state)
{
	hspv_mmio_attach_all(runtime, state, runtime->plan->control, access_page);
	runtime->serve_requests = hspv_hart_take_nmi;
}

const struct hspv_module_ops hspv_control_module = { .size = size, .init = init };
