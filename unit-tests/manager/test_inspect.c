/* SPDX-License-Identifier: BSD-2-Clause */
/* What a manager reads of its partitions. Unless a test says otherwise, "rt" manages "linux". */
#include <stdio.h>

#include "base/sbi.h"
#include "core/console.h"
#include "core/partition.h"
#include "core/walk.h"
#include "support/machine.h"
#include "support/soc.h"

#define CONTROL (LINUX_RAM - 0x1000)
#define BLOCK(owner) (CONTROL + (owner)*HSPV_CONTROL_STRIDE)
#define MACHINE_STATUS_BITS 0x1888 /* MPP, MPIE and MIE */

static void read_csrs(void *context, struct hspv_csrs *csrs)
{
	(void)context;
	*csrs = (struct hspv_csrs){ 101, 102, 103, 104, 105, 106, 107, 108 };
}

static void boot(uint32_t managed_by_linux, uint32_t managed_by_rt)
{
	machine_reset(TWO_CONTEXTS_EACH);
	machine.port.read_csrs = read_csrs;
	machine.partitions[MACHINE_LINUX].managed = managed_by_linux;
	machine.partitions[MACHINE_RT].managed = managed_by_rt;
	machine.plan.control = (struct hspv_range){ CONTROL, CONTROL + 0x1000 };
	machine_reboot();
}

static int setup(void **state)
{
	(void)state;
	boot(0, 1U << MACHINE_LINUX);
	return 0;
}

static bool choose(unsigned int hart, unsigned int owner, uint64_t number)
{
	return soc_access(hart, BLOCK(owner) + HSPV_CONTROL_ITEM, 8, true, &number);
}

static uint64_t load(unsigned int hart, unsigned int owner, uint64_t offset)
{
	uint64_t value = 0;

	assert_true(soc_access(hart, BLOCK(owner) + offset, 8, false, &value));
	return value;
}

/* Each of the two partitions reads the other's. */
static uint64_t item_of(unsigned int owner, uint64_t number)
{
	unsigned int manager = owner == MACHINE_LINUX ? RT_HART : LINUX_HART;

	assert_true(choose(manager, owner, number));
	return load(manager, owner, HSPV_CONTROL_ITEM);
}

#define item(kind, hart, index) item_of(MACHINE_LINUX, HSPV_ITEM(HSPV_ITEM_##kind, hart, index))

/* All that a journal holds. */
static char *journal_of(unsigned int owner, unsigned int end_kind, unsigned int kind)
{
	static char text[HSPV_JOURNAL_SIZE + 16];
	uint64_t end = item_of(owner, HSPV_ITEM(end_kind, 0, 0));
	uint64_t first = end > HSPV_JOURNAL_SIZE ? end - HSPV_JOURNAL_SIZE : 0;

	for (uint64_t at = first; at <= end; at += 8) {
		uint64_t word = item_of(owner, HSPV_ITEM(kind, 0, at));

		memcpy(text + (at - first), &word, sizeof(word));
	}
	assert_int_equal(strlen(text), end - first);
	return text;
}

static const char *without_times(char *text)
{
	char *to = text;

	for (const char *from = text; *from;) {
		from += strspn(from, "0123456789") + 1;
		while (*from && (*to++ = *from++) != '\n')
			;
	}
	*to = '\0';
	return text;
}

#define log_of(owner) without_times(journal_of(owner, HSPV_ITEM_LOG_END, HSPV_ITEM_LOG))
#define timed_console_of(owner) journal_of(owner, HSPV_ITEM_CONSOLE_END, HSPV_ITEM_CONSOLE)
#define console_of(owner) without_times(timed_console_of(owner))

static void print(unsigned int hart, const char *text)
{
	for (; *text; text++)
		sbi(hart, HSPV_SBI_LEGACY_PUTCHAR, 0, (uint8_t)*text);
	(void)fake_uart_take(&machine.uart);
}

static void prompt(unsigned int hart, const char *text)
{
	print(hart, text);
	sbi(hart, HSPV_SBI_LEGACY_GETCHAR, 0, 0);
}

