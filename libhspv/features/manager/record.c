/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes a record for each managed partition, and keeps its harts' registers there as they stop. */
#include "features/manager/record.h"

#include "core/hints.h"
#include "core/walk.h"

/* The bits of mstatus that sstatus shows. */
#define SSTATUS_BITS UINT64_C(0x80000003018de762)

/* Bytes of the record of the partition @owner. 0 if nobody manages it. */
static size_t record_size(const struct hspv_plan *plan, uint8_t owner)
{
	size_t size = sizeof(struct hspv_record);
	uint32_t managed = 0;

	hspv_for_each(partition, plan->partitions, plan->partition_count)
		managed |= partition->managed;
	hspv_for_each(hart, plan->harts, plan->hart_count)
		if (hart->owner == owner)
			size += sizeof(struct hspv_hart_record);
	return managed >> owner & 1 ? size : 0;
}

size_t hspv_records_size(const struct hspv_plan *plan)
{
	size_t size = 0;

	for (uint8_t owner = 0; owner < plan->partition_count; owner++)
		size += record_size(plan, owner);
	return size ? sizeof(struct hspv_manager) + size : 0;
}

void hspv_records_init(struct hspv_runtime *runtime, struct hspv_manager *manager)
{
	char *next = (char *)(manager + 1);

	runtime->keep_line = hspv_journal_add;
	for (uint8_t owner = 0; owner < runtime->plan->partition_count; owner++) {
		size_t size = record_size(runtime->plan, owner);

		runtime->guests[owner].record = size ? (void *)next : NULL;
		next += size;
	}
	hspv_for_each(cpu, runtime->cpus, runtime->plan->hart_count) {
		struct hspv_record *record = cpu->guest ? cpu->guest->record : NULL;

		if (record)
			record->harts[record->hart_count++].cpu = cpu;
	}
}

static struct hspv_hart_record *record_of(const struct hspv_cpu *cpu)
{
	struct hspv_record *record = cpu->guest ? cpu->guest->record : NULL;

	for (uint32_t i = 0; record && i < record->hart_count; i++)
		if (record->harts[i].cpu == cpu)
			return &record->harts[i];
	return NULL;
}

uint64_t *hspv_hart_trap_counts(const struct hspv_cpu *cpu)
{
	struct hspv_hart_record *record = record_of(cpu);

	return record ? record->traps : NULL;
}

void hspv_hart_keep_registers(struct hspv_cpu *cpu, const struct hspv_regs *regs)
{
	struct hspv_hart_record *record = record_of(cpu);
	struct hspv_csrs csrs = { 0 };
	uint64_t *kept;

	if (!record)
		return;
	hspv_hints_look(cpu, regs->pc);
	if (cpu->port->read_csrs)
		cpu->port->read_csrs(cpu->port->context, &csrs);
	record->start = cpu->start;
	kept = record->registers;
	kept[HSPV_REGISTER_MODE] = regs->status & HSPV_STATUS_MPV ? HSPV_MODE_VU : HSPV_MODE_U;
	kept[HSPV_REGISTER_MODE] += (regs->status & HSPV_STATUS_MPP) != 0;
	for (unsigned int i = 1; i < HSPV_COUNT(regs->x); i++)
		kept[i] = regs->x[i];
	kept[HSPV_REGISTER_PC] = regs->pc;
	kept[HSPV_REGISTER_SSTATUS] = regs->status & SSTATUS_BITS;
	kept[HSPV_REGISTER_STVEC] = csrs.stvec;
	kept[HSPV_REGISTER_SEPC] = csrs.sepc;
	kept[HSPV_REGISTER_SCAUSE] = csrs.scause;
	kept[HSPV_REGISTER_STVAL] = csrs.stval;
	kept[HSPV_REGISTER_SSCRATCH] = csrs.sscratch;
	kept[HSPV_REGISTER_SIE] = csrs.sie;
	kept[HSPV_REGISTER_SIP] = csrs.sip;
	/* A guest that does not run natively reads 0 there. The real value is the firmware's. */
	kept[HSPV_REGISTER_SATP] = cpu->guest->ops ? 0 : csrs.satp;
}
