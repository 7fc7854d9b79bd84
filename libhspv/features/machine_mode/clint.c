/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An M-mode guest's CLINT: msip and mtimecmp for each of its own harts, and mtime to read. Other
 * harts' registers read as zero and ignore writes, as a HAL sets up every hart's. No store is
 * passed through to the device. Only a hart can change its own interrupts, so another one kicks it.
 */
#include "core/irq.h"
#include "features/machine_mode/machine.h"

/* A timer that a watchdog shares is set through that. */
HSPV_INLINE void set_timer(const struct hspv_machine_hart *hart, uint64_t time)
{
	if (hart->cpu->timer)
		hart->cpu->timer->set_guest_timer(hart->cpu, time);
	else
		hart->port.set_timer(hart->context, time);
}

/* If another hart stores meanwhile, its kick has this one look at the register again. */
void hspv_shortcut_store_to_clint(struct hspv_machine_shortcut *shortcut, uint64_t address,
				  uint64_t value)
{
	struct hspv_machine_hart *hart = (struct hspv_machine_hart *)shortcut;

	if (address == shortcut->msip) {
		atomic_store(&hart->msip, (unsigned int)value & 1);
		hart->cpu->port->set_pending(hart->context, HSPV_PENDING_SOFTWARE, value & 1);
	} else {
		atomic_store_explicit(&hart->mtimecmp, value, memory_order_relaxed);
		set_timer(hart, value);
	}
}

void hspv_follow_clint(struct hspv_cpu *cpu)
{
	struct hspv_machine_hart *hart = hspv_machine_hart(cpu);

	cpu->port->set_pending(hart->context, HSPV_PENDING_SOFTWARE, atomic_load(&hart->msip));
	if (atomic_exchange(&hart->timer_changed, 0))
		set_timer(hart, atomic_load(&hart->mtimecmp));
}

/* A hart that has yet to enter its guest reads its registers when it does. */
static enum hspv_access_result notify(struct hspv_cpu *cpu, const struct hspv_machine_hart *target)
{
	if (target->cpu == cpu)
		hspv_follow_clint(cpu);
	else if (atomic_load(&target->cpu->entered))
		cpu->port->kick(cpu->port->context, target->cpu->hart->id);
	return HSPV_ACCESS_DONE;
}

/* The guest's hart that has the register number @index, or NULL. */
static struct hspv_machine_hart *hart_at(const struct hspv_cpu *cpu, uint64_t index)
{
	struct hspv_machine *machine = cpu->guest->ops_state;

	hspv_for_each(hart, machine->harts, machine->hart_count)
		if (hart->cpu->hart->guest_id == cpu->partition->machine->first_id + index)
			return hart;
	return NULL;
}

static enum hspv_access_result access_msip(struct hspv_cpu *cpu, struct hspv_access *access)
{
	struct hspv_machine_hart *target = hart_at(cpu, access->offset / 4);

	if (access->width != 4)
		return HSPV_ACCESS_DENIED;
	if (!target)
		return hspv_mmio_ignore(cpu, access);
	if (!access->store) {
		access->value = atomic_load(&target->msip);
		return HSPV_ACCESS_DONE;
	}
	atomic_store(&target->msip, (unsigned int)access->value & 1);
	return notify(cpu, target);
}

/* The bits of a 64-bit register that an access to all or half of it concerns. */
static uint64_t bits_of(const struct hspv_access *access)
{
	return access->width == 8 ? UINT64_MAX : (uint64_t)UINT32_MAX << access->offset % 8 * 8;
}

static enum hspv_access_result read_part(struct hspv_access *access, uint64_t whole)
{
	access->value = (whole & bits_of(access)) >> access->offset % 8 * 8;
	return HSPV_ACCESS_DONE;
}

static enum hspv_access_result access_mtimecmp(struct hspv_cpu *cpu, struct hspv_access *access)
{
	struct hspv_machine_hart *target = hart_at(cpu, access->offset / 8);
	uint64_t time;

	if (access->width < 4)
		return HSPV_ACCESS_DENIED;
	if (!target)
		return hspv_mmio_ignore(cpu, access);
	time = atomic_load(&target->mtimecmp);
	if (!access->store)
		return read_part(access, time);
	atomic_store(&target->mtimecmp,
		     (time & ~bits_of(access)) | access->value << access->offset % 8 * 8);
	atomic_store(&target->timer_changed, 1);
	return notify(cpu, target);
}

/* All partitions share the time, so a store cannot be provided. */
static enum hspv_access_result access_mtime(struct hspv_cpu *cpu, struct hspv_access *access)
{
	hspv_machine_hart(cpu)->stored_time = access->store;
	return access->store || access->width < 4 ? HSPV_ACCESS_DENIED
						  : read_part(access, hspv_now(cpu));
}

void hspv_attach_clint(struct hspv_machine *machine)
{
	const struct hspv_cpu *cpu = machine->harts->cpu;
	const struct hspv_machine_mode *plan = cpu->partition->machine;
	struct hspv_range mtime = { plan->mtime, plan->mtime ? plan->mtime + 8 : 0 };

	machine->msip = (struct hspv_mmio){ .range = plan->msip, .handler = access_msip };
	machine->mtimecmp =
		(struct hspv_mmio){ .range = plan->mtimecmp, .handler = access_mtimecmp };
	machine->mtime = (struct hspv_mmio){ .range = mtime, .handler = access_mtime };
	hspv_mmio_attach(cpu->guest, &machine->msip);
	hspv_mmio_attach(cpu->guest, &machine->mtimecmp);
	hspv_mmio_attach(cpu->guest, &machine->mtime);
}
