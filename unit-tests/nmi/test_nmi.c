/* SPDX-License-Identifier: BSD-2-Clause */
/* NMIs and T-Head's broadcast, on the small board: "rt" has hart 3, and uart1 with source 11. */
#include <hspv/control.h>

#include "drivers/plic/registers.h"
#include "support/machine.h"
#include "support/soc.h"

#define WITH_NMI "&rt { hspv,nmi-devices = <&uart1>; };"
#define C910 "&cpu3 { compatible = \"thead,c910\", \"riscv\"; };"
#define NO_BROADCASTS 0x600000
#define SSE 0x535345
#define SSE_REGISTER 2
#define EVENT HSPV_EVENT_FIRST_DEVICE
#define SOURCE 11
#define HART 3
#define MANAGER 1

static bool interrupts(unsigned int hart)
{
	return fake_plic_notifies(&machine.plic, machine_cpu(hart)->hart->machine_context);
}

static void boot_and_take_one(void)
{
	soc_boot(WITH_NMI);
	fake_plic_set_line(&machine.plic, SOURCE, true);
	assert_false(interrupts(HART));
	hspv_hart_event(machine_cpu(HART), EVENT, HSPV_EVENT_ENABLED);
	assert_true(interrupts(HART));
	assert_false(interrupts(0) || interrupts(1) || interrupts(2));
	assert_int_equal(hspv_hart_interrupt(machine_cpu(HART)), HSPV_EVENT);
	assert_int_equal(machine.event, EVENT);
}

static void a_source_stays_claimed_until_its_handler_completes(void **state)
{
	(void)state;
	boot_and_take_one();
	assert_false(interrupts(HART));
	hspv_hart_event(machine_cpu(HART), EVENT, HSPV_EVENT_COMPLETED);
	assert_true(interrupts(HART));
	assert_int_equal(hspv_hart_interrupt(machine_cpu(HART)), HSPV_EVENT);
	assert_int_equal(machine.events, 2);
}

static void a_hart_that_leaves_gives_its_source_back(void **state)
{
	(void)state;
	boot_and_take_one();
	hspv_hart_leave(machine_cpu(HART));
	assert_true(machine.plic.pending[SOURCE]); /* Again, as the line is still high. */
	assert_false(interrupts(HART));
}

static void ordinary_access_to_the_source_is_ignored(void **state)
{
	unsigned int context;

	(void)state;
	boot_and_take_one();
	context = machine_cpu(HART)->hart->context;
	machine_store(HART, PLIC_BASE + 4 * SOURCE, 0);
	machine_store(HART, PLIC_BASE + hspv_plic_enable(context), UINT32_MAX);
	assert_int_equal(machine.plic.priority[SOURCE], 1);
	assert_false(machine.plic.enabled[context][SOURCE]);
}

static void a_neighbour_has_no_such_event(void **state)
{
	(void)state;
	soc_boot(WITH_NMI);
	assert_int_equal(sbi(HART, SSE, SSE_REGISTER, EVENT).verdict, HSPV_FORWARD);
	assert_int_equal(sbi(HART, SSE, SSE_REGISTER, EVENT + 1).error, -3);
	assert_int_equal(sbi(MANAGER, SSE, SSE_REGISTER, EVENT).error, -3);
	fake_plic_set_line(&machine.plic, SOURCE, true);
	hspv_hart_event(machine_cpu(MANAGER), EVENT, HSPV_EVENT_ENABLED);
	assert_false(interrupts(MANAGER));
}

static void firmware_without_added_events_refuses_the_property(void **state)
{
	struct planned *t = soc_plan(WITH_NMI);

	(void)state;
	t->input.no_events = true;
	assert_int_equal(trees_run(t), HSPV_REFUSED);
	assert_finding(t, "not-supported", CONFIG_PATH "/rt", "hspv,nmi-devices", "1.6");
}

