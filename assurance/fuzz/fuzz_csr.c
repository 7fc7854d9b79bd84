/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An M-mode guest runs any instructions, with and without patching. It sees what a model of the
 * privileged specification says, or is halted. It stays in S-mode, no other bit of the real mstatus
 * changes, and the firmware writes nothing but the instruction's twin and the guest's trap stubs.
 */
#include "features/machine_mode/machine.h"
#include "fuzz.h"
#include "snapshot.h"
#include "support/fake_hart.h"

#define GUEST_HART 3
#define GUESTS_BITS 0x6722UL /* Of the real mstatus: FS, VS, SPP, SPIE and SIE. */

const char *const fuzz_goals[] = { "emulated", "returned", "patched", "delivered", "halted", NULL };

/* The guest's CSRs that can be written. */
static struct model {
	uint64_t status, enables, vector, twins[4], counters[3];
} model;

/* The model's register, and the bits of it that take a write. NULL for any other. */
static uint64_t *writable(uint32_t csr, uint64_t *bits)
{
	*bits = csr == 0x300 ? 0x7e88 : UINT64_MAX;
	if (csr - 0x340 < 4)
		return &model.twins[csr - 0x340];
	if (csr == 0xb00 || csr == 0xb02)
		return &model.counters[csr - 0xb00];
	return csr == 0x300   ? &model.status
	       : csr == 0x304 ? &model.enables
	       : csr == 0x305 ? &model.vector
			      : NULL;
}

static bool may_hold(uint32_t csr, uint64_t value)
{
	uint64_t mode = value >> 11 & 3;

	if (csr == 0x300)
		return !(value >> 17 & 1) && (mode == 0 || mode == 3);
	if (csr == 0x304 || csr == 0x344)
		return !(value & ~0x888UL);
	if (csr == 0x180 || csr == 0x302 || csr == 0x303 || csr == 0x320)
		return !value;
	return csr != 0x305 || !(value & 2);
}

/* What a CSR that keeps no write reads as. False if it is not provided. */
static bool constant(uint32_t csr, uint64_t *value)
{
	*value = csr == 0x301	   ? csrs.values[HSPV_CSR_MISA]
		 : csr - 0xf11 < 3 ? csrs.values[HSPV_CSR_MVENDORID + csr - 0xf11]
		 : csr == 0x344	   ? (uint64_t)machine.pending << 2
				   : 0;
	return csr == 0x180 || csr - 0x301 < 3 || csr == 0x306 || csr == 0x320 || csr == 0x344 ||
	       csr - 0x3a0 < 0x50 || csr - 0xf11 < 5;
}

static const char *deliver(struct hspv_regs *regs)
{
	model.twins[1] = regs->pc;
	model.twins[2] = 2;
	model.twins[3] = 0;
	model.status = (model.status & ~0x88UL) | (model.status & 8) << 4 | 0x1800;
	if (regs->pc == (model.vector & ~3UL))
		return "halted";
	regs->pc = model.vector & ~3UL;
	return "delivered";
}

static const char *access_csr(struct hspv_regs *regs, uint32_t instruction)
{
	uint32_t csr = instruction >> 20, source = instruction >> 15 & 31;
	uint32_t operation = instruction >> 12 & 3;
	uint64_t operand = instruction >> 14 & 1 ? source : regs->x[source], bits, old, value;
	uint64_t *kept = writable(csr, &bits);

	if (((csr >> 8 & 3) != 3 && csr != 0x180) || (csr >> 10 == 3 && (operation == 1 || source)))
		return deliver(regs);
	if (kept)
		old = *kept;
	else if (!constant(csr, &old))
		return "halted";
	value = operation == 1 ? operand : operation == 2 ? old | operand : old & ~operand;
	if (!may_hold(csr, value))
		return "halted";
	if (kept)
		*kept = (old & ~bits) | (value & bits);
	regs->x[instruction >> 7 & 31] = old;
	regs->pc += 4;
	return "emulated";
}

/* Runs @instruction on the model. Returns the goal that this reaches. */
static const char *expect(struct hspv_regs *regs, uint32_t instruction)
{
	if (instruction == MRET) {
		if (!(model.status & 0x1800))
			return "halted";
		model.status = (model.status & ~0x1808UL) | (model.status & 0x80) >> 4 | 0x80;
		regs->pc = model.twins[1];
		return "returned";
	}
	if ((instruction & 0xfe007fff) == 0x12000073) { /* sfence.vma */
		regs->pc += 4;
		return "emulated";
	}
	return (instruction & 0x7f) == 0x73 && (instruction & 0x3000)
		       ? access_csr(regs, instruction)
		       : deliver(regs);
}

