/* SPDX-License-Identifier: BSD-2-Clause */
/* An M-mode guest at run time. assurance/fuzz/fuzz_csr.c compares all its CSRs with a model. */
#include "support/fake_hart.h"

#define HART 3
#define SECOND 2
#define TWO_HARTS                                                                                  \
	"&rt { possible-harts = <&cpu2 &cpu3>; hspv,guest-harts = <1 0>; boot-hart = <&cpu3>; };"
#define PC (GUEST_BASE + 0x102)
#define VECTOR (GUEST_BASE + 0x1000)
#define MTIMECMP (CLINT_BASE + 0x4000)
#define MTIME (CLINT_BASE + 0xbff8)
#define SET_CAUSE_BIT CSR(6, 0x142, 0, 2)
#define STARTING_STATUS (0xa00000000UL | 1UL << 20 | FROM_SUPERVISOR) /* With TVM. */

enum {
	WRITE = 1,
	SET,
	CLEAR,
	SET_IMMEDIATE = 6,
	CLEAR_IMMEDIATE
};
enum {
	MSTATUS = 0x300,
	MIE = 0x304,
	MTVEC,
	MEPC = 0x341,
	MIP = 0x344,
	MHARTID = 0xf14
};

static struct hspv_regs regs;

static int setup(void **state)
{
	soc_setup(state);
	fake_hart_setup();
	regs = (struct hspv_regs){ .status = STARTING_STATUS };
	return 0;
}

static enum hspv_verdict run(uint32_t instruction)
{
	regs.pc = PC;
	return fake_hart_trap(HART, &regs, instruction, 2, 0);
}

/* Returns the CSR's old value. */
static uint64_t change(unsigned int operation, uint32_t csr, uint64_t operand)
{
	regs.x[11] = operand;
	assert_int_equal(run(CSR(operation, csr, 10, operand ? 11 : 0)), HSPV_RESUME);
	assert_int_equal(regs.pc, PC + 4);
	return regs.x[10];
}

/* A load or store that the page tables lack. Returns what was loaded. */
static uint64_t reach(unsigned int hart, uint64_t address, unsigned int log_width, bool store,
		      uint64_t value)
{
	uint32_t instruction = ((store ? SW_A0_A1 : LW_A0_A1) & ~0x7000U) | log_width << 12;

	regs.pc = PC;
	regs.x[10] = value;
	regs.x[11] = address;
	(void)fake_hart_trap(hart, &regs, instruction, store ? 15 : 13, address);
	return regs.x[10];
}

static uint32_t instruction_at(uint64_t physical)
{
	uint32_t instruction;

	memcpy(&instruction, fake_hart_memory(physical), 4);
	return instruction;
}

/* Runs the stubs from @pc, and returns where they lead. */
static uint64_t run_stubs(uint64_t pc)
{
	const struct hspv_mapping *stubs = &soc.t->plan.partitions[RT].machine->mappings[1];

	while (hspv_range_has(stubs->range, pc)) {
		uint32_t bits = instruction_at(pc - stubs->range.base + stubs->target);
		uint32_t distance = (bits >> 31) << 20 | (bits & 0xff000) | (bits >> 20 & 1) << 11 |
				    (bits >> 21 & 0x3ff) << 1;

		if (bits == SET_CAUSE_BIT) {
			csrs.values[HSPV_CSR_SCAUSE] |= 2;
			pc += 4;
		} else if (bits) {
			assert_int_equal(bits & 0xfff, 0x6f);
			pc += (distance ^ 0x100000UL) - 0x100000;
		} else {
			regs.pc = pc;
			assert_int_equal(fake_hart_trap(HART, &regs, 0, 2, 0), HSPV_RESUME);
			pc = regs.pc;
		}
	}
	return pc;
}

static void assert_halted(const char *words)
{
	assert_false(soc_runs(HART));
	assert_int_equal(machine_cpu(HART)->guest->last_fault, HSPV_FAULT_TRAP);
	assert_logged(words);
	assert_true(soc_runs(1));
}