static void the_watchdog_warns_once_and_keeps_its_deadline(void **state)
{
	uint64_t warning;

	(void)state;
	soc_boot("&rt { hspv,watchdog-ms = <100>; hspv,watchdog-warning-ms = <30>; };");
	machine.clock = warning = machine.alarm;
	assert_int_equal(hspv_hart_timer(machine_cpu(HART), GUEST_PC), HSPV_RESUME);
	assert_true(hspv_hart_take_nmi(machine_cpu(HART), GUEST_PC));
	assert_int_equal(machine.event, HSPV_EVENT_SOFTWARE);
	assert_int_equal(machine.alarm, warning + 30 * MACHINE_TIMEBASE / 1000);
	assert_int_equal(hspv_hart_timer(machine_cpu(HART), GUEST_PC), HSPV_RESUME);
	assert_false(hspv_hart_take_nmi(machine_cpu(HART), GUEST_PC));
	machine.clock = machine.alarm;
	assert_int_equal(hspv_hart_timer(machine_cpu(HART), GUEST_PC), HSPV_STOP);
	assert_logged("hart 3 was at pc 0x80010100");
}

/* A glue's fast path sets the timer from these two, and changes the guest's. */
static void the_shared_timer_shows_both_times_and_takes_the_guests(void **state)
{
	struct hspv_shortcut shortcut;

	(void)state;
	soc_boot("&rt { hspv,watchdog-ms = <100>; };");
	hspv_shortcut_prepare(machine_cpu(HART), &shortcut);
	assert_int_equal(shortcut.shared_timer->own, machine.alarm);
	assert_int_equal(shortcut.shared_timer->guest, UINT64_MAX);
	machine.clock = shortcut.shared_timer->guest = machine.alarm - 1000;
	assert_int_equal(hspv_hart_timer(machine_cpu(HART), GUEST_PC), HSPV_RESUME);
	assert_true(machine.pending & HSPV_PENDING_TIMER);
	assert_int_equal(shortcut.shared_timer->guest, UINT64_MAX);
	assert_int_equal(shortcut.shared_timer->own, machine.alarm);
}

static void a_manager_learns_the_pc(void **state)
{
	uint64_t value = HSPV_COMMAND_NMI, block;

	(void)state;
	soc_boot("&linux { hspv,manages = <&rt>; };");
	block = soc.t->plan.control.base + RT * HSPV_CONTROL_STRIDE;
	assert_true(soc_access(MANAGER, block + HSPV_CONTROL_COMMAND, 8, true, &value));
	assert_int_equal(machine.states[HART].kicks, 1);
	assert_false(hspv_hart_take_nmi(machine_cpu(MANAGER), 0));
	assert_true(hspv_hart_take_nmi(machine_cpu(HART), RT_BASE + 2));
	assert_true(soc_access(MANAGER, block + HSPV_CONTROL_NMI_PC, 8, false, &value));
	assert_int_equal(value, RT_BASE + 2);
	assert_true(soc_runs(HART));
}

static void a_c910_stops_broadcasting(void **state)
{
	(void)state;
	machine.hints = 0x16e30c;
	soc_boot(C910);
	assert_int_equal(machine.hints, 0x16e30c | NO_BROADCASTS);
}

static void other_cores_never_see_that_csr(void **state)
{
	(void)state;
	soc_boot("");
	assert_int_equal(machine.hints, 0);
}

static void a_c910_that_goes_on_broadcasting_runs_no_guest(void **state)
{
	struct hspv_entry entry = { 0 };

	(void)state;
	machine.fixed_hints = 1 << 21;
	soc_plan(C910);
	assert_true(soc_apply());
	hspv_runtime_start(machine_cpu(1));
	assert_int_equal(hspv_hart_enter(machine_cpu(HART), &entry), HSPV_STOP);
	assert_logged("mhint does not read back");
}

static void an_event_past_its_own_changes_nothing_in_the_plic(void **state)
{
	(void)state;
	soc_boot(WITH_NMI);
	machine.accesses = 0;
	hspv_hart_event(machine_cpu(HART), EVENT + 1, HSPV_EVENT_ENABLED);
	assert_int_equal(machine.accesses, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(a_source_stays_claimed_until_its_handler_completes),
		soc_test(a_hart_that_leaves_gives_its_source_back),
		soc_test(ordinary_access_to_the_source_is_ignored),
		soc_test(a_neighbour_has_no_such_event),
		soc_test(firmware_without_added_events_refuses_the_property),
		soc_test(the_watchdog_warns_once_and_keeps_its_deadline),
		soc_test(the_shared_timer_shows_both_times_and_takes_the_guests),
		soc_test(a_manager_learns_the_pc),
		soc_test(a_c910_stops_broadcasting),
		soc_test(other_cores_never_see_that_csr),
		soc_test(a_c910_that_goes_on_broadcasting_runs_no_guest),
		soc_test(an_event_past_its_own_changes_nothing_in_the_plic),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