static void stop(unsigned int hart, const struct hspv_regs *regs)
{
	if (regs)
		hspv_hart_keep_registers(machine_cpu(hart), regs);
	hspv_hart_leave(machine_cpu(hart));
	machine.states[hart].started = false;
	hspv_hart_stopped(machine_cpu(hart));
}

static void a_journal_has_only_its_own_partitions_lines(void **state)
{
	(void)state;
	boot(1U << MACHINE_RT, 1U << MACHINE_LINUX);
	print(LINUX_HART_2, "one\n");
	print(RT_HART, "secret\n");
	hspv_log(machine_cpu(RT_HART), "its own");
	hspv_log_about(machine_cpu(RT_HART), MACHINE_LINUX, "from rt's hart");
	hspv_log_about(machine_cpu(PARKED_HART), HSPV_NOBODY, "nobody's");
	assert_string_equal(console_of(MACHINE_LINUX), "one\n");
	assert_string_equal(log_of(MACHINE_LINUX), "linux: from rt's hart\n");
	assert_string_equal(console_of(MACHINE_RT), "secret\n");
	assert_string_equal(log_of(MACHINE_RT), "rt: its own\n");
}

static void a_line_is_kept_harmless_and_timed_even_if_the_uart_drops_it(void **state)
{
	(void)state;
	machine.uart.room = 0;
	machine.plan.timebase = 4000000;
	machine.clock = 80000000000000002;
	print(LINUX_HART, "\033[1G\r\302\233\n");
	assert_string_equal(timed_console_of(MACHINE_LINUX), "20000000000000000 ?[1G?\n");
}

static void a_prompt_is_kept_and_goes_on_in_its_line(void **state)
{
	(void)state;
	prompt(LINUX_HART, "> ");
	assert_string_equal(console_of(MACHINE_LINUX), "> ");
	prompt(LINUX_HART, "l");
	prompt(LINUX_HART, "s\n> ");
	print(LINUX_HART_2, "between\n");
	prompt(LINUX_HART, "1 x");
	print(LINUX_HART_2, "again\n");
	print(LINUX_HART, "\n");
	assert_string_equal(console_of(MACHINE_LINUX), "> ls\n> \nbetween\n> 1 x\nagain\n");
}

static void a_flood_pushes_out_only_its_own_consoles_lines(void **state)
{
	const char *text;
	char line[16];

	(void)state;
	boot(1U << MACHINE_RT, 1U << MACHINE_LINUX);
	print(RT_HART, "quiet\n");
	hspv_log(machine_cpu(LINUX_HART), "note");
	for (unsigned int i = 0; i < 1000; i++) {
		(void)snprintf(line, sizeof(line), "line %u\n", i);
		print(LINUX_HART, line);
	}
	assert_string_equal(console_of(MACHINE_RT), "quiet\n");
	assert_string_equal(log_of(MACHINE_LINUX), "linux: note\n");
	text = timed_console_of(MACHINE_LINUX);
	assert_int_equal(strlen(text), HSPV_JOURNAL_SIZE);
	assert_string_equal(text + HSPV_JOURNAL_SIZE - 9, "line 999\n");
	/* The byte before the oldest is gone, and its place holds the newest. */
	assert_int_equal(item(CONSOLE, 0, item(CONSOLE_END, 0, 0) - HSPV_JOURNAL_SIZE - 1) & 0xff,
			 0);
}

