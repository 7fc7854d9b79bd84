/* SPDX-License-Identifier: BSD-2-Clause */
/* hspv,blank-foreign-devices, and the advice that a denial gives without it. */
#include "support/machine.h"
#include "support/soc.h"

#define BLANK "&linux { hspv,blank-foreign-devices; };"
#define NEIGHBOURS_HART 3
#define RT_UART 0x10010000UL
#define LINUX_RTC 0x10020000UL
#define RESET_BLOCK 0x100000UL
#define CLINT 0x2000000UL

static bool loads(unsigned int hart, uint64_t address, unsigned int width)
{
	uint64_t value = 7;

	return soc_access(hart, address, width, false, &value);
}

static void a_foreign_device_reads_as_zero_and_sees_no_access(void **state)
{
	static const uint64_t addresses[] = { RT_UART, RT_UART + 0xf8, RESET_BLOCK, CLINT };

	(void)state;
	soc_boot(BLANK);
	machine.accesses = 0;
	hspv_for_each(address, addresses, HSPV_COUNT(addresses)) {
		uint64_t value = 7;

		assert_true(soc_access(LINUX_HART, *address, 8, false, &value));
		assert_int_equal(value, 0);
	}
	assert_int_equal(machine.accesses, 0);
	assert_nothing_logged();
}

static bool untouchable(void *state, uint64_t offset, unsigned int width, bool store,
			uint64_t *value)
{
	(void)state, (void)offset, (void)width, (void)store;
	fail_msg("the device got 0x%lx", *value);
	return false;
}

static void a_store_is_ignored_logged_and_counted(void **state)
{
	uint64_t value = 7;

	(void)state;
	machine_attach(RT_UART, 0x100, untouchable, NULL);
	soc_boot(BLANK);
	assert_true(soc_access(LINUX_HART, RT_UART + 4, 4, true, &value));
	assert_logged("linux: ignored store at pc 0x80010100, address 0x10010004, in "
		      "/soc/serial@10010000");
	assert_int_equal(machine_cpu(LINUX_HART)->guest->ignored, 1);
}

static void foreign_memory_and_unknown_addresses_still_fault(void **state)
{
	static const uint64_t addresses[] = { RT_BASE, FIRMWARE_RAM, 0x30000000, RT_UART + 0x100,
					      0x40000000 };

	(void)state;
	soc_boot(BLANK RT_REGION(
		"base = <0 0x30000000>; order = <12>; mmio;",
		0x18) "/ { buffer { status = \"disabled\"; reg = <0 0x90000000 0 0x1000>; }; };");
	hspv_for_each(address, addresses, HSPV_COUNT(addresses))
		assert_false(loads(LINUX_HART, *address, 4));
	assert_false(loads(LINUX_HART, RT_UART + 0xfc, 8));
	assert_false(loads(LINUX_HART, PLIC_BASE + 8, 8));
}

static void without_it_the_first_denial_names_the_property(void **state)
{
	(void)state;
	soc_boot(BLANK);
	assert_false(loads(NEIGHBOURS_HART, LINUX_RTC, 4));
	assert_logged(
		"owner linux\r\n[hspv] rt: its device tree probably lists a foreign device: use "
		"its own tree, or set hspv,blank-foreign-devices\r\n");
	assert_false(loads(NEIGHBOURS_HART, LINUX_RTC, 4));
	assert_console(
		"[hspv] rt: denied load at pc 0x80010100, address 0x10020000, owner linux\r\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(a_foreign_device_reads_as_zero_and_sees_no_access),
		soc_test(a_store_is_ignored_logged_and_counted),
		soc_test(foreign_memory_and_unknown_addresses_still_fault),
		soc_test(without_it_the_first_denial_names_the_property),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
