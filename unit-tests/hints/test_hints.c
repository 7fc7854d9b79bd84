/* SPDX-License-Identifier: BSD-2-Clause */
/* Why a guest is dead, on a port that delivers traps as a hart does. */
#include "base/cause.h"
#include "base/pte.h"
#include "core/hints.h"
#include "core/partition.h"
#include "core/walk.h"
#include "support/machine.h"

#define SPP 0x100UL
#define READ_MHARTID 0xf1402573U
#define READ_TIME 0xc0102573U
#define MRET 0x30200073U
#define RESERVED 0x00004073U
#define ENTRY LINUX_RAM
#define LOOP 2000
#define M_MODE_LINE(bits)                                                                          \
	"[hspv] linux: M-mode instruction " bits " at pc 0x80010100: an M-mode program needs "     \
	"hspv,machine-mode\r\n"
#define HANDLER_LINE(text) "[hspv] linux: no usable handler for " text "\r\n"

static struct hspv_csrs csrs;
static uint64_t status;
static unsigned int deliveries;

static void read_csrs(void *context, struct hspv_csrs *copy)
{
	(void)context;
	*copy = csrs;
}

static uint64_t fetch(void *context, uint64_t pc, uint32_t *instruction)
{
	(void)context, (void)pc;
	*instruction = machine.instruction;
	return machine.fetch_cause;
}

static void deliver(void *context, struct hspv_regs *regs)
{
	(void)context;
	if (machine.instruction == READ_TIME || machine.instruction == LW_A0_A1) {
		regs->pc += 4; /* Emulated. */
		return;
	}
	deliveries++;
	csrs.sepc = regs->pc;
	csrs.scause = machine.trap.cause;
	regs->pc = csrs.stvec & ~3UL;
	regs->status = FROM_SUPERVISOR | (regs->status & FROM_SUPERVISOR ? SPP : 0) |
		       (regs->status & HSPV_STATUS_MPV);
}

static int setup(void **state)
{
	(void)state;
	machine_reset(TWO_CONTEXTS_EACH);
	machine.port.read_csrs = read_csrs;
	machine.port.fetch = fetch;
	machine.port.forward = machine.port.redirect = deliver;
	machine_reboot();
	csrs = (struct hspv_csrs){ .stvec = GUEST_HANDLER };
	status = FROM_SUPERVISOR;
	deliveries = 0;
	return 0;
}

static void trap_on(unsigned int hart, uint64_t pc, uint64_t cause, uint64_t value)
{
	struct hspv_regs regs = { .pc = pc, .status = status };

	machine.trap = (struct hspv_trap){ cause, value };
	assert_int_equal(hspv_hart_trap(machine_cpu(hart), &regs, csrs.satp, &machine.trap),
			 HSPV_RESUME);
	status = regs.status;
}

static void illegal(uint64_t pc, uint32_t instruction)
{
	machine.instruction = instruction;
	trap_on(LINUX_HART, pc, HSPV_CAUSE_ILLEGAL, instruction);
}

static void sret(void)
{
	status &= ~SPP;
}

static uint32_t hints(void)
{
	return machine_cpu(LINUX_HART)->guest->hints;
}

static void restart(void)
{
	struct hspv_cpu *cpu = machine_cpu(LINUX_HART);
	struct hspv_entry entry = { 0 };

	hspv_hart_leave(cpu);
	machine.states[LINUX_HART].started = false;
	hspv_partition_start(cpu, MACHINE_LINUX);
	assert_int_equal(hspv_hart_enter(cpu, &entry), HSPV_RESUME);
	sret();
}

static void an_m_mode_instruction_is_logged_once_in_a_start_and_still_delivered(void **state)
{
	struct hspv_entry entry = { LINUX_RAM, 0, 1 };

	(void)state;
	for (unsigned int i = 0; i < LOOP; i++) {
		illegal(GUEST_PC, READ_MHARTID);
		sret();
	}
	assert_int_equal(hspv_hart_enter(machine_cpu(LINUX_HART_2), &entry), HSPV_RESUME);
	trap_on(LINUX_HART_2, GUEST_PC + 4, HSPV_CAUSE_ILLEGAL, 0);
	assert_console(M_MODE_LINE("0xf1402573"));
	assert_int_equal(deliveries, LOOP + 1);
	assert_int_equal(hints(), 1U << HSPV_HINT_MACHINE_MODE);
	restart();
	assert_int_equal(hints(), 0);
	machine.instruction = MRET;
	trap_on(LINUX_HART, GUEST_PC, HSPV_CAUSE_ILLEGAL, SW_A0_A1); /* A stale mtval. */
	assert_console(M_MODE_LINE("0x30200073"));
}

static void other_instructions_and_other_modes_do_not_count(void **state)
{
	/* sret, wfi, a reserved function with mstatus' number, hstatus, sstatus, and a constant. */
	static const uint32_t others[] = { 0x10200073, 0x10500073, 0x30004073,
					   0x60002573, 0x10002573, 0x30001513 };
	static const uint64_t modes[] = { 0, HSPV_STATUS_MPV, HSPV_STATUS_MPV | FROM_SUPERVISOR };

	(void)state;
	hspv_for_each(other, others, HSPV_COUNT(others)) {
		machine.instruction = *other;
		trap_on(LINUX_HART, GUEST_PC, HSPV_CAUSE_ILLEGAL, READ_MHARTID);
		sret();
	}
	machine.fetch_cause = HSPV_CAUSE_FETCH_PAGE;
	illegal(GUEST_PC, MRET);
	machine.fetch_cause = 0;
	csrs.stvec = 0;
	hspv_for_each(mode, modes, HSPV_COUNT(modes)) {
		for (unsigned int i = 0; i < LOOP; i++) {
			status = *mode | SPP;
			illegal(GUEST_PC, MRET);
		}
	}
	assert_console("");
	assert_int_equal(hints(), 0);
}

