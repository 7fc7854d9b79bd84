/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Where hspv_hart_trap() sends each kind of trap, and that all leave by one exit. "rt" on hart 3
 * takes the traps, and "linux" manages it. A paged guest's traps are in pager/test_pager.c.
 */
#include <hspv/control.h>

#include "drivers/plic/registers.h"
#include "support/machine.h"
#include "support/soc.h"

#define SYSTEM                                                                                     \
	"&config { wire { compatible = \"hspv,link\"; hspv,ends = <&rt &linux>; }; };"             \
	"&rt { hspv,nmi-devices = <&uart1>; }; &linux { hspv,manages = <&rt>; };"
#define WATCHED "&rt { hspv,watchdog-ms = <100>; };"
#define HART 3
#define MANAGER 1
#define NMI_SOURCE 11
#define OWN_PRIORITY (PLIC_BASE + 4 * 63) /* Of rt's end of the link. */
#define FOREIGN_RAM 0xa0000000UL
#define SBI_BASE 0x10
#define SBI_HSM 0x48534d
#define SBI_UNKNOWN 0x12345678
#define VIRTUALISED (1UL << 39) /* mstatus.MPV */

/* Who deals with a trap. */
enum taker {
	LIBRARY,
	SBI_IMPLEMENTATION,
	GUEST
};

static const struct kind {
	const char *name;
	uint64_t cause;
	enum taker taker;
	uint64_t address, extension, status;
	enum hspv_verdict verdict;
	unsigned int skipped; /* Bytes by which the library advances the pc. */
} kinds[] = {
	{ "an allowed SBI call", 9, SBI_IMPLEMENTATION, .extension = SBI_BASE },
	{ "a refused SBI call", 9, LIBRARY, .extension = SBI_UNKNOWN, .skipped = 4 },
	{ "an emulated load", 5, LIBRARY, OWN_PRIORITY, .skipped = 4 },
	{ "an emulated store", 7, LIBRARY, PLIC_BASE + 4 * 10, .skipped = 4 },
	{ "a denied load", 5, GUEST, .address = FOREIGN_RAM },
	{ "a denied store", 7, GUEST, .address = FOREIGN_RAM },
	{ "a denied fetch", 1, GUEST, .address = FOREIGN_RAM },
	{ "an illegal instruction", 2, .taker = SBI_IMPLEMENTATION },
	{ "a misaligned load", 4, SBI_IMPLEMENTATION, .address = OWN_PRIORITY + 1 },
	{ "a page fault", 13, SBI_IMPLEMENTATION, .address = OWN_PRIORITY },
	{ "a software interrupt", INTERRUPT(3), LIBRARY, .verdict = HSPV_EVENT },
	{ "a timer interrupt", INTERRUPT(7), .taker = SBI_IMPLEMENTATION },
	{ "a spurious external interrupt", INTERRUPT(11), .taker = LIBRARY },
	{ "a counter's overflow", INTERRUPT(13), .taker = SBI_IMPLEMENTATION },
	/* These two have the numbers of a load access fault and of an SBI call. */
	{ "interrupt 5", INTERRUPT(5), SBI_IMPLEMENTATION, .address = OWN_PRIORITY },
	{ "interrupt 9", INTERRUPT(9), SBI_IMPLEMENTATION, .extension = SBI_UNKNOWN },
	{ "a virtual machine's load", 5, GUEST, OWN_PRIORITY, .status = VIRTUALISED },
	{ "a virtual machine's ecall", 10, SBI_IMPLEMENTATION, .extension = SBI_UNKNOWN,
	  .status = VIRTUALISED },
	{ "a guest-page fault", 21, SBI_IMPLEMENTATION, OWN_PRIORITY, .status = VIRTUALISED },
};

static struct hspv_regs regs;

static enum hspv_verdict take(const struct kind *kind)
{
	regs = (struct hspv_regs){ .x = { [11] = kind->address, [17] = kind->extension },
				   .status = kind->status };
	machine.instruction = kind->cause == 7 ? SW_A0_A1 : LW_A0_A1;
	machine.forwards = machine.redirects = 0;
	machine.serves = 0;
	return machine_trap(HART, &regs, kind->cause, kind->address);
}

static enum hspv_verdict take_interrupt(unsigned int number)
{
	return take(&(struct kind){ .cause = INTERRUPT(number) });
}

