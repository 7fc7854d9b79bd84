/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Access faults. The PMP refuses a guest's access to an emulated or mediated device just as it does
 * one to foreign memory, and the trap reports only a virtual address. So this file fetches and
 * decodes the instruction, walks the guest's page tables, and has the access emulated or hands the
 * fault back to the guest. Another hart may change the code or the tables meanwhile, so every check
 * is made on the physical address that comes out.
 */
#include "base/cause.h"
#include "core/console.h"
#include "core/decode.h"
#include "core/mmio.h"
#include "core/virq.h"
#include "core/walk.h"

/*
 * The window that holds @address, of a device that the partition does not own. NULL where there is
 * none, where the address is also memory, and in the PLIC, of which every partition has a part.
 */
static const struct hspv_area *foreign_device(const struct hspv_cpu *cpu, uint64_t address)
{
	const struct hspv_area *found = NULL;

	if (hspv_range_has(cpu->plan->plic.range, address))
		return NULL;
	hspv_for_each(area, cpu->plan->map, cpu->plan->map_count) {
		if (!hspv_range_has(area->range, address))
			continue;
		if (area->kind == HSPV_AREA_RAM || area->owner == cpu->hart->owner)
			return NULL;
		if (area->device || area->owner == HSPV_FIRMWARE)
			found = area;
	}
	return found;
}

/*
 * For hspv,blank-foreign-devices: a foreign device's registers read as zero and ignore writes. The
 * device sees no access.
 */
HSPV_APART enum hspv_access_result blank(struct hspv_cpu *cpu, uint64_t pc,
					 struct hspv_access *access)
{
	uint64_t address = access->address;
	const struct hspv_area *area = foreign_device(cpu, address);

	if (!area || access->width > area->range.end - address)
		return HSPV_ACCESS_DENIED;
	(void)hspv_mmio_ignore(cpu, access);
	if (access->store && hspv_log_allowed(cpu))
		hspv_log(cpu, "ignored store at pc 0x%lx, address 0x%lx, in %s", pc, address,
			 area->name);
	return HSPV_ACCESS_DONE;
}

/*
 * Performs @instruction at the address in @access, fills the rest of that in, and steps over it.
 * Register 0 is always zero.
 */
HSPV_INLINE enum hspv_access_result emulate(struct hspv_cpu *cpu, struct hspv_regs *regs,
					    const struct hspv_instruction *instruction, bool store,
					    struct hspv_access *access)
{
	uint64_t sign = UINT64_C(1) << (8 * instruction->width - 1);
	uint64_t *data = &regs->x[instruction->data];
	uint64_t extended = instruction->sign_extend ? sign : 0;
	enum hspv_access_result result;

	access->width = instruction->width;
	access->store = store;
	access->value = store && data != regs->x ? *data & (2 * sign - 1) : 0;
	result = hspv_mmio_dispatch(cpu, access);
	if (result == HSPV_ACCESS_DENIED && cpu->partition->blanks_foreign_devices)
		result = blank(cpu, regs->pc, access);
	if (result != HSPV_ACCESS_DONE)
		return result;
	if (!store && data != regs->x)
		*data = (access->value ^ extended) - extended;
	regs->pc += instruction->length;
	return HSPV_ACCESS_DONE;
}

/*
 * Suggests a cause, once in each start. A guest that follows its own device tree touches nothing
 * foreign, so this one was probably given another tree.
 */
static void log_hint(struct hspv_cpu *cpu, uint64_t address, unsigned int owner)
{
	uint32_t start = cpu->guest->starts;
	const char *hint = NULL;

	if (foreign_device(cpu, address))
		hint = cpu->partition->blanks_foreign_devices
			       ? NULL
			       : "a foreign device: use its own tree, or set "
				 "hspv,blank-foreign-devices";
	else if (owner != cpu->hart->owner && owner != HSPV_NOBODY &&
		 !hspv_range_has(cpu->plan->plic.range, address))
		hint = "foreign memory: use its own tree, or copy that one's /reserved-memory";
	if (hint && atomic_exchange(&cpu->guest->hinted, start) != start)
		hspv_log(cpu, "its device tree probably lists %s", hint);
}

static void log_denial(struct hspv_cpu *cpu, unsigned int right, uint64_t pc, uint64_t address,
		       bool physical)
{
	const char *what = right == HSPV_X ? "fetch" : right == HSPV_W ? "store" : "load";
	unsigned int owner;

	atomic_fetch_add_explicit(&cpu->guest->denied, 1, memory_order_relaxed);
	if (!hspv_log_allowed(cpu))
		return;
	if (!physical) {
		hspv_log(cpu, "denied %s at pc 0x%lx, virtual address 0x%lx", what, pc, address);
		return;
	}
	owner = hspv_owner_of(cpu->plan, hspv_physical_address(cpu->partition, address));
	hspv_log(cpu, "denied %s at pc 0x%lx, address 0x%lx, owner %s", what, pc, address,
		 hspv_owner_name(cpu->plan, owner));
	log_hint(cpu, address, owner);
}

/*
 * A core need not report the faulting address in mtval, so it is computed from the instruction.
 * With pointer masking the computed one has a tag in its top 16 bits, which the core has removed
 * from the @reported one.
 */
static uint64_t address_of(const struct hspv_regs *regs, const struct hspv_instruction *instruction,
			   uint64_t reported)
{
	uint64_t address = (instruction->base ? regs->x[instruction->base] : 0) +
			   (uint64_t)(int64_t)instruction->offset;

	return reported && !((reported ^ address) << 16) ? reported : address;
}

