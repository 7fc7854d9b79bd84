/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An M-mode guest's exceptions. Each is emulated, or delivered as a bare machine would deliver it,
 * or halts the partition because the guest needs what is not provided.
 */
#include "base/cause.h"
#include "core/console.h"
#include "core/partition.h"
#include "core/walk.h"
#include "features/machine_mode/machine.h"
#include "features/machine_mode/tables.h"

static enum hspv_verdict halt(struct hspv_cpu *cpu, const char *reason, uint64_t pc)
{
	hspv_partition_fault(cpu, cpu->hart->owner, reason, HSPV_FAULT_TRAP, pc);
	return HSPV_STOP;
}

static enum hspv_verdict refuse(struct hspv_cpu *cpu, uint64_t pc, const char *reason)
{
	uint32_t instruction = 0;

	(void)cpu->port->fetch(cpu->port->context, pc, &instruction);
	hspv_log(cpu, "instruction 0x%x at pc 0x%lx needs what an M-mode guest is not given",
		 instruction, pc);
	return halt(cpu, reason, pc);
}

/* The guest takes paging to be off, so what its tables lack is an access fault. */
static uint64_t as_access_fault(uint64_t cause)
{
	return cause == HSPV_CAUSE_FETCH_PAGE	? HSPV_CAUSE_FETCH_ACCESS
	       : cause == HSPV_CAUSE_LOAD_PAGE	? HSPV_CAUSE_LOAD_ACCESS
	       : cause == HSPV_CAUSE_STORE_PAGE ? HSPV_CAUSE_STORE_ACCESS
						: cause;
}

/* Some cores leave mtval empty, and QEMU leaves an earlier instruction there for mret. */
static enum hspv_verdict illegal_instruction(struct hspv_machine_hart *hart, struct hspv_regs *regs)
{
	const struct hspv_port *port = hart->cpu->port;
	uint32_t instruction, source;
	uint64_t result;

	/* A stub's jump could not reach the handler. */
	if (regs->pc - hart->stub_address < HSPV_STUBS_SIZE) {
		regs->pc = hspv_handler(hart, hspv_change_csr(hart, HSPV_CSR_SCAUSE, 0, 0));
		return HSPV_RESUME;
	}
	if (port->fetch(port->context, regs->pc, &instruction))
		return HSPV_FAULT;
	/* Another hart has patched it since this one fetched it. */
	if (hart->patches && hspv_is_patched(instruction)) {
		hart->port.fence_code(hart->context);
		return HSPV_RESUME;
	}
	source = instruction >> 15 & 31;
	hart->shortcut.pc = regs->pc;
	hart->shortcut.next_pc = regs->pc + 4;
	hart->shortcut.status = regs->status;
	hart->shortcut.declined = 0;
	result = hspv_machine_emulate(&hart->shortcut, instruction, source ? regs->x[source] : 0);
	if (hart->shortcut.declined == HSPV_NOT_PRIVILEGED)
		return HSPV_FORWARD;
	if (hart->shortcut.declined)
		return refuse(hart->cpu, regs->pc, "a CSR, a field or a mode that is not provided");
	regs->x[instruction >> 7 & 31] = result;
	regs->pc = hart->shortcut.next_pc;
	regs->status = hart->shortcut.status;
	return HSPV_RESUME;
}

static enum hspv_verdict access_fault(struct hspv_machine_hart *hart, struct hspv_regs *regs,
				      struct hspv_trap *trap)
{
	uint64_t pc = regs->pc;
	enum hspv_verdict verdict;

	hart->stored_time = false;
	verdict = hspv_hart_access_fault(hart->cpu, regs, 0, trap);
	return hart->stored_time ? refuse(hart->cpu, pc, "a store to mtime") : verdict;
}

/*
 * The SBI implementation emulates the instruction, or delivers a trap to stvec. The stub there is
 * not for those causes, so the guest goes straight to its handler.
 */
static enum hspv_verdict pass_on(struct hspv_machine_hart *hart, struct hspv_regs *regs,
				 enum hspv_verdict verdict)
{
	const struct hspv_port *port = hart->cpu->port;
	uint64_t handler = hspv_handler(hart, 0), from = regs->pc;
	uint64_t cause = hspv_change_csr(hart, HSPV_CSR_SCAUSE, 0, 0);
	uint64_t pc = hspv_change_csr(hart, HSPV_CSR_SEPC, 0, 0);

	(verdict == HSPV_FAULT ? port->redirect : port->forward)(port->context, regs);
	/* OpenSBI 1.6 leaves stvec's mode in the pc. */
	if ((regs->pc & ~UINT64_C(1)) != hart->stub_address)
		return HSPV_RESUME;
	/* The handler's first instruction has trapped, and would do so for ever. */
	if (from == handler) {
		hspv_log(hart->cpu, "no usable handler at mtvec 0x%lx, for cause 0x%lx at pc 0x%lx",
			 hart->vector, cause, pc);
		return halt(hart->cpu, "a trap with no usable handler", pc);
	}
	cause = as_access_fault(hspv_change_csr(hart, HSPV_CSR_SCAUSE, 0, 0));
	(void)hspv_change_csr(hart, HSPV_CSR_SCAUSE, UINT64_MAX, cause);
	regs->pc = handler;
	return HSPV_RESUME;
}

enum hspv_verdict hspv_machine_trap(struct hspv_cpu *cpu, struct hspv_regs *regs,
				    struct hspv_trap *trap)
{
	struct hspv_machine_hart *hart = hspv_machine_hart(cpu);
	enum hspv_verdict verdict = HSPV_FORWARD;

	/*
	 * Only sret, which is 0x10200073, gets to another mode. No page has the U bit, so U-mode
	 * traps at once. A virtual machine runs behind the PMP until it gets here.
	 */
	if (!(regs->status & HSPV_STATUS_MPP) || (regs->status & HSPV_STATUS_MPV)) {
		hspv_log(cpu, "instruction 0x10200073 has left M-mode, to go on at pc 0x%lx",
			 regs->pc);
		return halt(cpu, "a CSR, a field or a mode that is not provided", regs->pc);
	}
	trap->cause = as_access_fault(trap->cause);
	if (trap->cause == HSPV_CAUSE_ILLEGAL)
		verdict = illegal_instruction(hart, regs);
	else if (trap->cause == HSPV_CAUSE_FETCH_ACCESS || trap->cause == HSPV_CAUSE_LOAD_ACCESS ||
		 trap->cause == HSPV_CAUSE_STORE_ACCESS)
		verdict = access_fault(hart, regs, trap);
	return verdict == HSPV_FORWARD || verdict == HSPV_FAULT ? pass_on(hart, regs, verdict)
								: verdict;
}
