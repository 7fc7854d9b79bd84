/* SPDX-License-Identifier: BSD-2-Clause */
/* What the guests of concurrent harts do, and what they must then see. */
#include "base/sbi.h"
#include "harts.h"
#include "support/random_system.h"

#define MANAGED(field) (CONTROL_BASE + MACHINE_LINUX * HSPV_CONTROL_STRIDE + HSPV_CONTROL_##field)
#define FLOOD_LINES 12
#define SLOW_LINE_SWITCHES 200

enum {
	BYTE,
	WORD = 2,
	DOUBLE
};

enum {
	UART_DATA,
	UART_ENABLE,
	UART_IDENTITY,
	UART_STATUS = 5,
	UART_SCRATCH = 7
};

/* Of one run. */
static struct run {
	unsigned int steps, goal;
	bool strays;
	unsigned int sent[2], received[2];
	bool listening[MACHINE_HARTS], serving[2];
	unsigned int ready;	  /* Bitmap of the harts that are ready to flood the console. */
	unsigned int last_sender; /* The partition whose line was sent last. */
	enum {
		MEDDLE,
		AWAIT_HALT,
		AWAIT_START
	} phase;
} run;

static unsigned int owner_of(unsigned int hart)
{
	return machine.harts[hart].owner;
}

static void print(unsigned int hart)
{
	for (uint32_t left = 1 + scheduler_pick(6); left; left--)
		guest_call(HSPV_SBI_DBCN, 2, 'a' + hart, 0);
	if (scheduler_pick(2))
		guest_call(HSPV_SBI_DBCN, 2, '\n', 0);
}

/* Each hart has a source to itself, in an enable word that is also the others'. */
static void use_plic(unsigned int hart)
{
	unsigned int source = hart == RT_HART ? 11 : hart, foreign = hart == RT_HART ? 1 : 11;
	uint32_t priority = scheduler_pick(8), enabled = scheduler_pick(2) << source;

	guest_store(PRIORITY(source), WORD, priority);
	guest_store(ENABLE(hart, source), WORD, enabled | 1U << foreign);
	guest_store(PRIORITY(foreign), WORD, scheduler_pick(8));
	guest_store(ENABLE(hart == RT_HART ? LINUX_HART : RT_HART, source), WORD, UINT32_MAX);
	expect(guest_load(PRIORITY(source), WORD) == priority);
	expect(guest_load(ENABLE(hart, source), WORD) == enabled);
}

/* Everything but what ends a partition. */
static enum hspv_verdict work(unsigned int hart)
{
	switch (scheduler_pick(8)) {
	case 0:
		use_plic(hart);
		break;
	case 1:
		print(hart);
		break;
	case 2:
		if (!scheduler_pick(8))
			guest_load(FIRMWARE_RAM, WORD);
		break;
	case 3:
		return guest_call(HSPV_SBI_RFENCE, 0, 0, 0);
	case 4:
		return guest_call(HSPV_SBI_HSM, 0, LINUX_HART + scheduler_pick(3), LINUX_RAM);
	case 5:
		guest_load(LINK_BASE + UART_STATUS + scheduler_pick(3), BYTE);
		guest_store(LINK_BASE + UART_SCRATCH, BYTE, hart);
		break;
	default:
		scheduler_yield();
	}
	return HSPV_RESUME;
}

/* Counts what the runs have done, for the report and to show that they did something. */
static void run_seeds(unsigned long count, enum hspv_verdict (*guest)(unsigned int hart),
		      bool watched)
{
	unsigned long before = scheduler_switches(), lines = 0, fences = 0, starts = 0, faults = 0;

	count = random_case_count(count);
	for (uint64_t seed = 0; seed < count; seed++) {
		run = (struct run){ .goal = 20U << seed % 4, .strays = seed / 4 % 2 };
		harts_run(seed, watched ? 200UL << seed % 5 : 0, guest);
		lines += harts.lines;
		fences += harts.fence_count;
		starts += machine.runtime->guests[MACHINE_LINUX].starts;
		faults += machine.runtime->guests[MACHINE_LINUX].faults;
	}
	print_message("%lu runs: %lu switches, %lu lines, %lu fences, %lu starts, %lu faults\n",
		      count, scheduler_switches() - before, lines, fences, starts, faults);
	assert_true(lines > count && fences > count);
	assert_true(watched ? starts > 3 * count / 2 && faults > count / 4
			    : starts == count && !faults);
}