enum hspv_verdict hspv_hart_access_fault(struct hspv_cpu *cpu, struct hspv_regs *regs,
					 uint64_t satp, struct hspv_trap *trap)
{
	bool store = trap->cause == HSPV_CAUSE_STORE_ACCESS, decoded = false;
	unsigned int right = trap->cause == HSPV_CAUSE_FETCH_ACCESS ? HSPV_X
			     : store				    ? HSPV_W
								    : HSPV_R;
	enum hspv_access_result result = HSPV_ACCESS_DENIED;
	enum hspv_walk_result walked = HSPV_WALK_UNMAPPED;
	uint64_t address = trap->value, physical = 0;
	struct hspv_instruction instruction = { 0 };
	uint32_t bits = 0;

	/* If a feature takes the guest's exceptions, satp is that feature's and not the guest's. */
	if (cpu->guest->ops)
		satp = 0;
	/* A virtual machine inside the partition would need a second stage of translation. */
	if (!(regs->status & HSPV_STATUS_MPV)) {
		uint64_t cause = right == HSPV_X
					 ? HSPV_CAUSE_FETCH_ACCESS
					 : cpu->port->fetch(cpu->port->context, regs->pc, &bits);

		/*
		 * Another hart has unmapped the code. The guest gets that page fault, and retries.
		 */
		if (cause && cause != HSPV_CAUSE_FETCH_ACCESS) {
			*trap = (struct hspv_trap){ cause, regs->pc };
			return HSPV_FAULT;
		}
		decoded = !cause && hspv_decode(bits, &instruction) && instruction.store == store;
		if (decoded)
			address = address_of(regs, &instruction, trap->value);
		walked = hspv_walk(cpu, satp, regs->status, address, right, &physical);
	}
	if (walked == HSPV_WALK_OK && right != HSPV_X && cpu->guest->refill) {
		enum hspv_refill refilled = cpu->guest->refill(cpu, physical, bits);

		if (refilled != HSPV_REFILL_NONE)
			return refilled == HSPV_REFILL_DONE ? HSPV_RESUME : HSPV_FAULT;
	}
	if (decoded && walked == HSPV_WALK_OK)
		result = emulate(cpu, regs, &instruction, store,
				 &(struct hspv_access){ .address = physical });
	if (result == HSPV_ACCESS_DENIED)
		log_denial(cpu, right, regs->pc, walked == HSPV_WALK_UNMAPPED ? address : physical,
			   walked != HSPV_WALK_UNMAPPED);
	hspv_virq_refresh(cpu);
	return result == HSPV_ACCESS_DONE ? HSPV_RESUME : HSPV_FAULT;
}

/* hspv_hart_access_fault() from where it has the instruction and the @physical address. */
HSPV_INLINE enum hspv_verdict finish(struct hspv_cpu *cpu, struct hspv_regs *regs,
				     const struct hspv_trap *trap, uint32_t bits, uint64_t physical,
				     bool store)
{
	struct hspv_instruction instruction;
	enum hspv_access_result result;
	struct hspv_access access;

	if (!hspv_decode(bits, &instruction) || instruction.store != store ||
	    address_of(regs, &instruction, trap->value) != trap->value)
		return HSPV_FORWARD;
	access.address = physical;
	result = emulate(cpu, regs, &instruction, store, &access);
	if (result == HSPV_ACCESS_DENIED)
		log_denial(cpu, store ? HSPV_W : HSPV_R, regs->pc, access.address, true);
	if (result != HSPV_ACCESS_DONE)
		return HSPV_FAULT;
	hspv_virq_refresh(cpu);
	return hspv_hart_end_trap(cpu, regs->pc, HSPV_RESUME);
}

/* Loads and stores each have a copy, from which the compiler drops the other's half. */
HSPV_APART enum hspv_verdict finish_load(struct hspv_cpu *cpu, struct hspv_regs *regs,
					 const struct hspv_trap *trap, uint32_t bits,
					 uint64_t physical)
{
	return finish(cpu, regs, trap, bits, physical, false);
}

HSPV_APART enum hspv_verdict finish_store(struct hspv_cpu *cpu, struct hspv_regs *regs,
					  const struct hspv_trap *trap, uint32_t bits,
					  uint64_t physical)
{
	return finish(cpu, regs, trap, bits, physical, true);
}

HSPV_INLINE enum hspv_verdict emulate_at(struct hspv_cpu *cpu, struct hspv_regs *regs,
					 const struct hspv_trap *trap, uint32_t bits,
					 uint64_t physical)
{
	return trap->cause == HSPV_CAUSE_STORE_ACCESS
		       ? finish_store(cpu, regs, trap, bits, physical)
		       : finish_load(cpu, regs, trap, bits, physical);
}

HSPV_APART enum hspv_verdict refill_or_emulate(struct hspv_cpu *cpu, struct hspv_regs *regs,
					       const struct hspv_trap *trap, uint32_t bits,
					       uint64_t physical)
{
	enum hspv_refill refilled = cpu->guest->refill(cpu, physical, bits);

	if (refilled == HSPV_REFILL_NONE)
		return emulate_at(cpu, regs, trap, bits, physical);
	return refilled == HSPV_REFILL_DONE ? HSPV_RESUME : HSPV_FAULT;
}

enum hspv_verdict hspv_shortcut_access(struct hspv_cpu *cpu, struct hspv_regs *regs,
				       const struct hspv_trap *trap, uint32_t instruction,
				       uint64_t physical)
{
	/* An address of 0 may only mean that the core reports none. */
	if (!physical || !trap->value)
		return HSPV_FORWARD;
	if (cpu->guest->refill)
		return refill_or_emulate(cpu, regs, trap, instruction, physical);
	return emulate_at(cpu, regs, trap, instruction, physical);
}

void hspv_shortcut_refresh(struct hspv_cpu *cpu)
{
	cpu->runtime->virq->refresh_directly(cpu);
}
