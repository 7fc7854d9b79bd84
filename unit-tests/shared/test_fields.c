/* SPDX-License-Identifier: BSD-2-Clause */
/* PolarFire's page of clock gates, resets and violation status. */
#include "support/machine.h"
#include "support/soc.h"

/* rt has UART 1 at its other address, and Linux has UART 2 and the page. */
#define BOARD                                                                                      \
	POLARFIRE WITH_CLOCKS "&uart1 { reg = <0x28100000 0x400>; };"                              \
			      "&rtc { reg = <0x20102000 0x400>; };"
#define RT_UART (1U << 6)
#define LINUX_UART (1U << 7)
#define DDR (1U << 23)

static void linux_stores(unsigned int index, uint64_t value)
{
	assert_true(soc_access(1, SYSREG_BASE + 4UL * index, 4, true, &value));
}

static void the_pages_owner_controls_only_its_own_devices(void **state)
{
	uint64_t value = 0;

	(void)state;
	soc.mpu.sysreg[CLOCKS] = DDR;
	soc.mpu.sysreg[RESETS] = RT_UART;
	soc_boot(BOARD);
	assert_int_equal(soc.mpu.sysreg[CLOCKS], DDR | RT_UART);
	assert_int_equal(soc.mpu.sysreg[RESETS], 0);
	linux_stores(CLOCKS, UINT32_MAX);
	assert_true(soc_access(1, SYSREG_BASE + 4UL * CLOCKS, 4, false, &value));
	assert_int_equal(value, DDR | RT_UART | LINUX_UART);
	linux_stores(CLOCKS, 0);
	linux_stores(RESETS, UINT32_MAX);
	assert_int_equal(soc.mpu.sysreg[CLOCKS], DDR | RT_UART);
	assert_int_equal(soc.mpu.sysreg[RESETS], LINUX_UART);
	assert_false(soc_access(1, SYSREG_BASE + 0x80, 8, true, &value));
	assert_false(soc_access(3, SYSREG_BASE + 4UL * CLOCKS, 4, true, &value));
}

static void no_store_hides_a_violation(void **state)
{
	(void)state;
	soc_boot(BOARD "&rtc { hspv,dma-master = \"fic0\"; };");
	assert_false(fake_mpu_transfer(&soc.mpu, FIC0, RT_BASE, true));
	for (unsigned int index = 0; index < 1024; index++) {
		uint32_t before = soc.mpu.sysreg[index];

		linux_stores(index, UINT32_MAX);
		linux_stores(index, 0);
		assert_int_equal(soc.mpu.sysreg[index], before);
	}
	assert_int_equal(soc_serve(), 1);
	assert_false(soc_runs(1));
}

#define SCB_BASE 0x20003000UL
#define MESSAGE_INTERRUPT 0x18cU

static bool scb_access(void *state, uint64_t offset, unsigned int width, bool store,
		       uint64_t *value)
{
	(void)width;
	if (store) {
		assert_int_equal(offset, MESSAGE_INTERRUPT);
		*(uint64_t *)state = *value;
	}
	*value = *(uint64_t *)state;
	return true;
}

/* Older trees give the mailbox a few of these registers, and newer ones describe the page. */
static void no_store_reaches_the_boot_addresses(void **state)
{
	static uint64_t interrupt = 1;

	(void)state;
	machine_attach(SCB_BASE, 0x1000, scb_access, &interrupt);
	soc_boot(BOARD "&soc { syscon@20003000 { reg = <0x20003000 0x1000>; }; };");
	assert_true(hspv_partition_area(&soc.t->plan.partitions[LINUX], SCB_BASE)->mediated);
	for (unsigned int index = 1024; index < 2048; index++)
		linux_stores(index, 0);
	assert_int_equal(interrupt, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(the_pages_owner_controls_only_its_own_devices),
		soc_test(no_store_hides_a_violation),
		soc_test(no_store_reaches_the_boot_addresses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