static void stvec_at_the_entry_is_no_handler_unless_the_instruction_is_emulated(void **state)
{
	(void)state;
	csrs.stvec = ENTRY;
	status |= SPP;
	illegal(GUEST_PC, READ_TIME);
	illegal(GUEST_PC, LW_A0_A1);
	assert_console("");
	for (unsigned int i = 0; i < LOOP; i++) {
		sret(); /* As start-up code does that clears sstatus. */
		illegal(GUEST_PC, RESERVED);
	}
	assert_console(
		HANDLER_LINE("exception 2 at pc 0x80010100: stvec 0x80010000 is still the entry"));
	assert_int_equal(hints(), 1U << HSPV_HINT_STVEC_UNSET);
}

static void an_m_mode_program_gets_one_line(void **state)
{
	(void)state;
	csrs.stvec = ENTRY;
	for (unsigned int i = 0; i < LOOP; i++)
		illegal(GUEST_PC, READ_MHARTID);
	assert_console(M_MODE_LINE("0xf1402573"));
	assert_int_equal(hints(), 1U << HSPV_HINT_MACHINE_MODE | 1U << HSPV_HINT_STVEC_UNSET);
}

static void a_handler_that_is_not_executable_names_the_trap_that_it_was_for(void **state)
{
	(void)state;
	illegal(GUEST_PC, MRET);
	(void)fake_uart_take(&machine.uart);
	/* The hart has delivered this one by itself. */
	csrs = (struct hspv_csrs){ .stvec = LINUX_ROM | 1,
				   .sepc = GUEST_PC + 8,
				   .scause = INTERRUPT(5) };
	trap_on(LINUX_HART, LINUX_ROM, HSPV_CAUSE_FETCH_ACCESS, LINUX_ROM);
	assert_non_null(strstr(fake_uart_take(&machine.uart),
			       HANDLER_LINE("interrupt 5 at pc 0x80010108: stvec 0x80020001 is not "
					    "executable, or not mapped")));
	for (unsigned int i = 0; i < LOOP; i++)
		trap_on(LINUX_HART, LINUX_ROM, HSPV_CAUSE_FETCH_ACCESS, LINUX_ROM);
	assert_null(strstr(fake_uart_take(&machine.uart), "handler"));
	assert_int_equal(machine_cpu(LINUX_HART)->guest->hint_pcs[HSPV_HINT_STVEC_BAD],
			 GUEST_PC + 8);
}

static void a_handler_that_is_not_mapped_is_found_at_the_delivery(void **state)
{
	uint64_t table = LINUX_RAM + 0x1000, *entries = machine_ram(table);

	(void)state;
	memset(entries, 0, 0x1000);
	entries[1] = FIRMWARE_RAM >> 2 | HSPV_RWX << 1 | HSPV_PTE_VALID;
	csrs.satp = 8UL << 60 | table >> 12;
	csrs.stvec = GUEST_HANDLER - FIRMWARE_RAM + 0x40000000;
	illegal(GUEST_PC, RESERVED);
	assert_console("");
	sret();
	csrs.stvec = GUEST_HANDLER;
	illegal(GUEST_PC, RESERVED);
	assert_console(HANDLER_LINE("exception 2 at pc 0x80010100: stvec 0x80010200 is not "
				    "executable, or not mapped"));
}

static void a_handler_that_traps_is_fatal_only_if_that_goes_on(void **state)
{
	(void)state;
	/* Probes whose handler does not return, and emulation inside a handler. */
	for (unsigned int i = 0; i < LOOP; i++)
		illegal(GUEST_PC + 4 * (i / 100), RESERVED);
	csrs.scause = INTERRUPT(5);
	for (unsigned int i = 0; i < LOOP; i++)
		illegal(csrs.sepc, LW_A0_A1);
	assert_console("");

	csrs.sepc = GUEST_PC;
	csrs.scause = HSPV_CAUSE_LOAD_PAGE;
	for (unsigned int i = 0; i < LOOP; i++) {
		illegal(GUEST_HANDLER + 4, READ_TIME);
		illegal(GUEST_HANDLER + 8, RESERVED);
	}
	assert_console(HANDLER_LINE("exception 13 at pc 0x80010100: stvec 0x80010200 leads to code "
				    "that traps itself"));
}

static void a_look_finds_a_loop_of_delegated_traps(void **state)
{
	struct hspv_cpu *cpu = machine_cpu(LINUX_HART);

	(void)state;
	csrs.sepc = GUEST_PC;
	csrs.scause = 3;
	hspv_hints_look(cpu, GUEST_HANDLER);
	csrs.sepc = GUEST_HANDLER;
	hspv_hints_look(cpu, GUEST_PC);
	assert_console("");
	hspv_hints_look(cpu, GUEST_HANDLER);
	assert_console(HANDLER_LINE("exception 3 at pc 0x80010200: stvec 0x80010200 leads to code "
				    "that traps itself"));
}

int main(void)
{
#define test(name) cmocka_unit_test_setup(name, setup)
	const struct CMUnitTest tests[] = {
		test(an_m_mode_instruction_is_logged_once_in_a_start_and_still_delivered),
		test(other_instructions_and_other_modes_do_not_count),
		test(stvec_at_the_entry_is_no_handler_unless_the_instruction_is_emulated),
		test(an_m_mode_program_gets_one_line),
		test(a_handler_that_is_not_executable_names_the_trap_that_it_was_for),
		test(a_handler_that_is_not_mapped_is_found_at_the_delivery),
		test(a_handler_that_traps_is_fatal_only_if_that_goes_on),
		test(a_look_finds_a_loop_of_delegated_traps),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
