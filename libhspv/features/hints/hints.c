/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Says why a guest is probably dead: it has run an M-mode instruction, or it has no usable trap
 * handler. Each is logged once in a start, and so needs no rate limit. The guest gets its trap all
 * the same, since it may be probing. Only traps from S-mode count, and none from a virtual machine.
 *
 * The hart delivers page faults and breakpoints by itself, so a loop of those is seen without its
 * first trap's pc.
 */
#include "core/hints.h"
#include "base/privileged.h"

#include "base/cause.h"
#include "core/console.h"
#include "core/module.h"
#include "core/walk.h"

#define FROM_SUPERVISOR (UINT64_C(1) << 11)
/* mstatus.SPP, which sret clears. So it is set from a trap of S-mode until its handler returns. */
#define IN_HANDLER (UINT64_C(1) << 8)
#define STVEC_MODE UINT64_C(3)

#define CSR_OPERATION 0x3000U /* 0 for a SYSTEM instruction that is no CSR access. */
#define MACHINE_CSR_MASK 0x3000007fU
#define MACHINE_CSR 0x30000073U
#define COUNTER_CSR_MASK 0xfe00007fU
#define COUNTER_CSR 0xc0000073U

/* A guest may probe with a handler that never returns, but hardly this often at one place. */
#define MOST_REPEATS 1000

#define HANDLER_HINTS (~(1U << HSPV_HINT_MACHINE_MODE))

/* The module's state is one of these for each hart: its latest run of traps inside a handler. */
struct run {
	uint64_t pc;
	uint32_t repeats;
	uint64_t first_pc, first_cause; /* The trap that the handler was entered for. */
};

extern const struct hspv_module_ops hspv_hints_module;

static struct run *run_of(const struct hspv_cpu *cpu)
{
	struct run *runs = hspv_module_state(cpu->runtime, &hspv_hints_module);

	return &runs[cpu - cpu->runtime->cpus];
}

/*
 * Records @hint, unless this start has had one of its @kind. True if it is to be logged, which it
 * is not if a line has already named that @pc, with a likelier cause.
 */
static bool record(struct hspv_guest *guest, unsigned int hint, unsigned int kind, uint64_t pc)
{
	bool news;

	hspv_lock(&guest->lock);
	news = !(guest->hints & kind);
	if (news) {
		news = !(guest->hints & ~HANDLER_HINTS) ||
		       guest->hint_pcs[HSPV_HINT_MACHINE_MODE] != pc;
		guest->hints |= 1U << hint;
		guest->hint_pcs[hint] = pc;
	}
	hspv_unlock(&guest->lock);
	return news;
}

/* The SBI implementation emulates these, so they are frequent and seldom reach the guest. */
static bool reads_counter(const struct hspv_trap *trap)
{
	return trap->cause == HSPV_CAUSE_ILLEGAL && (trap->value & COUNTER_CSR_MASK) == COUNTER_CSR;
}

/* The instruction is fetched, as mtval may hold nothing or, for QEMU's mret, an earlier one. */
HSPV_APART void check_instruction(struct hspv_cpu *cpu, uint64_t pc)
{
	uint32_t bits;

	if (cpu->port->fetch(cpu->port->context, pc, &bits) ||
	    (bits != HSPV_MRET &&
	     ((bits & MACHINE_CSR_MASK) != MACHINE_CSR || !(bits & CSR_OPERATION))))
		return;
	cpu->suspect &= ~FROM_SUPERVISOR;
	if (record(cpu->guest, HSPV_HINT_MACHINE_MODE, ~HANDLER_HINTS, pc))
		hspv_log(cpu,
			 "M-mode instruction 0x%x at pc 0x%lx: an M-mode program needs "
			 "hspv,machine-mode",
			 bits, pc);
}

/* What is wrong with the guest's handler, if it is known not to work. */
static unsigned int flaw_of(const struct hspv_cpu *cpu, const struct hspv_csrs *csrs)
{
	uint64_t address = csrs->stvec & ~STVEC_MODE;
	const struct hspv_area *area = NULL;

	/* OpenSBI points stvec at the entry. */
	if (address == (cpu->entry & ~STVEC_MODE))
		return HSPV_HINT_STVEC_UNSET;
	if (hspv_walk(cpu, cpu->partition->paging ? 0 : csrs->satp, FROM_SUPERVISOR, address,
		      HSPV_X, &address) == HSPV_WALK_OK)
		area = hspv_partition_area(cpu->partition, address);
	return area && (area->rights & HSPV_X) ? HSPV_HINT_HANDLER_TRAPS : HSPV_HINT_STVEC_BAD;
}