static void it_starts_as_after_a_reset(void **state)
{
	struct hspv_entry entry = { 0 };

	(void)state;
	soc_plan(MACHINE_MODE("") TWO_HARTS);
	assert_true(soc_apply());
	hspv_runtime_start(machine_cpu(1));
	assert_false(machine.states[SECOND].started);
	assert_int_equal(hspv_hart_enter(machine_cpu(HART), &entry), HSPV_RESUME);
	assert_true(entry.pc == GUEST_BASE && entry.argument - GUEST_BASE < GUEST_SIZE);
	entry = (struct hspv_entry){ machine.states[SECOND].pc, machine.states[SECOND].argument,
				     1 };
	assert_int_equal(hspv_hart_enter(machine_cpu(SECOND), &entry), HSPV_RESUME);
	assert_int_equal(entry.pc, GUEST_BASE);
	assert_int_equal(machine_cpu(HART)->guest->live, 2);
	assert_int_equal(hspv_hart_guest_id(machine_cpu(SECOND)), 1);
	assert_int_equal(change(SET, MHARTID, 0), 0);
	assert_int_equal(change(SET, MSTATUS, 0), 0xa00000000);
	for (uint32_t csr = 0x340; csr <= MIP; csr++)
		assert_int_equal(change(SET, csr, 0), 0);
	assert_int_equal(change(SET, MIE, 0) | change(SET, MTVEC, 0), 0);
	assert_null(hspv_shortcut_machine(machine_cpu(1)));
	assert_int_equal(hspv_shortcut_machine(machine_cpu(SECOND))->mtimecmp, MTIMECMP + 8);
}

static void a_hart_that_cannot_do_it_starts_nothing(void **state)
{
	static const char *const reasons[] = { "delegation of ecall", "scause", "stvec",
					       "delegation of ecall" };

	for (unsigned int i = 0; i < HSPV_COUNT(reasons); i++) {
		setup(state);
		csrs.keeps_ecall = i == 0;
		csrs.stuck[HSPV_CSR_SCAUSE] = i == 1 ? 2 : 0;
		csrs.stuck[HSPV_CSR_STVEC] = i == 2 ? 0x1000 : 0;
		if (i == 3)
			machine.port.machine = NULL;
		soc_plan(MACHINE_MODE(""));
		assert_true(soc_apply());
		assert_int_equal(hspv_hart_enter(machine_cpu(HART), &(struct hspv_entry){ 0 }),
				 HSPV_STOP);
		assert_logged(reasons[i]);
	}
}

static void the_real_mstatus_keeps_what_confines_the_guest(void **state)
{
	(void)state;
	soc_boot(MACHINE_MODE(""));
	change(WRITE, MSTATUS, ~0x20000UL);
	assert_int_equal(regs.status, STARTING_STATUS | 0x6722);
	assert_int_equal(change(CLEAR, MSTATUS, 8), 0xa00007e88);
	csrs.values[HSPV_CSR_SEPC] = VECTOR;
	assert_int_equal(run(MRET), HSPV_RESUME);
	assert_true(regs.pc == VECTOR && regs.status == (STARTING_STATUS | 0x6622));
	assert_int_equal(change(WRITE, MSTATUS, 0), 0xa00006688);
	assert_int_equal(regs.status, STARTING_STATUS);
}

