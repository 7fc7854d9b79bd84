/* SPDX-License-Identifier: BSD-2-Clause */
/* The shared console. Time is the fake machine's, so nothing depends on the host's speed. */
#include <pthread.h>
#include <sched.h>

#include "base/sbi.h"
#include "core/console.h"
#include "support/machine.h"

/* Twice the longest line at 115200 baud, rounded up. */
#define LINE_TICKS 28000

static uint64_t print(unsigned int hart, const char *text)
{
	uint64_t buffer = hart == RT_HART ? RT_RAM : LINUX_RAM + 0x1000UL * hart;

	memcpy(machine_ram(buffer), text, strlen(text) + 1);
	return sbi(hart, HSPV_SBI_DBCN, 0, strlen(text), buffer).value;
}

static const char *repeat(char byte, size_t count)
{
	static char text[2048];

	memset(text, byte, count);
	text[count] = '\0';
	return text;
}

static void lines_come_out_whole_and_tagged(void **state)
{
	(void)state;
	print(LINUX_HART, "one ");
	print(LINUX_HART_2, "two\r\n\n");
	print(RT_HART, "three\n");
	print(LINUX_HART, "more\n");
	assert_console("[linux] two\r\n[linux] \r\n[rt] three\r\n[linux] one more\r\n");
}

static void long_lines_are_folded_and_long_writes_are_partial(void **state)
{
	(void)state;
	print(RT_HART, repeat('x', HSPV_LINE_LENGTH));
	print(RT_HART, "\n");
	assert_int_equal(strlen(fake_uart_take(&machine.uart)), HSPV_LINE_LENGTH + 7);
	print(RT_HART, repeat('x', HSPV_LINE_LENGTH));
	print(RT_HART, "y\n");
	assert_string_equal(fake_uart_take(&machine.uart) + HSPV_LINE_LENGTH + 4,
			    "x\r\n[rt] y\r\n");
	assert_int_equal(print(RT_HART, repeat('x', 2000)), 1024);
}

static void a_guest_cannot_rub_out_its_tag(void **state)
{
	(void)state;
	sbi(LINUX_HART, HSPV_SBI_DBCN, 2, 0);
	print(LINUX_HART, "\r\b\033[1G\177\t[rt] x\n");
	assert_console("[linux] ???[1G?\t[rt] x\r\n");
	/* In UTF-8: CSI and NEL, which are controls, then a degree sign and an ellipsis. */
	print(LINUX_HART, "\302\233G\302\205 \302\260\342\200\246\n");
	assert_console("[linux] ?G? \302\260\342\200\246\r\n");
}

static void ask_for_input(unsigned int hart)
{
	sbi(hart, HSPV_SBI_LEGACY_GETCHAR, 0, 0);
}

static void a_prompt_shows_once_and_the_echo_follows_it(void **state)
{
	(void)state;
	ask_for_input(LINUX_HART);
	print(LINUX_HART, "> ");
	assert_console("");
	sbi(LINUX_HART, HSPV_SBI_DBCN, 1, 8, LINUX_RAM);
	assert_console("[linux] > ");
	ask_for_input(LINUX_HART);
	assert_console("");
	print(LINUX_HART, "l");
	ask_for_input(LINUX_HART);
	assert_console("l");
	print(LINUX_HART, "s\nout\n> ");
	ask_for_input(LINUX_HART);
	print(LINUX_HART, "\n");
	assert_console("s\r\n[linux] out\r\n[linux] > \r\n");
}

static void a_prompt_that_another_line_has_cut_off_is_tagged_anew(void **state)
{
	(void)state;
	print(LINUX_HART, "> ");
	ask_for_input(LINUX_HART);
	print(RT_HART, "tick\n");
	print(LINUX_HART, "[rt] x");
	ask_for_input(LINUX_HART);
	assert_console("[linux] > \r\n[rt] tick\r\n[linux] > [rt] x");
	print(LINUX_HART_2, "$ ");
	ask_for_input(LINUX_HART_2);
	print(LINUX_HART, "\n");
	hspv_log(machine_cpu(LINUX_HART_2), "note");
	assert_console("\r\n[linux] $ \r\n[hspv] linux: note\r\n");
	machine.uart.room = 0;
	print(LINUX_HART_2, "lost");
	ask_for_input(LINUX_HART_2);
	machine.uart.room = SIZE_MAX;
	print(LINUX_HART_2, "!\n");
	assert_console("\r\n[hspv] 1 lines dropped\r\n[linux] $ lost!\r\n");
}

