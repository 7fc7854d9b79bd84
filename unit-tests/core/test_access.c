/* SPDX-License-Identifier: BSD-2-Clause */
/* Mediated devices, and what becomes of an access that is denied. */
#include "support/machine.h"

#include "core/walk.h"

#define DENIED(what, rest) "[hspv] linux: denied " what " at pc 0x80010100, " rest "\r\n"
#define ADVICE                                                                                     \
	"[hspv] linux: its device tree probably lists foreign memory: use its own tree, or copy "  \
	"that one's /reserved-memory\r\n"

static void assert_faults(unsigned int hart, uint64_t address, uint32_t instruction, bool store)
{
	struct hspv_regs regs = { .x = { [10] = 7, [11] = address } };

	assert_int_equal(machine_fault(hart, &regs, 0, instruction, store), HSPV_FAULT);
	assert_int_equal(machine.trap.cause, store ? 7 : 5);
	assert_int_equal(machine.trap.value, address);
	assert_int_equal(regs.pc, GUEST_PC);
	assert_int_equal(regs.x[10], 7);
}

static void a_mediated_access_keeps_its_width_and_sign(void **state)
{
	static const uint64_t loaded[] = { 0xffffffffffffff88,
					   0xffffffffffff9788,
					   0xffffffffb5a69788,
					   0xf1e2d3c4b5a69788,
					   0x88,
					   0x9788,
					   0xb5a69788 };

	(void)state;
	for (uint32_t function = 0; function < 7; function++) {
		struct hspv_regs regs = { .x = { [10] = loaded[3], [11] = LINUX_DEVICE } };
		uint64_t expected[2] = { 0 };

		memset(machine.registers, 0, sizeof(machine.registers));
		memcpy(expected, &loaded[3], 1U << function % 4);
		machine.accesses = 0;
		assert_int_equal(
			machine_fault(LINUX_HART, &regs, 0, 0x00a58023 | function % 4 << 12, true),
			HSPV_RESUME);
		assert_memory_equal(machine.registers[MACHINE_LINUX], expected, sizeof(expected));
		assert_int_equal(
			machine_fault(LINUX_HART, &regs, 0, 0x00058503 | function << 12, false),
			HSPV_RESUME);
		assert_int_equal(regs.x[10], loaded[function]);
		assert_int_equal(machine.accesses, 2);
	}
}

static void mediation_ends_with_the_window_and_its_rights(void **state)
{
	(void)state;
	machine.registers[MACHINE_RT][0x78] = 9;
	assert_int_equal(machine_load(RT_HART, RT_DEVICE + 0x78), 9);
	assert_faults(RT_HART, RT_DEVICE + 0x78, 0x0005b503, false); /* ld */
	assert_faults(RT_HART, RT_DEVICE + 0x7c, LW_A0_A1, false);
	assert_faults(RT_HART, RT_DEVICE, SW_A0_A1, true);
	assert_faults(RT_HART, LINUX_DEVICE, LW_A0_A1, false);
	assert_faults(LINUX_HART, RT_DEVICE, LW_A0_A1, false);
	assert_faults(LINUX_HART, LINUX_DEVICE + 2, LW_A0_A1, false);
}

static void a_bus_error_goes_to_the_guest_and_is_not_tried_again(void **state)
{
	(void)state;
	assert_faults(LINUX_HART, LINUX_DEVICE + 0x80, LW_A0_A1, false);
	assert_faults(LINUX_HART, LINUX_DEVICE + 0x80, SW_A0_A1, true);
	assert_faults(LINUX_HART, LINUX_HOLE, SW_A0_A1, true);
	assert_int_equal(machine.accesses, 2);
	assert_console("");
}

static void only_the_plain_access_that_trapped_is_emulated(void **state)
{
	struct hspv_regs regs = { .x = { [10] = 7, [11] = LINUX_DEVICE },
				  .status = HSPV_STATUS_MPV };

	(void)state;
	assert_int_equal(machine_fault(LINUX_HART, &regs, 0, SW_A0_A1, true), HSPV_FAULT);
	assert_faults(LINUX_HART, LINUX_DEVICE, SW_A0_A1, false);  /* Rewritten meanwhile. */
	assert_faults(LINUX_HART, LINUX_DEVICE, 0x08a5a52f, true); /* amoswap.w */
	assert_faults(LINUX_HART, LINUX_DEVICE, 0x00a5a027, true); /* fsw */
	machine.fetch_cause = 1;
	assert_faults(LINUX_HART, LINUX_DEVICE, SW_A0_A1, true);
	machine.fetch_cause = 12;
	regs.status = 0;
	assert_int_equal(machine_fault(LINUX_HART, &regs, 0, SW_A0_A1, true), HSPV_FAULT);
	assert_int_equal(machine.trap.cause, 12);
	assert_int_equal(machine.trap.value, GUEST_PC);
	assert_int_equal(machine.registers[MACHINE_LINUX][0], 0);
}