static void other_csrs_are_twins_or_constants(void **state)
{
	(void)state;
	soc_boot(MACHINE_MODE(""));
	change(SET, MIE, 0x880);
	assert_int_equal(csrs.values[HSPV_CSR_SIE], 0x220);
	change(WRITE, MEPC, 42);
	assert_int_equal(csrs.values[HSPV_CSR_SEPC], 42);
	change(WRITE, 0xb00, 7);
	change(WRITE, 0xb02, 8);
	assert_true(csrs.values[HSPV_CSR_MCYCLE] == 7 && csrs.values[HSPV_CSR_MINSTRET] == 8);
	csrs.values[HSPV_CSR_MISA] = 1;
	csrs.values[HSPV_CSR_MIMPID] = 2;
	assert_true(change(WRITE, 0x301, 0) == 1 && change(SET, 0xf13, 0) == 2);
	assert_int_equal(change(WRITE, 0x180, 0) | change(WRITE, 0x306, 7), 0);
	for (uint32_t csr = 0x3a0; csr < 0x3f0; csr++)
		assert_int_equal(change(WRITE, csr, UINT64_MAX) | change(SET, csr, 0), 0);
	assert_int_equal(run(0x12000073), HSPV_RESUME); /* sfence.vma */
	assert_true(regs.pc == PC + 4 && !machine.redirects);
}

static void what_is_not_provided_halts_it(void **state)
{
	static const struct {
		uint32_t instruction;
		uint64_t operand;
	} cases[] = {
		{ CSR(SET, MSTATUS, 0, 11), 0x20000 },
		{ CSR(SET, MSTATUS, 0, 11), 0x800 },
		{ CSR(SET, MIE, 0, 11), 0x10000 },
		{ CSR(SET, MIP, 0, 11), 0x20 },
		{ CSR(WRITE, MTVEC, 0, 11), 3 },
		{ CSR(WRITE, 0x180, 0, 11), 1 },
		{ CSR(WRITE, 0x302, 0, 11), 1 },
		{ CSR(SET, 0x747, 10, 0), 0 },
		{ MRET, 0 },
	};

	hspv_for_each(each, cases, HSPV_COUNT(cases)) {
		HSPV_TEXT(words, 64);

		setup(state);
		soc_boot(MACHINE_MODE(""));
		regs.x[11] = each->operand;
		assert_int_equal(run(each->instruction), HSPV_STOP);
		hspv_text_add(&words, "instruction 0x%x at pc 0x80000102", each->instruction);
		assert_halted(words.at);
	}
}

static void u_mode_and_a_store_to_the_time_halt_it_too(void **state)
{
	soc_boot(MACHINE_MODE(""));
	reach(HART, MTIME, 3, true, 0);
	assert_halted("halted (a store to mtime)");
	setup(state);
	soc_boot(MACHINE_MODE(""));
	regs = (struct hspv_regs){ .pc = PC };
	assert_int_equal(fake_hart_trap(HART, &regs, 0, 12, PC), HSPV_STOP);
	assert_halted("at pc 0x80000102");
}

static void stubs_lead_each_cause_to_its_handler(void **state)
{
	static const uint64_t vectors[] = { VECTOR, VECTOR | 1, GUEST_BASE + 0xfeff0,
					    GUEST_BASE + 0x1ff001 };
	static const uint64_t causes[] = { 9, INTERRUPT(1), INTERRUPT(5), INTERRUPT(9) };

	(void)state;
	soc_boot(MACHINE_MODE(""));
	hspv_for_each(vector, vectors, HSPV_COUNT(vectors)) {
		change(WRITE, MTVEC, *vector);
		assert_int_equal(change(SET, MTVEC, 0), *vector);
		hspv_for_each(cause, causes, HSPV_COUNT(causes)) {
			uint64_t real = csrs.values[HSPV_CSR_STVEC],
				 step = (real & *cause >> 63) * 4;

			csrs.values[HSPV_CSR_SCAUSE] = *cause;
			assert_int_equal(run_stubs((real & ~3UL) + step * (*cause & 15)),
					 (*vector & ~3UL) + step * ((*cause & 15) + 2));
			assert_int_equal(csrs.values[HSPV_CSR_SCAUSE], *cause + 2);
		}
	}
}