/* The UART's owner writes to it unseen, so a line left open could go on after that one's newline.
 */
static void only_the_partition_that_has_the_input_leaves_a_line_open(void **state)
{
	(void)state;
	print(RT_HART, "> ");
	ask_for_input(RT_HART);
	ask_for_input(RT_HART);
	assert_console("[rt] > \r\n");
	print(RT_HART, "[linux] x\n");
	assert_console("[rt] > [linux] x\r\n");
}

static void a_prompt_cannot_end_within_a_control_character(void **state)
{
	(void)state;
	print(LINUX_HART, "\302");
	ask_for_input(LINUX_HART);
	print(LINUX_HART, "\233G\302");
	ask_for_input(LINUX_HART);
	print(LINUX_HART, "\260\n");
	assert_console("[linux] ?G\302\260\r\n");
}

static void a_stalled_uart_costs_a_bounded_wait_and_is_counted(void **state)
{
	(void)state;
	machine.uart.room = 10;
	print(LINUX_HART, "secret\n");
	print(RT_HART, "lost\n");
	assert_in_range(machine.clock, LINE_TICKS, 2 * LINE_TICKS);
	machine.uart.room = SIZE_MAX;
	print(RT_HART, "back\nagain\n");
	assert_console("[linux] se\r\n[hspv] 2 lines dropped\r\n[rt] back\r\n[rt] again\r\n");
}

static void one_call_waits_for_a_stalled_uart_only_once(void **state)
{
	(void)state;
	machine.uart.room = 0;
	assert_int_equal(print(RT_HART, repeat('\n', 20)), 1);
	assert_in_range(machine.clock, 1, LINE_TICKS);
}

static void each_kind_of_uart_writes_and_only_its_reader_reads(void **state)
{
	static const struct hspv_uart kinds[] = {
		{ UART_BASE, 115200, HSPV_UART_8250, 0, 1, MACHINE_LINUX },
		{ UART_BASE, 115200, HSPV_UART_8250, 2, 4, MACHINE_LINUX },
		{ UART_BASE, 115200, HSPV_UART_SIFIVE, 0, 4, MACHINE_LINUX },
	};

	(void)state;
	hspv_for_each(kind, kinds, 3) {
		machine.plan.console = *kind;
		machine.uart.input = "a\377";
		print(RT_HART, "x\n");
		assert_console("[rt] x\r\n");
		assert_int_equal(sbi(RT_HART, HSPV_SBI_DBCN, 1, 8, RT_RAM).value, 0);
		assert_int_equal(sbi(RT_HART, HSPV_SBI_LEGACY_GETCHAR, 0, 0).error, -1);
		assert_int_equal(sbi(LINUX_HART, HSPV_SBI_DBCN, 1, 8, LINUX_RAM).value, 2);
		assert_memory_equal(machine_ram(LINUX_RAM), "a\377", 2);
	}
}

static void nothing_lands_in_the_divisor_while_the_owner_sets_the_baud_rate(void **state)
{
	(void)state;
	machine.uart.line_control = 0x83;
	machine.uart.divisor = 2;
	machine.uart.input = "a";
	print(RT_HART, "lost\n");
	assert_int_equal(sbi(LINUX_HART, HSPV_SBI_LEGACY_GETCHAR, 0, 0).error, -1);
	assert_int_equal(machine.uart.divisor, 2);
	machine.uart.line_control = 0x03;
	print(RT_HART, "x\n");
	assert_console("\r\n[hspv] 1 lines dropped\r\n[rt] x\r\n");
}