static void a_denial_names_partition_pc_address_and_owner(void **state)
{
	struct hspv_regs regs = { .pc = GUEST_PC, .status = FROM_SUPERVISOR };
	struct hspv_trap fetch = { 1, RT_RAM };

	(void)state;
	assert_faults(LINUX_HART, LINUX_RAM - 4, LW_A0_A1, false);
	assert_console(DENIED("load", "address 0x8000fffc, owner firmware") ADVICE);
	assert_faults(LINUX_HART, RAM_END, SW_A0_A1, true);
	assert_console(DENIED("store", "address 0x80030000, owner nobody"));
	assert_int_equal(hspv_hart_access_fault(machine_cpu(LINUX_HART), &regs, 0, &fetch),
			 HSPV_FAULT);
	assert_console(DENIED("fetch", "address 0x80021000, owner rt"));
}

static void each_partition_logs_ten_denials_a_second(void **state)
{
	(void)state;
	for (unsigned int i = 0; i < 25; i++) {
		assert_faults(LINUX_HART + i % 3, RT_RAM, LW_A0_A1, false);
		assert_console(!i	? DENIED("load", "address 0x80021000, owner rt") ADVICE
			       : i < 10 ? DENIED("load", "address 0x80021000, owner rt")
					: "");
	}
	assert_faults(RT_HART, LINUX_RAM, LW_A0_A1, false);
	assert_non_null(strstr(fake_uart_take(&machine.uart), "rt: denied"));
	machine.clock += MACHINE_TIMEBASE;
	assert_faults(LINUX_HART, RT_RAM, LW_A0_A1, false);
	assert_console("[hspv] linux: 15 more messages were suppressed\r\n" DENIED(
		"load", "address 0x80021000, owner rt"));
}

static void an_access_whose_walk_fails_reaches_no_device(void **state)
{
	struct hspv_regs regs = { .x = { [10] = 7 } };

	(void)state;
	/* The walk ends at its first entry, which would be the device's first register. */
	assert_int_equal(machine_fault(LINUX_HART, &regs, UINT64_C(8) << 60 | LINUX_DEVICE >> 12,
				       SW_A0_A1, true),
			 HSPV_FAULT);
	assert_int_equal(machine.registers[MACHINE_LINUX][0], 0);
}

static void only_a_word_access_gets_as_far_as_the_plic(void **state)
{
	static const uint32_t stores[] = { 0x00a58023, 0x00a59023, 0x00a5b023 }; /* sb, sh, sd */

	(void)state;
	/* Source 10 is Linux's, and the next is rt's. */
	hspv_for_each(store, stores, HSPV_COUNT(stores))
		assert_faults(LINUX_HART, PLIC_BASE + 4 * 10, *store, true);
	assert_int_equal(machine_cpu(LINUX_HART)->guest->denied, HSPV_COUNT(stores));
}

static void a_tagged_pointer_reaches_the_address_that_the_core_reports(void **state)
{
	struct hspv_regs regs = {
		.x = { [10] = 5, [11] = UINT64_C(0xabcd) << 48 | (PLIC_BASE + 4 * 10) },
		.pc = GUEST_PC,
		.status = FROM_SUPERVISOR
	};
	struct hspv_trap trap = { 7, PLIC_BASE + 4 * 9 };

	(void)state;
	machine.instruction = SW_A0_A1;
	/* Another address altogether is not believed, and neither is a tag that the core has kept.
	 */
	assert_int_equal(hspv_hart_access_fault(machine_cpu(LINUX_HART), &regs, 0, &trap),
			 HSPV_FAULT);
	assert_int_equal(machine_fault(LINUX_HART, &regs, 0, SW_A0_A1, true), HSPV_FAULT);
	assert_int_equal(machine.plic.priority[9] + machine.plic.priority[10], 0);
	trap.value = PLIC_BASE + 4 * 10;
	assert_int_equal(hspv_hart_access_fault(machine_cpu(LINUX_HART), &regs, 0, &trap),
			 HSPV_RESUME);
	assert_int_equal(machine.plic.priority[10], 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		machine_test(a_mediated_access_keeps_its_width_and_sign),
		machine_test(mediation_ends_with_the_window_and_its_rights),
		machine_test(a_bus_error_goes_to_the_guest_and_is_not_tried_again),
		machine_test(only_the_plain_access_that_trapped_is_emulated),
		machine_test(a_denial_names_partition_pc_address_and_owner),
		machine_test(each_partition_logs_ten_denials_a_second),
		machine_test(an_access_whose_walk_fails_reaches_no_device),
		machine_test(a_tagged_pointer_reaches_the_address_that_the_core_reports),
		machine_test(only_a_word_access_gets_as_far_as_the_plic),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
