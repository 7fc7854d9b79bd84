/* SPDX-License-Identifier: BSD-2-Clause */
/* The PLIC as a partition sees it, through trapped instructions. */
#include "support/machine.h"

#define PRIORITY(source) (PLIC_BASE + 4UL * (source))
#define ENABLE(hart) (PLIC_BASE + 0x2000 + 0x80UL * machine.harts[hart].context)
#define CLAIM(hart) (PLIC_BASE + 0x200004 + 0x1000UL * machine.harts[hart].context)

static void take_interrupt(unsigned int hart, unsigned int source)
{
	fake_plic_set_line(&machine.plic, source, true);
	assert_true(fake_plic_notifies(&machine.plic, machine.harts[hart].context));
	assert_int_equal(machine_load(hart, CLAIM(hart)), source);
	fake_plic_set_line(&machine.plic, source, false);
}

static void a_neighbours_probe_loses_no_interrupt(void **state)
{
	(void)state;
	machine_store(RT_HART, PRIORITY(11), 5);
	machine_store(RT_HART, ENABLE(RT_HART), 1U << 11);
	for (unsigned int source = 0; source <= FAKE_PLIC_SOURCES; source++) {
		take_interrupt(RT_HART, 11);
		machine_store(LINUX_HART, PRIORITY(source), 1);
		machine_store(LINUX_HART, ENABLE(RT_HART), 0);
		machine_store(LINUX_HART, ENABLE(LINUX_HART), UINT32_MAX);
		machine_store(LINUX_HART, CLAIM(LINUX_HART), 11);
		machine_store(LINUX_HART, CLAIM(RT_HART), 11);
		assert_true(machine.plic.in_service[11]);
		machine_store(RT_HART, CLAIM(RT_HART), 11);
	}
	assert_int_equal(machine_load(RT_HART, PRIORITY(11)), 5);
}

static void an_interrupt_can_move_while_it_is_served(void **state)
{
	(void)state;
	machine_store(LINUX_HART, PRIORITY(10), 1);
	machine_store(LINUX_HART, ENABLE(LINUX_HART), 1U << 10);
	take_interrupt(LINUX_HART, 10);
	machine_store(LINUX_HART_3, ENABLE(LINUX_HART), 0);
	machine_store(LINUX_HART_3, ENABLE(LINUX_HART_2), 1U << 10);
	assert_int_equal(machine_load(LINUX_HART, ENABLE(LINUX_HART)), 0);
	machine_store(LINUX_HART, CLAIM(LINUX_HART), 10);
	assert_true(machine.plic.in_service[10]);
	machine_store(LINUX_HART, ENABLE(LINUX_HART), 1U << 10);
	machine_store(LINUX_HART, CLAIM(LINUX_HART), 10);
	machine_store(LINUX_HART, ENABLE(LINUX_HART), 0);
	take_interrupt(LINUX_HART_2, 10);
}

static void foreign_writes_are_counted_and_never_reach_the_bus(void **state)
{
	static const unsigned int sources[] = { 0, 1, 31, 33, FAKE_PLIC_SOURCES + 1, 1023, 1024 };

	(void)state;
	/* The first one to a context is logged, and the UART is on the bus too. */
	machine_store(RT_HART, CLAIM(LINUX_HART), 10);
	machine.accesses = 0;
	hspv_for_each(source, sources, 7)
		machine_store(RT_HART, PRIORITY(*source), 7);
	machine_store(RT_HART, ENABLE(LINUX_HART), 1U << 11);
	machine_store(RT_HART, CLAIM(RT_HART), 1024 + 11);
	assert_int_equal(machine.accesses, 0);
	machine_store(RT_HART, PRIORITY(32), 7);
	machine_store(RT_HART, PRIORITY(FAKE_PLIC_SOURCES), 7);
	assert_int_equal(machine.accesses, 2);
	assert_int_equal(machine_cpu(RT_HART)->guest->ignored, 10);
	assert_int_equal(machine_cpu(LINUX_HART)->guest->ignored, 0);
}

static void compressed_forms_and_x0_work(void **state)
{
	struct hspv_regs regs = { .x = { [0] = 3, [10] = 5, [11] = PRIORITY(10) } };

	(void)state;
	assert_int_equal(machine_fault(RT_HART, &regs, 0, 0xc1c8, true),
			 HSPV_RESUME); /* c.sw a0, 4(a1) */
	regs.x[10] = 0;
	assert_int_equal(machine_fault(RT_HART, &regs, 0, 0x41c8, false), HSPV_RESUME); /* c.lw */
	assert_int_equal(regs.x[10], 5);
	assert_int_equal(regs.pc, GUEST_PC + 2);
	assert_int_equal(machine_fault(RT_HART, &regs, 0, 0x0045a003, false),
			 HSPV_RESUME); /* lw x0 */
	assert_int_equal(regs.x[0], 3);
	assert_int_equal(machine_fault(RT_HART, &regs, 0, 0x0005a223, true),
			 HSPV_RESUME); /* sw x0 */
	assert_int_equal(machine.plic.priority[11], 0);
	assert_int_equal(regs.pc, GUEST_PC + 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		machine_test(a_neighbours_probe_loses_no_interrupt),
		machine_test(an_interrupt_can_move_while_it_is_served),
		machine_test(foreign_writes_are_counted_and_never_reach_the_bus),
		machine_test(compressed_forms_and_x0_work),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