static void only_a_manager_reads_items(void **state)
{
	uint64_t value = 0;

	(void)state;
	machine.partitions[MACHINE_LINUX].watchdog = 1; /* So it has the page. */
	assert_int_equal(load(RT_HART, MACHINE_LINUX, HSPV_CONTROL_HARTS), 3);
	assert_false(
		soc_access(RT_HART, BLOCK(MACHINE_LINUX) + HSPV_CONTROL_HARTS, 8, true, &value));
	assert_false(choose(LINUX_HART, MACHINE_RT, HSPV_ITEM_LOG_END));
	assert_false(
		soc_access(LINUX_HART, BLOCK(MACHINE_RT) + HSPV_CONTROL_ITEM, 8, false, &value));
	assert_false(choose(RT_HART, 2, HSPV_ITEM_LOG_END));
	/* A partition's own block is as it always was. */
	assert_false(choose(LINUX_HART, MACHINE_LINUX, HSPV_ITEM_LOG_END));
	assert_false(choose(RT_HART, MACHINE_RT, HSPV_ITEM_LOG_END));
	assert_int_equal(load(LINUX_HART, MACHINE_LINUX, HSPV_CONTROL_HARTS), 0);
	assert_int_equal(load(RT_HART, MACHINE_RT, HSPV_CONTROL_ITEM), 0);
}

static void each_manager_has_its_own_choice(void **state)
{
	(void)state;
	boot(1U << MACHINE_RT, 1U << MACHINE_LINUX);
	assert_true(choose(RT_HART, MACHINE_LINUX, HSPV_ITEM(HSPV_ITEM_HART_ID, 1, 0)));
	assert_true(choose(LINUX_HART, MACHINE_RT, HSPV_ITEM(HSPV_ITEM_HART_ID, 0, 0)));
	assert_int_equal(load(RT_HART, MACHINE_LINUX, HSPV_CONTROL_ITEM), LINUX_HART_2);
	assert_int_equal(load(LINUX_HART_2, MACHINE_RT, HSPV_CONTROL_ITEM), RT_HART);
}

/* rt's record follows that of linux, and all of it that can be made so is not 0. */
static void no_item_reaches_past_its_own_record(void **state)
{
	struct hspv_regs regs;

	(void)state;
	boot(1U << MACHINE_RT, 1U << MACHINE_LINUX);
	memset(&regs, 0xff, sizeof(regs));
	for (unsigned int i = 0; i < 1000; i++)
		hspv_log(machine_cpu(RT_HART), "%s", fake_uart_take(&machine.uart) ? "secret" : "");
	hspv_hart_keep_registers(machine_cpu(LINUX_HART), &regs);
	hspv_hart_trap_counts(machine_cpu(LINUX_HART_2))[0] = 1;
	hspv_hart_trap_counts(machine_cpu(LINUX_HART))[HSPV_CAUSES] = 1;
	stop(LINUX_HART, NULL);
	machine_cpu(LINUX_HART)->guest->hints = UINT32_MAX;
	for (uint64_t index = 0; index < 200; index++) {
		assert_int_equal(item(EXCEPTIONS, 0, HSPV_CAUSES + index), 0);
		assert_int_equal(item(INTERRUPTS, 2, HSPV_CAUSES + index), 0);
		assert_int_equal(item(REGISTER, 0, HSPV_REGISTER_SATP + 1 + index), 0);
		assert_int_equal(item(EXCEPTIONS, 3 + index, 0), 0);
		assert_int_equal(item(HINT, 0, HSPV_HINT_HANDLER_TRAPS + 1 + index), 0);
		assert_int_equal(item(CONSOLE, 0, index << 40 | index), 0);
		assert_int_equal(item_of(MACHINE_LINUX, HSPV_ITEM_HINT_PC + 1 + index), 0);
	}
}

static void the_glues_counts_are_read_by_hart_and_cause(void **state)
{
	uint64_t *counts = hspv_hart_trap_counts(machine_cpu(LINUX_HART_3));

	(void)state;
	counts[9] = UINT64_MAX;
	counts[HSPV_CAUSES + 7] = 5;
	assert_int_equal(item(HART_ID, 2, 0), LINUX_HART_3);
	assert_int_equal(item(EXCEPTIONS, 2, 9), UINT64_MAX);
	assert_int_equal(item(INTERRUPTS, 2, 7), 5);
	assert_int_equal(item(EXCEPTIONS, 2, 7) | item(EXCEPTIONS, 1, 9), 0);
}