static enum hspv_verdict come_and_go(unsigned int hart)
{
	harts.done |= ++run.steps > 4 * run.goal && machine.runtime->guests[MACHINE_LINUX].starts;
	if (hart != LINUX_HART && hart != RT_HART && !scheduler_pick(6))
		return guest_call(HSPV_SBI_HSM, 1, 0, 0);
	return work(hart);
}

static void harts_share_the_plic_and_the_console_and_stop_between_fences(void **state)
{
	(void)state;
	run_seeds(250, come_and_go, false);
}

/*
 * Checks that the line just sent is not from the same partition as the one before. It then keeps
 * the UART for so long that every other flooding hart joins the queue.
 */
static void check_turn(unsigned int owner)
{
	expect(!run.steps || harts.done || owner != run.last_sender);
	run.last_sender = owner;
	harts.done |= ++run.steps == FLOOD_LINES;
	for (unsigned int left = SLOW_LINE_SWITCHES; left; left--)
		scheduler_yield();
}

/* No hart prints before all are ready, as a partition that is alone rightly gets every turn. */
static enum hspv_verdict flood(unsigned int hart)
{
	const unsigned int guest_harts = (2U << RT_HART) - (1U << LINUX_HART);

	/* Linux's boot hart first starts that partition's other harts. */
	if (hart == LINUX_HART && !(run.ready & 1U << hart))
		for (unsigned int other = LINUX_HART + 1; other < RT_HART; other++)
			guest_call(HSPV_SBI_HSM, 0, other, LINUX_RAM);
	run.ready |= 1U << hart;
	if (run.ready != guest_harts) {
		scheduler_yield();
		return HSPV_RESUME;
	}
	harts.line_sent = check_turn;
	guest_call(HSPV_SBI_DBCN, 2, 'a' + hart, 0);
	return guest_call(HSPV_SBI_DBCN, 2, '\n', 0);
}

/* Linux floods from three harts and the RTOS from one, and still their lines alternate. */
static void partitions_take_turns_at_the_console(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < 20; seed++) {
		run = (struct run){ 0 };
		harts_run(seed, 0, flood);
		assert_true(run.steps >= FLOOD_LINES);
	}
}

/* Bytes are read only on an interrupt, so one that is lost stalls the run. */
static void serve_link(unsigned int hart)
{
	unsigned int owner = owner_of(hart);
	uint64_t source = guest_load(CLAIM(hart), WORD);

	if (!source)
		return;
	expect(source == LINK_SOURCE(owner) && !run.serving[owner]);
	run.serving[owner] = true;
	for (uint32_t left = 1 + scheduler_pick(4);
	     left && guest_load(LINK_BASE + UART_STATUS, BYTE) & 1; left--)
		expect(guest_load(LINK_BASE + UART_DATA, BYTE) == run.received[owner]++ % 251);
	run.serving[owner] = false;
	guest_store(CLAIM(hart), WORD, source);
}

static enum hspv_verdict talk(unsigned int hart)
{
	unsigned int owner = owner_of(hart), source = LINK_SOURCE(owner);
	bool connected = run.listening[LINUX_HART] && run.listening[RT_HART];

	if (!run.listening[hart]) {
		guest_store(PRIORITY(source), WORD, 1);
		guest_store(ENABLE(hart, source), WORD, 1U << source % 32);
		guest_store(LINK_BASE + UART_ENABLE, BYTE, 1);
		run.listening[hart] = true;
	} else if (harts.at[hart].pending & HSPV_PENDING_EXTERNAL) {
		serve_link(hart);
	} else if ((hart == LINUX_HART || hart == RT_HART) && connected &&
		   run.sent[owner] < run.goal / 4 && scheduler_pick(2)) {
		guest_store(LINK_BASE + UART_DATA, BYTE, run.sent[owner]++ % 251);
	} else if (run.sent[MACHINE_LINUX] + run.sent[MACHINE_RT] < run.goal / 4) {
		return work(hart);
	} else {
		scheduler_yield();
	}
	harts.done |= run.received[MACHINE_LINUX] == run.goal / 4 &&
		      run.received[MACHINE_RT] == run.goal / 4;
	return HSPV_RESUME;
}