static void exceptions_arrive_as_on_a_bare_machine(void **state)
{
	(void)state;
	soc_boot(MACHINE_MODE(""));
	change(WRITE, MTVEC, VECTOR | 1);
	reach(HART, 0x10000000, 2, false, 0);
	assert_true(regs.pc == VECTOR && csrs.values[HSPV_CSR_SCAUSE] == 5);
	assert_logged("denied load at pc 0x80000102, address 0x10000000");
	assert_int_equal(run(CSR(WRITE, MHARTID, 0, 0)), HSPV_RESUME);
	assert_true(regs.pc == VECTOR && csrs.values[HSPV_CSR_SCAUSE] == 2);
	/* The handler's first instruction is illegal too. */
	assert_int_equal(fake_hart_trap(HART, &regs, 0, 2, 0), HSPV_STOP);
	assert_halted("no usable handler at mtvec 0x80001001, for cause 0x2 at pc 0x80000102");
}

static void sites_are_patched_only_if_asked(void **state)
{
	static const uint32_t pairs[][2] = {
		{ CSR(SET_IMMEDIATE, MSTATUS, 0, 8), CSR(SET_IMMEDIATE, 0x100, 0, 2) },
		{ CSR(CLEAR_IMMEDIATE, MSTATUS, 0, 8), CSR(CLEAR_IMMEDIATE, 0x100, 0, 2) },
		{ CSR(CLEAR_IMMEDIATE, MSTATUS, 5, 8), CSR(CLEAR_IMMEDIATE, MSTATUS, 5, 8) },
		{ CSR(WRITE, MEPC, 9, 9), CSR(WRITE, 0x141, 9, 9) },
		{ MRET, 0x10200073 },
	};

	for (unsigned int patches = 0; patches < 2; patches++) {
		setup(state);
		soc_boot(patches ? MACHINE_MODE("hspv,patch-code;") : MACHINE_MODE(""));
		change(SET, MSTATUS, 0x1800);
		hspv_for_each(pair, pairs, HSPV_COUNT(pairs)) {
			unsigned int fences = csrs.fences;

			assert_int_equal(run((*pair)[0]), HSPV_RESUME);
			assert_int_equal(instruction_at(RT_BASE + PC - GUEST_BASE),
					 (*pair)[patches]);
			assert_int_equal(csrs.fences - fences, (*pair)[0] != (*pair)[patches]);
		}
	}
	/* Another hart was first, and this one has trapped on what it had fetched before. */
	hspv_for_each(pair, pairs, HSPV_COUNT(pairs)) {
		assert_int_equal(run((*pair)[1]), HSPV_RESUME);
		assert_int_equal(regs.pc, (*pair)[0] == (*pair)[1] ? PC + 4 : PC);
	}
}

static void code_in_another_region_is_not_patched(void **state)
{
	struct hspv_machine_shortcut *shortcut;
	unsigned int fences;

	(void)state;
	soc_boot(MACHINE_MODE("hspv,patch-code;"));
	shortcut = hspv_shortcut_machine(machine_cpu(HART));
	shortcut->size -= 0x1000; /* So that a wrong patch stays within the fake's memory. */
	shortcut->pc = GUEST_BASE + shortcut->size;
	fences = csrs.fences;
	csrs.values[HSPV_CSR_SEPC] = 42;
	assert_int_equal(hspv_machine_emulate(shortcut, CSR(SET, MEPC, 10, 0), 0), 42);
	assert_int_equal(csrs.fences, fences);
}