static void a_partition_that_nobody_manages_has_no_record(void **state)
{
	size_t one = hspv_runtime_size(&machine.plan);

	(void)state;
	assert_null(hspv_hart_trap_counts(machine_cpu(RT_HART)));
	assert_null(hspv_hart_trap_counts(machine_cpu(PARKED_HART)));
	hspv_hart_keep_registers(machine_cpu(RT_HART), &(struct hspv_regs){ 0 });
	machine.partitions[MACHINE_RT].managed = 0;
	assert_in_range(one - hspv_runtime_size(&machine.plan), 2 * HSPV_JOURNAL_SIZE,
			3 * HSPV_JOURNAL_SIZE);
}

static void registers_are_those_of_the_last_stop_while_it_is_halted(void **state)
{
	struct hspv_regs regs = { .pc = GUEST_PC, .status = MACHINE_STATUS_BITS | 0x122 };
	struct hspv_guest *guest = machine_cpu(LINUX_HART)->guest;
	struct hspv_entry entry = { 0 };

	(void)state;
	for (unsigned int i = 0; i < 32; i++)
		regs.x[i] = 1000 + i;
	sbi(LINUX_HART, HSPV_SBI_HSM, 0, LINUX_HART_2, LINUX_RAM);
	assert_int_equal(hspv_hart_enter(machine_cpu(LINUX_HART_2), &entry), HSPV_RESUME);
	stop(LINUX_HART_2, &(struct hspv_regs){ .status = HSPV_STATUS_MPV });
	assert_int_equal(item(REGISTER, 1, HSPV_REGISTER_MODE), HSPV_MODE_NONE);
	stop(LINUX_HART, &regs);
	assert_int_equal(item(REGISTER, 0, HSPV_REGISTER_MODE), HSPV_MODE_S);
	assert_int_equal(item(REGISTER, 1, HSPV_REGISTER_MODE), HSPV_MODE_VU);
	assert_int_equal(item(REGISTER, 2, HSPV_REGISTER_MODE), HSPV_MODE_NONE);
	for (unsigned int i = 1; i < 32; i++)
		assert_int_equal(item(REGISTER, 0, i), 1000 + i);
	assert_int_equal(item(REGISTER, 0, HSPV_REGISTER_PC), GUEST_PC);
	assert_int_equal(item(REGISTER, 0, HSPV_REGISTER_SSTATUS), 0x122);
	for (unsigned int i = HSPV_REGISTER_STVEC; i <= HSPV_REGISTER_SATP; i++)
		assert_int_equal(item(REGISTER, 0, i), 101 + i - HSPV_REGISTER_STVEC);

	hspv_lock(&guest->lock);
	hspv_partition_start(machine_cpu(RT_HART), MACHINE_LINUX);
	hspv_unlock(&guest->lock);
	assert_int_equal(hspv_hart_enter(machine_cpu(LINUX_HART), &entry), HSPV_RESUME);
	stop(LINUX_HART, &regs);
	assert_int_equal(item(REGISTER, 0, HSPV_REGISTER_MODE), HSPV_MODE_S);
	assert_int_equal(item(REGISTER, 1, HSPV_REGISTER_MODE), HSPV_MODE_NONE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_journal_has_only_its_own_partitions_lines),
		cmocka_unit_test_setup(a_line_is_kept_harmless_and_timed_even_if_the_uart_drops_it,
				       setup),
		cmocka_unit_test_setup(a_prompt_is_kept_and_goes_on_in_its_line, setup),
		cmocka_unit_test(a_flood_pushes_out_only_its_own_consoles_lines),
		cmocka_unit_test_setup(only_a_manager_reads_items, setup),
		cmocka_unit_test(each_manager_has_its_own_choice),
		cmocka_unit_test(no_item_reaches_past_its_own_record),
		cmocka_unit_test_setup(the_glues_counts_are_read_by_hart_and_cause, setup),
		cmocka_unit_test_setup(a_partition_that_nobody_manages_has_no_record, setup),
		cmocka_unit_test_setup(registers_are_those_of_the_last_stop_while_it_is_halted,
				       setup),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