static void report(struct hspv_cpu *cpu, const struct hspv_csrs *csrs, unsigned int flaw,
		   uint64_t pc, uint64_t cause)
{
	static const char *const flaws[] = {
		[HSPV_HINT_STVEC_UNSET] = "is still the entry",
		[HSPV_HINT_STVEC_BAD] = "is not executable, or not mapped",
		[HSPV_HINT_HANDLER_TRAPS] = "leads to code that traps itself",
	};

	if (record(cpu->guest, flaw, HANDLER_HINTS, pc))
		hspv_log(cpu, "no usable handler for %s %u at pc 0x%lx: stvec 0x%lx %s",
			 cause >> 63 ? "interrupt" : "exception", (unsigned int)cause, pc,
			 csrs->stvec, flaws[flaw]);
}

/*
 * A trap inside a handler is fatal at the handler's first instruction. Elsewhere it is taken to be
 * if it repeats, with no return and no other trap in between.
 */
HSPV_APART void check_nesting(struct hspv_cpu *cpu, uint64_t pc, uint64_t cause)
{
	struct run *run = run_of(cpu);
	struct hspv_csrs csrs;

	cpu->port->read_csrs(cpu->port->context, &csrs);
	if (run->pc != pc || csrs.sepc != pc || csrs.scause != cause)
		*run = (struct run){ pc, 0, csrs.sepc, csrs.scause };
	if (run->repeats == (pc == (csrs.stvec & ~STVEC_MODE) ? 0 : MOST_REPEATS))
		report(cpu, &csrs, flaw_of(cpu, &csrs), run->first_pc, run->first_cause);
	run->repeats += run->repeats <= MOST_REPEATS;
}

static void before(struct hspv_cpu *cpu, const struct hspv_regs *regs, const struct hspv_trap *trap)
{
	if ((regs->status & (HSPV_STATUS_MPV | HSPV_STATUS_MPP)) != FROM_SUPERVISOR ||
	    reads_counter(trap))
		return;
	if (trap->cause == HSPV_CAUSE_ILLEGAL && (cpu->suspect & FROM_SUPERVISOR))
		check_instruction(cpu, regs->pc);
	if (regs->status & IN_HANDLER)
		check_nesting(cpu, regs->pc, trap->cause);
}

/*
 * Checks each new handler that the firmware sends the guest to. If that is not mapped, the page
 * faults that follow never reach the firmware.
 */
HSPV_APART void check_handler(struct hspv_cpu *cpu, uint64_t pc)
{
	struct hspv_csrs csrs;
	unsigned int flaw;

	cpu->port->read_csrs(cpu->port->context, &csrs);
	/* Otherwise the instruction was emulated. */
	if (pc != (csrs.stvec & ~STVEC_MODE))
		return;
	cpu->handler = pc;
	flaw = flaw_of(cpu, &csrs);
	if (flaw != HSPV_HINT_HANDLER_TRAPS)
		report(cpu, &csrs, flaw, csrs.sepc, csrs.scause);
}

static void after(struct hspv_cpu *cpu, const struct hspv_regs *regs, const struct hspv_trap *trap)
{
	if ((regs->status & (HSPV_STATUS_MPV | IN_HANDLER)) == IN_HANDLER && !reads_counter(trap))
		check_handler(cpu, regs->pc);
}

/* Finds a guest that goes round in traps which the hart delivers by itself, such as page faults. */
static void look(struct hspv_cpu *cpu, uint64_t pc)
{
	struct hspv_csrs csrs;

	cpu->port->read_csrs(cpu->port->context, &csrs);
	if (pc == (csrs.stvec & ~STVEC_MODE) && pc == csrs.sepc && !(csrs.scause >> 63))
		report(cpu, &csrs, flaw_of(cpu, &csrs), pc, csrs.scause);
}

static void enter(struct hspv_cpu *cpu)
{
	static const struct hspv_hint_ops ops = { before, after, look };

	/* What an M-mode guest cannot do halts it, with a message of its own. */
	if (!cpu->guest || cpu->partition->machine || !cpu->port->read_csrs)
		return;
	cpu->hints = &ops;
	cpu->suspect = FROM_SUPERVISOR | IN_HANDLER;
	cpu->handler = UINT64_MAX;
	*run_of(cpu) = (struct run){ .pc = UINT64_MAX };
}

static const char *connect(struct hspv_cpu *cpu, void *state)
{
	(void)state;
	hspv_lock(&cpu->guest->lock);
	cpu->guest->hints = 0;
	hspv_unlock(&cpu->guest->lock);
	return NULL;
}

static size_t size(const struct hspv_plan *plan)
{
	return plan->hart_count * sizeof(struct run);
}

const struct hspv_module_ops hspv_hints_module = { .size = size,
						   .connect = connect,
						   .enter = enter };