#define expect(kind, condition)                                                                    \
	do {                                                                                       \
		if (!(condition))                                                                  \
			fail_msg("after %s, not so: %s", (kind)->name, #condition);                \
	} while (0)

static void command(uint64_t value)
{
	assert_true(soc_access(MANAGER, soc.t->plan.control.base + HSPV_CONTROL_COMMAND, 8, true,
			       &value));
}

static void access_link(unsigned int hart, uint64_t offset, uint8_t value)
{
	struct hspv_regs own = {
		.x = { [10] = value, [11] = soc.t->plan.link_ends->base + offset }
	};

	assert_int_equal(machine_fault(hart, &own, 0, SB_A0_A1, true), HSPV_RESUME);
}

static void each_kind_of_trap_has_one_taker(void **state)
{
	(void)state;
	soc_boot(SYSTEM);
	hspv_for_each(kind, kinds, HSPV_COUNT(kinds)) {
		expect(kind, take(kind) == kind->verdict);
		expect(kind, machine.forwards == (kind->taker == SBI_IMPLEMENTATION));
		expect(kind, machine.redirects == (kind->taker == GUEST));
		expect(kind, machine.serves == (kind->cause == INTERRUPT(3)));
		expect(kind, machine.trap.cause == kind->cause);
		expect(kind, regs.pc == (kind->taker == GUEST ? GUEST_HANDLER
							      : GUEST_PC + kind->skipped));
	}
}

static void each_kind_refreshes_the_virtual_interrupts(void **state)
{
	hspv_for_each(kind, kinds, HSPV_COUNT(kinds)) {
		uint64_t enables;

		soc_setup(state);
		soc_boot(SYSTEM);
		enables = PLIC_BASE + hspv_plic_enable(soc.t->plan.harts[HART].context);
		access_link(HART, 1, 1); /* IER: received data. */
		machine_store(HART, OWN_PRIORITY, 1);
		machine_store(HART, enables + 4, UINT32_C(1) << 31);
		access_link(MANAGER, 0, 'x');
		assert_false(machine.pending & HSPV_PENDING_EXTERNAL);
		(void)take(kind);
		expect(kind, machine.pending & HSPV_PENDING_EXTERNAL);
	}
}

static void each_kind_delivers_a_managers_nmi(void **state)
{
	(void)state;
	soc_boot(SYSTEM);
	hspv_for_each(kind, kinds, HSPV_COUNT(kinds)) {
		machine.events = 0;
		command(HSPV_COMMAND_NMI);
		expect(kind, take(kind) == HSPV_EVENT && machine.events == 1);
	}
}

static void each_kind_stops_the_hart_of_a_stopped_partition(void **state)
{
	(void)state;
	soc_boot(SYSTEM);
	command(HSPV_COMMAND_STOP);
	hspv_for_each(kind, kinds, HSPV_COUNT(kinds))
		expect(kind, take(kind) == HSPV_STOP);
}

static void a_hart_can_stop_itself_while_its_partition_runs(void **state)
{
	(void)state;
	soc_boot(SYSTEM);
	regs = (struct hspv_regs){ .x = { [16] = 1, [17] = SBI_HSM } };
	assert_int_equal(machine_trap(MANAGER, &regs, 9, 0), HSPV_STOP);
	assert_int_equal(machine.forwards, 0);
	assert_true(soc_runs(2));
}

static void an_external_interrupt_raises_its_devices_event(void **state)
{
	(void)state;
	soc_boot(SYSTEM);
	hspv_hart_event(machine_cpu(HART), HSPV_EVENT_FIRST_DEVICE, HSPV_EVENT_ENABLED);
	fake_plic_set_line(&machine.plic, NMI_SOURCE, true);
	assert_int_equal(take_interrupt(11), HSPV_EVENT);
	assert_int_equal(machine.event, HSPV_EVENT_FIRST_DEVICE);
}

static void a_watchdog_takes_its_harts_timer_interrupts(void **state)
{
	(void)state;
	soc_boot(WATCHED);
	assert_int_equal(take_interrupt(7), HSPV_RESUME);
	assert_int_equal(machine.forwards, 0);
	machine.clock += soc.t->plan.partitions[RT].watchdog;
	assert_int_equal(take_interrupt(7), HSPV_STOP);
	assert_logged("watchdog");
}

/* It has no guest to trap from, so the glue hands its interrupts over from where it rests. */
static void a_parked_hart_never_gets_a_guest(void **state)
{
	struct hspv_entry entry = { 0 };

	(void)state;
	soc_boot(SYSTEM);
	assert_int_equal(hspv_hart_enter(machine_cpu(PARKED_HART), &entry), HSPV_STOP);
	assert_int_equal(hspv_hart_interrupt(machine_cpu(PARKED_HART)), HSPV_STOP);
	assert_int_equal(hspv_hart_timer(machine_cpu(PARKED_HART), 0), HSPV_FORWARD);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(each_kind_of_trap_has_one_taker),
		soc_test(each_kind_refreshes_the_virtual_interrupts),
		soc_test(each_kind_delivers_a_managers_nmi),
		soc_test(each_kind_stops_the_hart_of_a_stopped_partition),
		soc_test(a_hart_can_stop_itself_while_its_partition_runs),
		soc_test(an_external_interrupt_raises_its_devices_event),
		soc_test(a_watchdog_takes_its_harts_timer_interrupts),
		soc_test(a_parked_hart_never_gets_a_guest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
