/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Where a module looks at a hart for signs that its guest is dead. It changes nothing that the
 * guest can see. Each operation runs on that hart, with no lock held.
 */
#ifndef HSPV_CORE_HINTS_H
#define HSPV_CORE_HINTS_H

#include "core/state.h"

struct hspv_hint_ops {
	/* These two surround the passing on of an illegal instruction, or of a guest's fault. */
	void (*before)(struct hspv_cpu *cpu, const struct hspv_regs *regs,
		       const struct hspv_trap *trap);
	void (*after)(struct hspv_cpu *cpu, const struct hspv_regs *regs,
		      const struct hspv_trap *trap);
	/* The guest has been interrupted at @pc, because somebody wants to know where it is. */
	void (*look)(struct hspv_cpu *cpu, uint64_t pc);
};

/* The module says in hspv_cpu.suspect which bits of mstatus are worth a call. */
static inline void hspv_hints_before(struct hspv_cpu *cpu, const struct hspv_regs *regs,
				     const struct hspv_trap *trap)
{
	if (regs->status & cpu->suspect)
		cpu->hints->before(cpu, regs, trap);
}

/* It keeps in hspv_cpu.handler the last trap handler that it has checked. */
static inline void hspv_hints_after(struct hspv_cpu *cpu, const struct hspv_regs *regs,
				    const struct hspv_trap *trap)
{
	if (regs->pc != cpu->handler && cpu->hints)
		cpu->hints->after(cpu, regs, trap);
}

static inline void hspv_hints_look(struct hspv_cpu *cpu, uint64_t pc)
{
	if (cpu->hints)
		cpu->hints->look(cpu, pc);
}

#endif