static void the_firmwares_own_text_waits_for_the_poll(void **state)
{
	struct hspv_cpu *cpu = machine_cpu(RT_HART);

	(void)state;
	for (const char *text = "a\n\nb\n"; *text; text++)
		hspv_hart_remark(cpu, *text);
	assert_console("");
	hspv_hart_poll(cpu);
	assert_console("[hspv] rt: a\r\n[hspv] rt: b\r\n");
	for (unsigned int i = 0; i < 10000; i++)
		hspv_hart_remark(cpu, 'x');
	hspv_hart_poll(cpu);
	assert_in_range(strlen(fake_uart_take(&machine.uart)), HSPV_LINE_LENGTH,
			2 * HSPV_LINE_LENGTH);
}

static atomic_bool reached, released;

static bool held_uart(void *uart, uint64_t offset, unsigned int width, bool store, uint64_t *value)
{
	for (reached = true; !released;)
		sched_yield();
	return fake_uart_access(uart, offset, width, store, value);
}

static void *print_line(void *hart)
{
	print((unsigned int)((struct hspv_hart *)hart)->id, "x\n");
	return NULL;
}

static void a_flood_from_many_harts_delays_a_neighbour_by_one_line(void **state)
{
	(void)state;
	atomic_uint *queued = &machine.runtime->uart_lock.next;
	pthread_t threads[MACHINE_HARTS];
	unsigned int ahead;

	machine.plan.console.base = 0x20000000;
	machine_attach(machine.plan.console.base, 0x100, held_uart, &machine.uart);
	for (unsigned int hart = LINUX_HART; hart < RT_HART; hart++)
		assert_int_equal(
			pthread_create(&threads[hart], NULL, print_line, &machine.harts[hart]), 0);
	while (!reached || (machine_cpu(LINUX_HART)->guest->console.next < 3 && *queued < 3))
		sched_yield();
	ahead = *queued;
	assert_int_equal(
		pthread_create(&threads[RT_HART], NULL, print_line, &machine.harts[RT_HART]), 0);
	while (*queued == ahead)
		sched_yield();
	released = true;
	for (unsigned int hart = LINUX_HART; hart <= RT_HART; hart++)
		pthread_join(threads[hart], NULL);
	assert_console("[linux] x\r\n[rt] x\r\n[linux] x\r\n[linux] x\r\n");
}

static atomic_bool refused;

static void *ask_to_log(void *cpu)
{
	refused = !hspv_log_allowed(cpu);
	return NULL;
}

static void a_suppressed_message_does_not_wait_for_the_uart(void **state)
{
	struct hspv_cpu *cpu = machine_cpu(LINUX_HART_2);
	pthread_t printer, logger;
	bool queued = false;
	unsigned int turns;

	(void)state;
	while (hspv_log_allowed(cpu))
		;
	reached = released = false;
	machine.plan.console.base = 0x20000000;
	machine_attach(machine.plan.console.base, 0x100, held_uart, &machine.uart);
	assert_int_equal(pthread_create(&printer, NULL, print_line, &machine.harts[LINUX_HART]), 0);
	while (!reached)
		sched_yield();
	turns = cpu->guest->console.next;
	assert_int_equal(pthread_create(&logger, NULL, ask_to_log, cpu), 0);
	for (; !refused && !queued; sched_yield())
		queued = cpu->guest->console.next != turns;
	released = true;
	pthread_join(printer, NULL);
	pthread_join(logger, NULL);
	assert_false(queued);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		machine_test(lines_come_out_whole_and_tagged),
		machine_test(long_lines_are_folded_and_long_writes_are_partial),
		machine_test(a_guest_cannot_rub_out_its_tag),
		machine_test(a_prompt_shows_once_and_the_echo_follows_it),
		machine_test(a_prompt_that_another_line_has_cut_off_is_tagged_anew),
		machine_test(only_the_partition_that_has_the_input_leaves_a_line_open),
		machine_test(a_prompt_cannot_end_within_a_control_character),
		machine_test(a_stalled_uart_costs_a_bounded_wait_and_is_counted),
		machine_test(one_call_waits_for_a_stalled_uart_only_once),
		machine_test(each_kind_of_uart_writes_and_only_its_reader_reads),
		machine_test(nothing_lands_in_the_divisor_while_the_owner_sets_the_baud_rate),
		machine_test(the_firmwares_own_text_waits_for_the_poll),
		machine_test(a_flood_from_many_harts_delays_a_neighbour_by_one_line),
		machine_test(a_suppressed_message_does_not_wait_for_the_uart),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