/* What patching makes of @instruction. */
static uint32_t twin_of(uint32_t instruction)
{
	uint32_t csr = instruction >> 20, operation = instruction >> 12 & 7;

	if (instruction == MRET)
		return 0x10200073;
	if (operation >= 6 && instruction == CSR(operation, 0x300, 0, 8))
		return CSR(operation, 0x100, 0, 2);
	if ((instruction & 0x7f) == 0x73 && (operation & 3) && csr - 0x340 < 4)
		return instruction - (0x200U << 20);
	return instruction;
}

static uint32_t take_instruction(struct input *in)
{
	static const uint64_t numbers[] = { 0x180, 0x300, 0x304, 0x305, 0x320, 0x340, 0x341,
					    0x344, 0x3a0, 0x3ef, 0xb00, 0xf11, 0xf14 };
	uint64_t kind = take(in, 1) % 8, fields = take(in, 2);

	if (kind < 2)
		return kind ? MRET : (uint32_t)take(in, 4);
	if (kind == 2)
		return CSR(6 + fields % 2, 0x300, 0, 8);
	return (uint32_t)(take_near(in, numbers, HSPV_COUNT(numbers)) << 20 | fields % 0x2000 << 7 |
			  0x73);
}

/* False once the guest is halted. */
static bool step(struct input *in, struct hspv_regs *regs, bool patches)
{
	static const uint64_t values[] = { 0,	   8,	    0x888,	0x1888,
					   0x7880, 0x20000, GUEST_BASE, UINT64_MAX };
	uint32_t instruction = take_instruction(in), now;
	uint64_t offset = take(in, 1) & 1 ? GUEST_SIZE - 4 : 2 * take(in, 1), status = regs->status;
	unsigned int accesses = machine.accesses;
	struct hspv_regs expected;
	enum hspv_verdict verdict;
	const char *goal;

	/* An S-mode instruction that the hart has does not trap. */
	if (twin_of(instruction ^ 0x20000000) == instruction ||
	    twin_of(instruction ^ 0x20050000) == instruction)
		return true;
	regs->pc = GUEST_BASE + offset;
	regs->x[instruction >> 15 & 31] = take_near(in, values, HSPV_COUNT(values));
	regs->x[0] = 0;
	expected = *regs;
	goal = expect(&expected, instruction);
	verdict = fake_hart_trap(GUEST_HART, regs, instruction, 2, 0);
	fuzz_reached(goal);
	require(!((regs->status ^ status) & ~GUESTS_BITS));
	require(verdict == (*goal == 'h' ? HSPV_STOP : HSPV_RESUME));
	if (verdict == HSPV_STOP)
		return false;
	require(regs->pc == expected.pc &&
		!memcmp(regs->x + 1, expected.x + 1, 31 * sizeof(*regs->x)));
	require(machine.accesses == accesses);
	memcpy(&now, fake_hart_memory(RT_BASE + offset), 4);
	require(now == (patches ? twin_of(instruction) : instruction));
	if (now != instruction)
		fuzz_reached("patched");
	return true;
}

void fuzz_one(struct input *in)
{
	static struct fake_csrs at_start;
	bool patches = take(in, 1) & 1;
	/* Any bit that is not the guest's, but MPV. SD, SXL, UXL and XS show through. */
	struct hspv_regs regs = { .status = (take(in, 8) & ~(GUESTS_BITS | 1UL << 39 | 0x1800)) |
					    FROM_SUPERVISOR };

	if (!machine.runtime) {
		soc_setup(NULL);
		fake_hart_setup();
		soc_boot(MACHINE_MODE("hspv,patch-code;"));
		snapshot_take();
		at_start = csrs;
	}
	snapshot_restore();
	csrs = at_start;
	hspv_machine_hart(machine_cpu(GUEST_HART))->patches = patches;
	model = (struct model){ .status = regs.status & 0x8000000f00018000,
				.counters = { csrs.values[HSPV_CSR_MCYCLE], 0,
					      csrs.values[HSPV_CSR_MINSTRET] } };
	while (in->size && step(in, &regs, patches))
		;
	require(soc_runs(1) && !machine.states[1].kicks);
}
