/* SPDX-License-Identifier: BSD-2-Clause */
/* Access faults: emulate, pass through, or hand back to the guest. */
#include "runtime/access.h"

#include "runtime/cause.h"
#include "runtime/decode.h"
#include "runtime/walk.h"

enum hspv_access_result hspv_pass(const struct hspv_cpu *cpu, uint64_t base,
				  struct hspv_access *access)
{
	bool done = access->store
			    ? hspv_write(cpu, base + access->offset, access->width, access->value)
			    : hspv_read(cpu, base + access->offset, access->width, &access->value);

	return done ? HSPV_ACCESS_DONE : HSPV_ACCESS_BUS_ERROR;
}

static bool hits(struct hspv_range device, uint64_t address, struct hspv_access *access)
{
	if (!hspv_range_has(device, address))
		return false;
	access->offset = address - device.base;
	return true;
}

static enum hspv_access_result dispatch(struct hspv_cpu *cpu, uint64_t address,
					struct hspv_access *access)
{
	const struct hspv_area *area;

	if (address % access->width)
		return HSPV_ACCESS_DENIED;
	if (hits(cpu->plan->plic.range, address, access))
		return HSPV_WITH_LINKS && cpu->plan->link_end_count
			       ? hspv_virtual_plic_access(cpu, access)
			       : hspv_plic_access(cpu, access);
	for (uint32_t i = 0; HSPV_WITH_LINKS && i < cpu->plan->link_end_count; i++) {
		const struct hspv_link_end *end = &cpu->plan->link_ends[i];

		if (end->owner == cpu->hart->owner &&
		    hits((struct hspv_range){ end->base, end->base + HSPV_LINK_SIZE }, address,
			 access))
			return hspv_link_access(cpu, i, access);
	}
	if (HSPV_WITH_CONTROL && hits(cpu->plan->control, address, access))
		return hspv_control_access(cpu, access);
	if (hits(cpu->plan->cache.range, address, access))
		return hspv_cache_access(cpu, access);
	area = hspv_partition_area(cpu->partition, address);
	if (!area || access->width > area->range.end - address ||
	    !(area->rights & (access->store ? HSPV_W : HSPV_R)))
		return HSPV_ACCESS_DENIED;
	/* The PMP allowed it, so the bus refused it; a second try could repeat a side effect. */
	if (!area->mediated)
		return HSPV_ACCESS_BUS_ERROR;
	if (hits(cpu->plan->guard.page, address, access))
		return hspv_guard_access(cpu, access);
	return hspv_pass(cpu, address, access);
}

static enum hspv_access_result emulate(struct hspv_cpu *cpu, struct hspv_regs *regs,
				       const struct hspv_instruction *instruction, uint64_t address)
{
	uint64_t sign = UINT64_C(1) << (8 * instruction->width - 1);
	struct hspv_access access = { .width = instruction->width, .store = instruction->store };
	enum hspv_access_result result;

	if (access.store && instruction->data)
		access.value = regs->x[instruction->data] & (2 * sign - 1);
	result = dispatch(cpu, address, &access);
	if (result != HSPV_ACCESS_DONE)
		return result;
	if (!access.store && instruction->data)
		regs->x[instruction->data] =
			instruction->sign_extend ? (access.value ^ sign) - sign : access.value;
	regs->pc += instruction->length;
	return HSPV_ACCESS_DONE;
}

static void log_denial(struct hspv_cpu *cpu, unsigned int right, uint64_t pc, uint64_t address,
		       bool physical)
{
	const char *what = right == HSPV_X ? "fetch" : right == HSPV_W ? "store" : "load";

	atomic_fetch_add_explicit(&cpu->guest->denied, 1, memory_order_relaxed);
	if (!hspv_log_allowed(cpu))
		return;
	if (physical)
		hspv_log(cpu, "denied %s at pc 0x%lx, address 0x%lx, owner %s", what, pc, address,
			 hspv_owner_name(cpu->plan, hspv_owner_of(cpu->plan, address)));
	else
		hspv_log(cpu, "denied %s at pc 0x%lx, virtual address 0x%lx", what, pc, address);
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
	struct hspv_instruction instruction;
	uint32_t bits;

	if (HSPV_WITH_PAGER && cpu->partition->paging)
		satp = 0;
	/* A virtual machine inside the partition would need a second stage of translation. */
	if (!(regs->status & HSPV_STATUS_MPV)) {
		uint64_t cause = right == HSPV_X
					 ? HSPV_CAUSE_FETCH_ACCESS
					 : cpu->port->fetch(cpu->port->context, regs->pc, &bits);

		/* Another hart has unmapped the code. The guest mends that, and tries again. */
		if (cause && cause != HSPV_CAUSE_FETCH_ACCESS) {
			*trap = (struct hspv_trap){ cause, regs->pc };
			return HSPV_FAULT;
		}
		decoded = !cause && hspv_decode(bits, &instruction) && instruction.store == store;
		/* Not every core need report the address, so it comes from the instruction. */
		if (decoded)
			address = (instruction.base ? regs->x[instruction.base] : 0) +
				  (uint64_t)(int64_t)instruction.offset;
		walked = hspv_walk(cpu, satp, regs->status, address, right, &physical);
	}
	if (decoded && walked == HSPV_WALK_OK)
		result = emulate(cpu, regs, &instruction, physical);
	if (result == HSPV_ACCESS_DENIED)
		log_denial(cpu, right, regs->pc, walked == HSPV_WALK_UNMAPPED ? address : physical,
			   walked != HSPV_WALK_UNMAPPED);
	hspv_refresh_if_stale(cpu);
	return result == HSPV_ACCESS_DONE ? HSPV_RESUME : HSPV_FAULT;
}