static void a_link_loses_no_byte_and_no_interrupt(void **state)
{
	(void)state;
	run_seeds(250, talk, false);
}

static bool master_is_open(void)
{
	return fake_mpu_rights(&harts.mpu, TRACE, LINUX_RAM);
}

static void command(uint64_t value)
{
	guest_store(MANAGED(COMMAND), DOUBLE, value);
}

static void load_image(void)
{
	command(HSPV_COMMAND_LOAD);
	for (unsigned int left = IMAGE_SIZE / 8; left; left--)
		guest_store(MANAGED(IMAGE_DATA), DOUBLE, UINT64_MAX);
	command(HSPV_COMMAND_LOADED);
}

static void meddle(void)
{
	switch (scheduler_pick(10)) {
	case 0:
		command(HSPV_COMMAND_STOP);
		break;
	case 1:
		command(HSPV_COMMAND_NMI);
		break;
	case 2:
		load_image();
		break;
	case 3:
	case 4:
		command(HSPV_COMMAND_START);
		break;
	case 5:
		for (uint64_t offset = 0; offset < HSPV_CONTROL_STRIDE; offset += 8)
			guest_load(MANAGED(STATE) + offset, DOUBLE);
		break;
	case 6:
		guest_store(LINK_BASE + scheduler_pick(8), BYTE, scheduler_pick(256));
		break;
	default:
		work(RT_HART);
	}
}

/* Whatever has gone before, the manager can halt the partition, reload it and start it. */
static void manage(void)
{
	bool halted = guest_load(MANAGED(STATE), DOUBLE) == HSPV_STATE_HALTED;

	for (unsigned int hart = LINUX_HART; halted && hart < RT_HART; hart++)
		expect(harts.at[hart].state == STOPPED && !master_is_open());
	if (run.phase == MEDDLE && ++run.steps < run.goal) {
		meddle();
	} else if (run.phase == MEDDLE) {
		command(HSPV_COMMAND_STOP);
		run.phase = AWAIT_HALT;
	} else if (halted) {
		load_image();
		run.phase = AWAIT_START;
		command(HSPV_COMMAND_START);
	} else {
		scheduler_yield();
	}
}

static enum hspv_verdict misbehave(unsigned int hart)
{
	switch (scheduler_pick(40)) {
	case 0:
		return guest_call(HSPV_SBI_SRST, 0, scheduler_pick(4) != 0, 0);
	case 1:
		hspv_hart_fatal(machine_cpu(hart));
		return HSPV_STOP;
	case 2:
	case 3:
		return guest_call(HSPV_SBI_HSM, 1, 0, 0);
	case 4:
		if (run.strays)
			expect(!fake_mpu_transfer(&harts.mpu, TRACE, RT_RAM, true));
		return HSPV_RESUME;
	case 5:
		guest_store(MANAGED(WATCHDOG), DOUBLE, 0);
		return HSPV_RESUME;
	case 6:
		guest_load(MANAGED(STATE) + 8 * scheduler_pick(16), DOUBLE);
		return HSPV_RESUME;
	default:
		return work(hart);
	}
}

static enum hspv_verdict live_and_die(unsigned int hart)
{
	if (hart == RT_HART) {
		manage();
		return HSPV_RESUME;
	}
	/* A stray transfer blocks the master a moment before it stops the partition. */
	expect(run.strays || master_is_open() ||
	       machine.runtime->guests[MACHINE_LINUX].state != HSPV_STATE_RUNNING);
	harts.done |= run.phase == AWAIT_START;
	return misbehave(hart);
}

static void a_partition_stops_and_starts_under_its_manager(void **state)
{
	(void)state;
	run_seeds(500, live_and_die, true);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(harts_share_the_plic_and_the_console_and_stop_between_fences),
		cmocka_unit_test(partitions_take_turns_at_the_console),
		cmocka_unit_test(a_link_loses_no_byte_and_no_interrupt),
		cmocka_unit_test(a_partition_stops_and_starts_under_its_manager),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