static void each_hart_has_its_part_of_the_clint(void **state)
{
	(void)state;
	soc_plan(MACHINE_MODE("") TWO_HARTS);
	assert_true(soc_apply());
	for (unsigned int hart = HART; hart >= SECOND; hart--)
		assert_int_equal(hspv_hart_enter(machine_cpu(hart), &(struct hspv_entry){ 0 }),
				 HSPV_RESUME);
	reach(HART, MTIMECMP, 3, true, 0x100000002);
	reach(HART, MTIMECMP + 4, 2, true, 3);
	assert_true(csrs.timer == 0x300000002 && reach(HART, MTIMECMP + 4, 2, false, 0) == 3);
	for (uint64_t value = 3; value > 1; value--) {
		hspv_shortcut_store_to_clint(hspv_shortcut_machine(machine_cpu(HART)), CLINT_BASE,
					     value);
		assert_int_equal(machine.pending, value % 2 * HSPV_PENDING_SOFTWARE);
		assert_int_equal(reach(HART, CLINT_BASE, 2, false, 0), value % 2);
	}
	hspv_shortcut_store_to_clint(hspv_shortcut_machine(machine_cpu(HART)), MTIMECMP, 9);
	assert_true(csrs.timer == 9 && reach(HART, MTIMECMP, 3, false, 0) == 9);
	machine.clock = 0x500000000;
	assert_int_equal(reach(HART, MTIME + 4, 2, false, 0), 5);

	reach(HART, CLINT_BASE + 4, 2, true, 1);
	reach(HART, MTIMECMP + 8, 3, true, 77);
	assert_true(machine.states[SECOND].kicks == 2 && !machine.pending && csrs.timer == 9);
	assert_int_equal(fake_hart_trap(SECOND, &regs, 0, INTERRUPT(3), 0), HSPV_EVENT);
	assert_true(machine.pending == HSPV_PENDING_SOFTWARE && csrs.timer == 77);
	assert_int_equal(reach(SECOND, CLINT_BASE + 4, 2, false, 0), 1);
	reach(SECOND, CLINT_BASE + 4, 2, true, 0);
	assert_int_equal(machine.pending, 0);
}

static void other_harts_registers_are_out_of_reach(void **state)
{
	(void)state;
	soc_boot(MACHINE_MODE(""));
	machine.accesses = 0;
	for (uint64_t hart = 1; hart < 8; hart++) {
		reach(HART, CLINT_BASE + 4 * hart, 2, true, 1);
		reach(HART, MTIMECMP + 8 * hart, 3, true, 5);
		assert_int_equal(reach(HART, MTIMECMP + 8 * hart, 3, false, 1), 0);
	}
	assert_true(!machine.accesses && !machine.pending && !csrs.timer);
	assert_int_equal(machine.states[1].kicks | machine.states[2].kicks, 0);
	assert_int_equal(machine_cpu(HART)->guest->ignored, 14);
}

static void its_timer_and_a_watchdog_share_the_harts(void **state)
{
	(void)state;
	soc_boot(MACHINE_MODE(
		"hspv,watchdog-ms = <1000>;") "&rt { /delete-property/ hspv,guest-base; };");
	hspv_shortcut_store_to_clint(hspv_shortcut_machine(machine_cpu(HART)), MTIMECMP, 5);
	assert_int_equal(machine.alarm, 5);
	reach(HART, MTIMECMP, 3, true, UINT64_MAX);
	assert_in_range(machine.alarm, MACHINE_TIMEBASE / 2, 2 * MACHINE_TIMEBASE);
	assert_int_equal(csrs.timer, 0);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup(name, setup)
	const struct CMUnitTest tests[] = {
		TEST(it_starts_as_after_a_reset),
		TEST(a_hart_that_cannot_do_it_starts_nothing),
		TEST(the_real_mstatus_keeps_what_confines_the_guest),
		TEST(other_csrs_are_twins_or_constants),
		TEST(what_is_not_provided_halts_it),
		TEST(u_mode_and_a_store_to_the_time_halt_it_too),
		TEST(stubs_lead_each_cause_to_its_handler),
		TEST(exceptions_arrive_as_on_a_bare_machine),
		TEST(sites_are_patched_only_if_asked),
		TEST(code_in_another_region_is_not_patched),
		TEST(each_hart_has_its_part_of_the_clint),
		TEST(other_harts_registers_are_out_of_reach),
		TEST(its_timer_and_a_watchdog_share_the_harts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
